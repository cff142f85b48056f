"""The steps and the score for Python callers: plug-ins and hints.

Plug-ins call these at every decision, and handing the board over costs more than the answer. So it goes as
bytes, which the kernel itself reads into a position.
"""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.convert import FACES, RuleValues, rule_values, to_moves
from crescent_cli.engine.deferred import DeferredBoard
from crescent_cli.engine.native.binding import bound
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.network.evaluation import SCORE_SCALE, Scorer, evaluate, new_scorer, trained_weights
from crescent_cli.engine.position import MOVE, PLACES, POSITION, Position, clear_places, put_next_copy
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.engine.search.planner import Planner, new_planner
from crescent_cli.engine.steps import MAX_DECISION, MAX_SUIT_STEPS, suit_steps, take_step
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.cards import Card
from crescent_cli.game.moves import Move
from crescent_cli.game.rules import PILES

MAX_STEPS = SUIT_COUNT * MAX_SUIT_STEPS
FOUND = record_type(
    scores=(np.float64, MAX_STEPS),
    start=(np.int64, MAX_STEPS + 1),  # step i is moves[start[i] : start[i + 1]]
    moves=(MOVE, MAX_STEPS * MAX_DECISION),
)
PLACES_REMEMBERED = 2048
_TYPES = b"", (0, True, True)  # of `_arguments`


class _BoardKernels(threading.local):
    """Kernels run without the GIL, so each thread needs its own. Each is compiled when first asked for."""

    def __init__(self) -> None:
        self.pos, self.found = new_record(POSITION), new_record(FOUND)
        self.scores, self.starts, self.moves = (self.found[field] for field in ("scores", "start", "moves"))

    @cached_property
    def score(self) -> Callable[..., float]:
        return bound(_score, (new_scorer(trained_weights()), self.pos), *_TYPES)

    @cached_property
    def list_steps(self) -> Callable[..., int]:
        return bound(_list_steps, (new_planner(), self.pos, self.found), *_TYPES)


_kernels = _BoardKernels()


def scored_steps(board: Board) -> Iterator[tuple[list[Move], float]]:
    """Each step's moves and the score after it, in the order found."""
    count = _kernels.list_steps(*_arguments(board))
    starts = _kernels.starts[: count + 1].tolist()
    moves = to_moves(_kernels.moves[: starts[-1]])
    lines = [moves[start:end] for start, end in pairwise(starts)]
    return zip(lines, _kernels.scores[:count].tolist(), strict=True)


def score_of(board: Board) -> float:
    return board._score() if isinstance(board, DeferredBoard) else _kernels.score(*_arguments(board))


class _PlaceBytes(dict[tuple[Card, ...], bytes]):
    """By the cards on a place, their number and then their faces. Few places change between two calls."""

    def __missing__(self, cards: tuple[Card, ...]) -> bytes:
        if len(self) >= PLACES_REMEMBERED:
            self.clear()
        try:
            self[cards] = written = bytes([len(cards), *map(FACES.__getitem__, cards)])
        except KeyError:
            raise InputError(
                "steps and score need every card, and this board has unseen ones. "
                "Give them board.sample(rng), which deals those at random"
            ) from None
        return written


_bytes_of = _PlaceBytes().__getitem__


def _arguments(board: Board) -> tuple[bytes, RuleValues]:
    return b"".join(map(_bytes_of, board._cards.values())), rule_values(board)


@inline
def _read(pos: Position, places: bytes, rules: RuleValues) -> None:
    pos.reshuffles, pos.transfer, pos.takeback = rules
    at = 0
    met = 0
    pos.cards_left = 0
    clear_places(pos)
    for place in range(PLACES):
        size = as_int(places[at])
        for height in range(size):
            met = put_next_copy(pos, place, as_int(places[at + 1 + height]), met)
        at += 1 + size
        pos.cards_left += size if place < PILES else 0


@kernel
def _score(scorer: Scorer, pos: Position, places: bytes, rules: RuleValues) -> float:
    _read(pos, places, rules)
    return evaluate(scorer, pos) / SCORE_SCALE


@kernel
def _list_steps(planner: Planner, pos: Position, found: Record, places: bytes, rules: RuleValues) -> int:
    _read(pos, places, rules)
    trial = planner.scratch.trial
    count = 0
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, pos, suit)
        for index in range(steps.count):
            copy_record(trial, pos)
            length = take_step(trial, steps, index, planner.scratch.moves)
            for at in range(length):
                found.moves[found.start[count] + at] = planner.scratch.moves[at]
            found.scores[count] = evaluate(planner.scorer, trial) / SCORE_SCALE
            found.start[count + 1] = found.start[count] + length
            count += 1
    return count
