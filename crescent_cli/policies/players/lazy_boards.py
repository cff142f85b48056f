"""The boards that a plug-in strategy is shown under a compiled policy. Most are never looked at closely."""

from crescent_cli.game.board import Board, Cards
from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules


class Follower:
    """Makes the board at any point of a game's `line`. The line may change, but only beyond those points."""

    def __init__(self, seed: int, deal: int, rules: Rules, line: list[Move]) -> None:
        self._seed, self._deal, self._rules, self._line = seed, deal, rules, line
        self._board: Board | None = None
        self._moves = 0

    def shown(self, moves: int, reshuffles: int, cards_left: int) -> Board:
        """A strategy's own board after so many moves, of which the caller knows two counts."""
        if self._rules.face_down:
            return self._view_after(moves)
        return Board._deferred(self._lay_out, moves, cards_left, reshuffles, self._rules)

    def _lay_out(self, moves: int) -> tuple[Cards, list[Move]]:
        """The moves are the engine's own, so they need no checks."""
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
        self._moves = moves
        return cards.copy(), self._line[:moves]

    def _view_after(self, moves: int) -> Board:
        self._board = self._board or Board.deal(self._deal, seed=self._seed, rules=self._rules)
        for move in self._line[self._moves : moves]:
            self._board.play(move)
        self._moves = moves
        return self._board.view()
