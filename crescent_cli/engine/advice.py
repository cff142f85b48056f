"""The steps and the score for Python callers: plug-ins and hints.

Plug-ins call these at every decision, and handing the board over costs more than the answer. So it goes as
bytes, which the kernel itself reads into a position.
"""

import threading
from collections.abc import Callable
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from crescent_cli.engine.convert import FACES, bound, new_record, to_moves
from crescent_cli.engine.native.intrinsics import as_int, copy_record, has_bit
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.network.evaluation import SCORE_SCALE, Scorer, evaluate, new_scorer, trained_weights
from crescent_cli.engine.position import (
    DOWN,
    KING_INDEX,
    MOVE,
    NO_CARD,
    PLACES,
    POSITION,
    SECOND_COPY,
    SUIT_COUNT,
    SUIT_STRIDE,
    UP,
    Position,
    Record,
    put,
)
from crescent_cli.engine.search.planner import Planner, new_planner
from crescent_cli.engine.steps import MAX_DECISION, MAX_SUIT_STEPS, suit_steps, take_step
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.rules import PILES

MAX_STEPS = SUIT_COUNT * MAX_SUIT_STEPS
FOUND = np.dtype(
    [
        ("scores", np.int64, MAX_STEPS),
        ("start", np.int64, MAX_STEPS + 1),  # step i is moves[start[i] : start[i + 1]]
        ("moves", MOVE, MAX_STEPS * MAX_DECISION),
    ]
)
# A board's bytes: these four, each place's size, and then each pile's faces from the bottom up.
RESHUFFLES, CARDS_LEFT, TRANSFER, TAKEBACK, SIZES = range(5)


class _Scratch(threading.local):
    """Kernels run without the GIL, so each thread needs its own. Each is compiled when first asked for."""

    def __init__(self) -> None:
        self.pos, self.found = new_record(POSITION), new_record(FOUND)

    @cached_property
    def score(self) -> Callable[..., int]:
        return bound(_score, (new_scorer(trained_weights()), self.pos), b"")

    @cached_property
    def list_steps(self) -> Callable[..., int]:
        return bound(_list_steps, (new_planner(), self.pos, self.found), b"")


_scratch = _Scratch()


def scored_steps(board: Board) -> list[tuple[list[Move], float]]:
    """Each step's moves and the score after it, in the order found."""
    found = _scratch.found
    count = _scratch.list_steps(_as_bytes(board))
    starts, scores = found["start"][: count + 1].tolist(), found["scores"][:count].tolist()
    moves = to_moves(found["moves"][: starts[-1]])
    return [
        (moves[start:end], score / SCORE_SCALE)
        for (start, end), score in zip(pairwise(starts), scores, strict=True)
    ]


def score_of(board: Board) -> float:
    return _scratch.score(_as_bytes(board)) / SCORE_SCALE


def _as_bytes(board: Board) -> bytes:
    places = [*board._cards.values()]
    start = bytes((board.reshuffles, board.cards_left, board.transfer, board.takeback, *map(len, places)))
    try:
        return start + bytes(map(FACES.__getitem__, chain.from_iterable(places[:PILES])))
    except KeyError:
        raise InputError(
            "steps and score need every card, and this board has unseen ones. "
            "Give them board.sample(rng), which deals those at random"
        ) from None


@inner
def _read(board: bytes, pos: Position) -> None:
    pos.reshuffles, pos.cards_left = board[RESHUFFLES], board[CARDS_LEFT]
    pos.transfer, pos.takeback = board[TRANSFER], board[TAKEBACK]
    at, met, pos.below[NO_CARD] = SIZES + PLACES, 0, NO_CARD
    for place in range(PLACES):
        pos.top[place], pos.size[place] = NO_CARD, 0
        for height in range(board[SIZES + place]):
            if place < PILES:
                face, at = as_int(board[at]), at + 1
            elif place < DOWN:
                face = (place - UP) * SUIT_STRIDE + height
            else:
                face = (place - DOWN) * SUIT_STRIDE + KING_INDEX - height
            put(pos, place, face + has_bit(met, face) * SECOND_COPY)
            met |= 1 << face


@kernel
def _score(scorer: Scorer, pos: Position, board: bytes) -> int:
    _read(board, pos)
    return evaluate(scorer, pos)


@kernel
def _list_steps(planner: Planner, pos: Position, found: Record, board: bytes) -> int:
    _read(board, pos)
    trial, count = planner.scratch.trial, 0
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, pos, suit)
        for index in range(steps.count):
            copy_record(trial, pos)
            length = take_step(trial, steps, index, planner.scratch.moves)
            for at in range(length):
                found.moves[found.start[count] + at] = planner.scratch.moves[at]
            found.scores[count] = evaluate(planner.scorer, trial)
            found.start[count + 1] = found.start[count] + length
            count += 1
    return count
