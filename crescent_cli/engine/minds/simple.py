"""The policies that look at single moves: `random`, `foundation-only` and `greedy`."""

from typing import NamedTuple

from crescent_cli.engine.casts import as_int
from crescent_cli.engine.deals import GAMMA, draw, mix
from crescent_cli.engine.game import NO_PHASE
from crescent_cli.engine.intrinsics import faces_among, lowest_bit
from crescent_cli.engine.jit import inline
from crescent_cli.engine.position import (
    NEIGHBOURS,
    NO_CARD,
    Record,
    are_neighbours,
    card_moves,
    face_of,
    faces_wanted,
    foundation_for,
    is_loose,
    move_code,
    neighbours_of,
    piles_showing,
    source_of,
)
from crescent_cli.game.rules import PILES


class RandomMind(NamedTuple):
    patience: int

    @staticmethod
    def decide(game: Record, mind: "RandomMind") -> int:
        pos = game.pos
        if game.phase == NO_PHASE:
            game.random_state = 0
            for pile in range(PILES):
                game.random_state = mix(game.random_state + GAMMA + face_of(pos.top[pile]))
        if game.phase != pos.reshuffles:
            game.phase, game.idle_moves = pos.reshuffles, 0
        count = card_moves(pos, game.decision)
        if count == 0 or game.idle_moves >= mind.patience:
            return 0
        game.random_state += GAMMA
        game.decision[0] = game.decision[draw(game.random_state, count)]
        source = source_of(game.decision[0])
        removes_chain = source < PILES and not is_loose(pos, source)
        game.idle_moves = 0 if removes_chain else game.idle_moves + 1
        return 1


class GreedyMind(NamedTuple):
    digs: bool  # False makes it `foundation-only`

    @staticmethod
    def decide(game: Record, mind: "GreedyMind") -> int:
        pos = game.pos
        if game.phase != pos.reshuffles:
            game.phase, game.worth_digging = pos.reshuffles, 0
            for pile in range(PILES):
                game.worth_digging |= _uncovers_a_chain(pos, pos.top[pile]) << pile
        ready = piles_showing(pos, faces_wanted(pos))
        if ready:
            pile = lowest_bit(ready)
            target = foundation_for(pos, pos.top[pile])
        else:
            movable = piles_showing(pos, neighbours_of(faces_among(pos.top))) & game.worth_digging
            if movable == 0 or not mind.digs:
                return 0
            pile = lowest_bit(movable)
            target = lowest_bit(piles_showing(pos, NEIGHBOURS[pos.top[pile]]))
        game.decision[0] = move_code(pile, target)
        game.worth_digging &= ~(1 << pile | 1 << target)
        game.worth_digging |= _uncovers_a_chain(pos, pos.below[pos.top[pile]]) << pile
        return 1


@inline
def _uncovers_a_chain(pos: Record, card: int) -> int:
    """1 if the card lies on another that is not its neighbour, and otherwise 0."""
    under = pos.below[card]
    return as_int((card != NO_CARD) & (under != NO_CARD) & (not are_neighbours(card, under)))
