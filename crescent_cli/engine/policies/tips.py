"""`tips` and `weighted`: the step that earns the most points for things that a person can see."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import ACES, KINGS, NO_CARD, SUIT_COUNT, rank_of
from crescent_cli.engine.native.intrinsics import as_int, copy_record, count_bits
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.native.lanes import (
    in_every_lane,
    is_among,
    lanes_from,
    pick,
    piles_where,
    sum_of,
    where,
)
from crescent_cli.engine.network.features import ends_a_chain, suits_without_anchor
from crescent_cli.engine.policies import NO_MEMORY, Memory
from crescent_cli.engine.position import (
    DOWN,
    MOVE,
    POSITION,
    UP,
    Moves,
    Position,
    faces_wanted,
    movable_tops,
    piles_showing,
    source_of,
    target_of,
)
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.engine.search.planner import NO_SCORE
from crescent_cli.engine.steps import (
    MAX_DECISION,
    Finder,
    StepLimits,
    SuitSteps,
    new_finder,
    suit_steps,
    take_step,
    tidy,
)
from crescent_cli.game.rules import PILES

TIPS_LIMITS = StepLimits(arrangements=48, ways=2)
POINT = 10**6  # points are whole numbers of this fraction, so that every processor ranks steps alike
_FEATURES = ("clear_cards", "keep_piles", "free_ends", "avoid_burying", "anchor", "movable", "level", "meet")
POINTS = record_type(**dict.fromkeys(_FEATURES, np.int64))
Points = Record


class Weighted(NamedTuple):
    finder: Finder
    trial: Position
    moves: Moves
    points: Points
    most_bounces: int  # in one step
    most_takebacks: int

    def memory_type(self) -> np.dtype:
        return NO_MEMORY

    @staticmethod
    def decide(policy: "Weighted", pos: Position, memory: Memory, moves: Moves) -> int:
        trial = policy.trial
        best = NO_SCORE
        length = as_int(0)
        for suit in range(SUIT_COUNT):
            steps = suit_steps(policy.finder, pos, suit)
            for index in range(steps.count):
                copy_record(trial, pos)
                count = take_step(trial, steps, index, policy.moves)
                total = _total(policy.points, trial)
                if (
                    total > best
                    and not _wastes_a_pile(policy, pos, trial)
                    and _is_plain(policy, steps, index)
                ):
                    best = total
                    length = count
                    for at in range(count):
                        moves[at] = policy.moves[at]
        if length == 0:
            copy_record(trial, pos)
            return tidy(trial, moves, length)
        return length


def new_tips(weights: Mapping[str, float]) -> Weighted:
    """`weights` has the parameters of `weighted`."""
    points = new_record(POINTS)
    bounces = int(weights["bounce"])
    takebacks = int(weights["take_back"])
    for feature in _FEATURES:
        points[feature] = round(weights[feature] * POINT)
    finder = new_finder(TIPS_LIMITS, bounce=bounces > 0, takeback=takebacks > 0)
    return Weighted(finder, new_record(POSITION), np.zeros(MAX_DECISION, MOVE), points, bounces, takebacks)


@inline
def _open_piles(pos: Position) -> int:
    return PILES - count_bits(piles_showing(pos, 1 << NO_CARD))


@inline
def _wastes_a_pile(policy: Weighted, pos: Position, after: Position) -> bool:
    """Emptying a pile without clearing a card gains nothing while a reshuffle may yet find it a use."""
    empties = _open_piles(after) < _open_piles(pos)
    gains = after.cards_left < pos.cards_left
    return policy.points.keep_piles > 0 and pos.reshuffles > 0 and empties and not gains


@inline
def _is_plain(policy: Weighted, steps: SuitSteps, index: int) -> bool:
    """Whether a step keeps to the limits. Its last move, which uncovers the next chain, is no bounce."""
    bounces = takebacks = 0
    for at in range(steps.start[index], steps.start[index + 1] - 1):
        if target_of(steps.moves[at]) < PILES:
            bounces += source_of(steps.moves[at]) < PILES
            takebacks += source_of(steps.moves[at]) >= PILES
    return bounces <= policy.most_bounces and takebacks <= policy.most_takebacks


@inner
def _total(points: Points, pos: Position) -> int:
    total = points.keep_piles * _open_piles(pos) - points.clear_cards * pos.cards_left
    total += points.free_ends * count_bits(piles_showing(pos, ACES | KINGS))
    total += points.movable * movable_tops(pos)
    sizes = lanes_from(pos.size, 0)
    total -= points.level * sum_of(sizes * sizes)
    for suit in range(SUIT_COUNT):
        if rank_of(pos.top[UP + suit]) + 1 == rank_of(pos.top[DOWN + suit]):
            total += points.meet
    if points.avoid_burying:
        total -= points.avoid_burying * _cover_on_wanted_cards(pos)
    if points.anchor:
        total -= points.anchor * suits_without_anchor(pos)
    return total


@inline
def _cover_on_wanted_cards(pos: Position) -> int:
    """How much lies on the cards that the foundations take next: each card counts, a chain's last twice."""
    wanted = faces_wanted(pos)
    card = lanes_from(pos.top, 0)
    left = lanes_from(pos.size, 0)
    cover = total = in_every_lane(0)
    while piles_where(left):
        under = pick(pos.below, card)
        total = total + where(left, cover, 0) * is_among(card, wanted)
        cover = cover + 1 + ends_a_chain(card, under)
        left = max(left - 1, 0)
        card = under
    return sum_of(total)
