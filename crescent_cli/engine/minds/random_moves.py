"""The policy `random`."""

from typing import NamedTuple

from crescent_cli.engine.deals import advance, draw, mix
from crescent_cli.engine.game import NO_PHASE
from crescent_cli.engine.native.intrinsics import wrapping_add
from crescent_cli.engine.position import (
    Record,
    card_moves,
    face_of,
    is_loose,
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
                game.random_state = mix(wrapping_add(advance(game.random_state), face_of(pos.top[pile])))
        if game.phase != pos.reshuffles:
            game.phase, game.idle_moves = pos.reshuffles, 0
        count = card_moves(pos, game.decision)
        if count == 0 or game.idle_moves >= mind.patience:
            return 0
        game.random_state = advance(game.random_state)
        game.decision[0] = game.decision[draw(game.random_state, count)]
        source = source_of(game.decision[0])
        removes_chain = source < PILES and not is_loose(pos, source)
        game.idle_moves = 0 if removes_chain else game.idle_moves + 1
        return 1
