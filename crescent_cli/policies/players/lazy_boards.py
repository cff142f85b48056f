"""The boards that a plug-in strategy is shown under a compiled policy. Most are never looked at closely."""

from typing import Any

from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.rules import Rules


class Follower:
    """Makes the board at any point of a game's `line`. The line may change, but only beyond those points."""

    def __init__(self, seed: int, deal: int, rules: Rules, line: list[Move]) -> None:
        self._seed, self._deal, self._rules, self._line = seed, deal, rules, line
        self._known = vars(rules) | {"_follower": self}
        self._board: Board | None = None

    def shown(self, moves: int, reshuffles: int, cards_left: int) -> Board:
        """A strategy's own board after so many moves, of which the caller knows two counts."""
        if self._rules.face_down:
            return self.after(moves).view()
        board = object.__new__(LazyBoard)
        board.__dict__ = {**self._known, "reshuffles": reshuffles, "_cards_left": cards_left, "_moves": moves}
        return board

    def after(self, moves: int) -> Board:
        """The one plain board, moved to that point."""
        if self._board is None:
            self._board = Board.deal(self._deal, seed=self._seed, rules=self._rules)
        board = self._board
        while len(board._history) > moves:
            board.undo()
        for move in self._line[len(board._history) : moves]:
            if move == RESHUFFLE or board.face_down:
                board.play(move)
            else:  # the engine's own move, which takes twice as long with the checks
                board._move_card(*move)
                board._history.append(move)
        return board


class LazyBoard(Board):
    """Has only its rules and counts. It turns into a plain `Board` when its cards or history are read."""

    _follower: Follower
    _moves: int

    def _built(self) -> Board:
        source = self._follower.after(self._moves)
        del self._follower, self._moves
        self.__class__ = Board  # type: ignore[assignment]
        self._cards, self._history = source._cards.copy(), source._history.copy()
        return self

    _cards: Any = property(lambda self: self._built()._cards)
    _history: Any = property(lambda self: self._built()._history)


LazyBoard.__name__ = Board.__name__  # as `repr` and errors should call it
