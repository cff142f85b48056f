"""One decision of a compiled policy, for hints and the coach."""

import numpy as np

from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.policies import ASKS_TO_RESHUFFLE, EnginePolicy, Memory, decide
from crescent_cli.engine.position import MOVE, Moves, Position
from crescent_cli.engine.steps import MAX_DECISION
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move


def decision(policy: EnginePolicy, board: Board, memory: Memory) -> list[Move]:
    codes = np.empty(MAX_DECISION, MOVE)
    count = _decide(policy, to_position(board), memory, codes)
    return [RESHUFFLE] if count == ASKS_TO_RESHUFFLE else to_moves(codes[:count])


@kernel
def _decide(policy: EnginePolicy, pos: Position, memory: Memory, moves: Moves) -> int:
    return decide(policy, pos, memory, moves)
