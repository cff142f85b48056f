"""The boards that a plug-in strategy is shown under a compiled policy. Most are never looked at closely."""

from typing import Any

from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules


class Follower:
    """Makes the board at any point of a game's `line`. The line may change, but only beyond those points."""

    def __init__(self, seed: int, deal: int, rules: Rules, line: list[Move]) -> None:
        self._seed, self._deal, self._rules, self._line = seed, deal, rules, line
        self._known = vars(rules) | {"_follower": self}
        self._board: Board | None = None
        self._moves = 0

    def shown(self, moves: int, reshuffles: int, cards_left: int) -> Board:
        """A strategy's own board after so many moves, of which the caller knows two counts."""
        if self._rules.face_down:
            return self._view_after(moves)
        board = object.__new__(LazyBoard)
        board.__dict__ = {**self._known, "reshuffles": reshuffles, "_cards_left": cards_left, "_moves": moves}
        return board

    def lay_out(self, board: Board, moves: int) -> None:
        """Gives a board its cards and history. The moves are the engine's own, so they need no checks."""
        if self._board is None or moves < self._moves:
            self._board, self._moves = Board.deal(self._deal, seed=self._seed), 0
        cards = self._board._cards
        for source, target in self._line[self._moves : moves]:
            if source in cards:
                pile = cards[source]
                cards[target] += pile[-1:]
                cards[source] = pile[:-1]
            else:
                self._board._rotate_piles(1)
        self._moves, board._cards, board._history = moves, cards.copy(), self._line[:moves]

    def _view_after(self, moves: int) -> Board:
        self._board = self._board or Board.deal(self._deal, seed=self._seed, rules=self._rules)
        for move in self._line[self._moves : moves]:
            self._board.play(move)
        self._moves = moves
        return self._board.view()


class LazyBoard(Board):
    """Has only its rules and counts. It turns into a plain `Board` when its cards or history are read."""

    def _built(self) -> Board:
        self.__class__ = Board  # type: ignore[assignment]
        known = self.__dict__
        known.pop("_follower").lay_out(self, known.pop("_moves"))
        return self

    _cards: Any = property(lambda self: self._built()._cards)
    _history: Any = property(lambda self: self._built()._history)


LazyBoard.__name__ = Board.__name__  # as `repr` and errors should call it
