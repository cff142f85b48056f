"""The boards that a plug-in strategy is shown while a compiled policy plays.

Many strategies read only the counts, and following the game on a plain board would take longer than playing
it. So a board's cards are laid out only once they are read.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, SupportsIndex

from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules


class BoardsAlong:
    """Makes the board at any point of a game's `line`. The line may change, but only beyond those points."""

    def __init__(self, line: list[Move], seed: int, deal: int, rules: Rules) -> None:
        self._line = line
        self._deal = partial(Board.deal, deal, seed=seed, rules=rules)
        self._rules = rules
        self._board: Board | None = None

    def shown(self, moves: int, reshuffles: int, cards_left: int) -> Board:
        """A strategy's own board after so many moves, of which the caller knows two counts."""
        if self._rules.face_down:
            return self._after(moves).view()
        return _DeferredBoard.of(partial(self._after, moves), self._rules, reshuffles, cards_left)

    def _after(self, moves: int) -> Board:
        if self._board is None or moves < len(self._board._history):
            self._board = self._deal()
        for move in self._line[len(self._board._history) : moves]:
            self._board._play_unchecked(move)  # the moves are the engine's own
        return self._board


class _DeferredBoard(Board):
    """Knows its rules and counts. It turns into an ordinary `Board` as soon as anything else is wanted."""

    _source: Callable[[], Board]
    _cards_left: int

    @classmethod
    def of(cls, source: Callable[[], Board], rules: Rules, reshuffles: int, cards_left: int) -> Board:
        board = object.__new__(cls)
        board._source = source
        board._cards_left = cards_left
        board.reshuffles = reshuffles
        board.transfer = rules.transfer
        board.takeback = rules.takeback
        board.face_down = False
        return board

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        """A strategy that makes another board of this type gets an ordinary one."""
        return Board(*arguments, **options)

    @property
    def cards_left(self) -> int:
        return self._cards_left

    @property
    def won(self) -> bool:
        return self._cards_left == 0

    def _laid_out(self: Any) -> Board:
        source = self._source()
        del self._source, self._cards_left
        self.__class__ = Board
        self._cards = source._cards.copy()
        self._history = source._history.copy()
        self._unseen_since = source._unseen_since
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._laid_out(), name)

    def __repr__(self) -> str:
        return repr(self._laid_out())

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return self._laid_out().__reduce_ex__(protocol)
