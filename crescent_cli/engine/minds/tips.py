"""`tips`: the usual advice as a fixed score for steps, each piece a switch."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.minds import NO_MEMORY, Memory
from crescent_cli.engine.native.intrinsics import copy_record, count_bits
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.network.features import suits_without_anchor
from crescent_cli.engine.position import (
    ACES,
    ALL_FACES,
    KINGS,
    SUIT_COUNT,
    Moves,
    Position,
    Record,
    are_neighbours,
    face_of,
    faces_wanted,
    piles_showing,
)
from crescent_cli.engine.search.planner import NO_SCORE
from crescent_cli.engine.steps import Sight, suit_steps, take_step, tidy
from crescent_cli.game.rules import PILES

TIPS_SIGHT = Sight(arrangements=48, ways=2)
# Round numbers that rank the pieces of advice, not tuned.
CARD_POINTS = 2
PILE_POINTS = 20
FREE_END_POINTS = 3
BURIED_POINTS = 1
ANCHOR_POINTS = 100


class TipsMind(NamedTuple):
    finder: Record  # its own switches decide on bouncing and take-backs
    trial: Position
    moves: Moves
    keep_piles: bool
    free_ends: bool
    avoid_burying: bool
    anchor: bool

    def memory_type(self) -> np.dtype:
        return NO_MEMORY

    @staticmethod
    def decide(mind: "TipsMind", pos: Position, memory: Memory, moves: Moves) -> int:
        trial, best, length = mind.trial, NO_SCORE, 0
        for suit in range(SUIT_COUNT):
            steps = suit_steps(mind.finder, pos, suit)
            for index in range(steps.count):
                copy_record(trial, pos)
                count = take_step(trial, steps, index, mind.moves)
                points = _points(mind, trial)
                if points > best and not _wastes_a_pile(mind, pos, trial):
                    best, length = points, count
                    for at in range(count):
                        moves[at] = mind.moves[at]
        if length == 0:
            copy_record(trial, pos)
            return tidy(trial, moves, length)
        return length


@inline
def _open_piles(pos: Position) -> int:
    return count_bits(piles_showing(pos, ALL_FACES))


@inline
def _wastes_a_pile(mind: TipsMind, pos: Position, after: Position) -> bool:
    """Emptying a pile without clearing a card gains nothing while a reshuffle may yet find it a use."""
    empties = _open_piles(after) < _open_piles(pos)
    return mind.keep_piles and pos.reshuffles > 0 and empties and after.cards_left >= pos.cards_left


@inner
def _points(mind: TipsMind, pos: Position) -> int:
    points = -CARD_POINTS * pos.cards_left
    if mind.keep_piles:
        points += PILE_POINTS * _open_piles(pos)
    if mind.free_ends:
        points += FREE_END_POINTS * count_bits(piles_showing(pos, ACES | KINGS))
    if mind.avoid_burying:
        points -= BURIED_POINTS * _cover_on_wanted_cards(pos)
    if mind.anchor:
        points -= ANCHOR_POINTS * suits_without_anchor(pos)
    return points


@inline
def _cover_on_wanted_cards(pos: Position) -> int:
    """How much lies on the cards that the foundations take next: each card counts, a chain's last twice."""
    wanted, total = faces_wanted(pos), 0
    for pile in range(PILES):
        card, cover = pos.top[pile], 0
        for _ in range(pos.size[pile]):
            total += cover * (wanted >> face_of(card) & 1)
            cover += 1 + (not are_neighbours(card, pos.below[card]))
            card = pos.below[card]
    return total
