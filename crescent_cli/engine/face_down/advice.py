"""What `sampler` would do, for a person's hints."""

import math
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.convert import new_record, to_moves, to_position
from crescent_cli.engine.face_down.sampler import MEMORY, SamplerMind, new_sampler
from crescent_cli.engine.minds import Memory, decide
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.network.evaluation import SCORE_SCALE
from crescent_cli.engine.position import MOVE, Moves, Position
from crescent_cli.engine.steps import MAX_DECISION
from crescent_cli.errors import InputError
from crescent_cli.game.board import View
from crescent_cli.game.moves import RESHUFFLE, Move

EFFORT = 32


class Advice(NamedTuple):
    moves: list[Move]
    """A step, or moves that prepare a reshuffle and then the reshuffle. Empty if neither is left."""
    chance: float
    """An estimate of the chance of winning, and no proof."""


def advise(view: View) -> Advice:
    """Depends only on the cards that the view shows and on its rules. Every top card must be known."""
    if view.turned:
        raise InputError(f"the top card of pile {view.turned[0]} has not been named")
    if view.won:
        return Advice([], 1.0)
    mind, memory, codes = new_sampler(EFFORT), new_record(MEMORY), np.empty(MAX_DECISION, MOVE)
    moves = to_moves(codes[: _decide(mind, to_position(view), memory, codes)])
    if memory["prepared"] and view.reshuffles:
        moves.append(RESHUFFLE)
    log_odds = int(mind.search.planner.scratch["score"]) / SCORE_SCALE
    return Advice(moves, (1 + math.tanh(log_odds / 2)) / 2)


@kernel
def _decide(mind: SamplerMind, view: Position, memory: Memory, moves: Moves) -> int:
    return decide(mind, view, memory, moves)
