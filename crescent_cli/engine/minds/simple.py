"""The policies that look at single moves: `random`, `foundation-only` and `greedy`."""

from typing import NamedTuple

from crescent_cli.engine.deals import GAMMA, draw, mix
from crescent_cli.engine.game import NO_PHASE
from crescent_cli.engine.intrinsics import faces_among, lowest_bit
from crescent_cli.engine.position import (
    NEIGHBOURS,
    Record,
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
        ready = piles_showing(pos, faces_wanted(pos))
        if ready:
            pile = lowest_bit(ready)
            game.decision[0] = move_code(pile, foundation_for(pos, pos.top[pile]))
            return 1
        movable = piles_showing(pos, neighbours_of(faces_among(pos.top))) * mind.digs
        while movable:
            pile = lowest_bit(movable)
            movable &= movable - 1
            if pos.size[pile] > 1 and not is_loose(pos, pile):
                game.decision[0] = move_code(pile, lowest_bit(piles_showing(pos, NEIGHBOURS[pos.top[pile]])))
                return 1
        return 0
