"""The policy `random`."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.deals import advance, draw, mix
from crescent_cli.engine.minds import Memory
from crescent_cli.engine.native.intrinsics import wrapping_add
from crescent_cli.engine.position import Moves, Position, card_moves, face_of, is_loose, source_of
from crescent_cli.game.rules import PILES


class RandomMind(NamedTuple):
    patience: int

    def memory_type(self) -> np.dtype:
        return np.dtype([("phases_left", np.int64), ("generator", np.int64), ("idle_moves", np.int64)])

    @staticmethod
    def decide(mind: "RandomMind", pos: Position, memory: Memory, moves: Moves) -> int:
        if memory.phases_left == 0:
            for pile in range(PILES):
                memory.generator = mix(wrapping_add(advance(memory.generator), face_of(pos.top[pile])))
        if memory.phases_left != pos.reshuffles + 1:
            memory.phases_left, memory.idle_moves = pos.reshuffles + 1, 0
        count = card_moves(pos, moves)  # MAX_LEGAL_MOVES is below MAX_DECISION
        if count == 0 or memory.idle_moves >= mind.patience:
            return 0
        memory.generator = advance(memory.generator)
        moves[0] = moves[draw(memory.generator, count)]
        source = source_of(moves[0])
        removes_chain = source < PILES and not is_loose(pos, source)
        memory.idle_moves = 0 if removes_chain else memory.idle_moves + 1
        return 1
