"""The boards that a plug-in strategy is shown while a compiled policy plays.

Following the game on a plain board takes longer than playing it. So the engine answers what most
strategies ask: the counts, the legal moves and the score, before and after a trial reshuffle. A board's cards
are laid out only once anything else is wanted.
"""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from crescent_cli.engine.convert import RuleValues, rule_values, to_moves
from crescent_cli.engine.native.binding import bound
from crescent_cli.engine.native.intrinsics import copy_record
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.network.evaluation import SCORE_SCALE, Scorer, evaluate, new_scorer, trained_weights
from crescent_cli.engine.position import (
    MAX_LEGAL_MOVES,
    MOVE,
    POSITION,
    Moves,
    Position,
    card_moves,
    reshuffle,
)
from crescent_cli.engine.records import Array, new_record
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.rules import Rules


class Snapshot(NamedTuple):
    """A point of a game. Its position is `positions[number]`."""

    positions: Array
    number: int
    moves: int
    cards_left: int


class BoardsAlong:
    """Makes the board at any point of a game's `line`. The line may change, but only beyond those points."""

    def __init__(self, line: list[Move], start: Callable[[], Board], rules: Rules) -> None:
        self._line = line
        self._start = start
        self._rules = rules
        self._board: Board | None = None

    def shown(self, snapshot: Snapshot, reshuffles: int) -> Board:
        """A strategy's own board."""
        if self._rules.face_down:
            return self._after(snapshot.moves).view()
        board = object.__new__(DeferredBoard)
        board._along = self
        board._snapshot = snapshot
        board._reshuffled = 0
        board.reshuffles = reshuffles
        board.transfer = self._rules.transfer
        board.takeback = self._rules.takeback
        board.face_down = False
        return board

    def _after(self, moves: int) -> Board:
        if self._board is None or moves < len(self._board._history):
            self._board = self._start()
        for move in self._line[len(self._board._history) : moves]:
            self._board._play_unchecked(move)  # the moves are the engine's own
        return self._board


class DeferredBoard(Board):
    """Stands for a snapshot, until it has to turn into an ordinary `Board`."""

    _along: BoardsAlong
    _snapshot: Snapshot
    _reshuffled: int  # times since the snapshot

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        """A strategy that makes another board of this type gets an ordinary one."""
        return Board(*arguments, **options)

    @property
    def cards_left(self) -> int:
        return self._snapshot.cards_left

    @property
    def won(self) -> bool:
        return self._snapshot.cards_left == 0

    @property
    def legal_moves(self) -> list[Move]:
        moves = to_moves(_kernels.moves[: _kernels.list_moves(*self._arguments())])
        return moves if self.why_illegal(RESHUFFLE) else [*moves, RESHUFFLE]

    def _score(self) -> float:
        return _kernels.score(*self._arguments())

    def _play_unchecked(self, move: Move) -> None:
        if move == RESHUFFLE:
            self.reshuffles -= 1
            self._reshuffled += 1
        else:
            self._laid_out()._play_unchecked(move)

    def copy(self) -> "DeferredBoard":
        twin = object.__new__(DeferredBoard)
        vars(twin).update(vars(self))
        return twin

    def _arguments(self) -> tuple[Array, int, int, RuleValues]:
        return self._snapshot.positions, self._snapshot.number, self._reshuffled, rule_values(self)

    def _laid_out(self: Any) -> Board:
        source = self._along._after(self._snapshot.moves)
        reshuffled = self._reshuffled
        del self._along, self._snapshot, self._reshuffled
        self.__class__ = Board
        self._cards = source._cards.copy()
        self._history = source._history.copy()
        self._unseen_since = source._unseen_since
        self.reshuffles += reshuffled
        for _ in range(reshuffled):
            self._play_unchecked(RESHUFFLE)
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._laid_out(), name)

    def __repr__(self) -> str:
        return repr(self._laid_out())

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return self._laid_out().__reduce_ex__(protocol)


class _SnapshotKernels(threading.local):
    """Kernels run without the GIL, so each thread needs its own. Each is compiled when first asked for."""

    def __init__(self) -> None:
        self.pos = new_record(POSITION)
        self.moves = np.zeros(MAX_LEGAL_MOVES, MOVE)

    @cached_property
    def score(self) -> Callable[..., float]:
        return bound(_score, (new_scorer(trained_weights()), self.pos), *_TYPES)

    @cached_property
    def list_moves(self) -> Callable[..., int]:
        return bound(_list_moves, (self.moves, self.pos), *_TYPES)


_kernels = _SnapshotKernels()
_TYPES = np.zeros(1, POSITION), 0, 0, (0, True, True)  # of `_arguments`


@inline
def _set_up(pos: Position, snapshot: Position, reshuffled: int, rules: RuleValues) -> None:
    copy_record(pos, snapshot)
    for _ in range(reshuffled):
        reshuffle(pos)
    pos.reshuffles, pos.transfer, pos.takeback = rules


@kernel
def _score(
    scorer: Scorer, pos: Position, positions: Array, number: int, reshuffled: int, rules: RuleValues
) -> float:
    _set_up(pos, positions[number], reshuffled, rules)
    return evaluate(scorer, pos) / SCORE_SCALE


@kernel
def _list_moves(
    moves: Moves, pos: Position, positions: Array, number: int, reshuffled: int, rules: RuleValues
) -> int:
    _set_up(pos, positions[number], reshuffled, rules)
    return card_moves(pos, moves)
