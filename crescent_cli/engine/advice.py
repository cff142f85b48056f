"""The steps and the score for Python callers: plug-ins and hints."""

import threading

import numpy as np

from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.native.intrinsics import copy_record
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.network.evaluation import SCORE_SCALE, evaluate
from crescent_cli.engine.position import MOVE, SUIT_COUNT, Array, Record
from crescent_cli.engine.search.planner import Planner, new_planner
from crescent_cli.engine.steps import MAX_DECISION, MAX_SUIT_STEPS, suit_steps, take_step
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move

FOUND = np.dtype([("score", np.int64), ("length", np.int64), ("moves", MOVE, MAX_DECISION)], align=True)


class _Scratch(threading.local):
    """Kernels run without the GIL, so each thread needs its own."""

    def __init__(self) -> None:
        self.planner = new_planner()
        self.found = np.zeros(SUIT_COUNT * MAX_SUIT_STEPS, FOUND)


_scratch = _Scratch()


def scored_steps(board: Board) -> list[tuple[list[Move], float]]:
    """Each step's moves and the score after it, in the order found."""
    count = _list_steps(_scratch.planner, to_position(board), _scratch.found)
    return [
        (to_moves(step["moves"][: step["length"]]), _log_odds(step["score"]))
        for step in _scratch.found[:count]
    ]


def score_of(board: Board) -> float:
    return _log_odds(_score(_scratch.planner, to_position(board)))


def _log_odds(score: int) -> float:
    return int(score) / SCORE_SCALE


@kernel
def _score(planner: Planner, pos: Record) -> int:
    return evaluate(planner.scorer, pos)


@kernel
def _list_steps(planner: Planner, pos: Record, found: Array) -> int:
    trial, count = planner.scratch.trial, 0
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, pos, suit)
        for index in range(steps.count):
            copy_record(trial, pos)
            found[count].length = take_step(trial, steps, index, found[count].moves)
            found[count].score = evaluate(planner.scorer, trial)
            count += 1
    return count
