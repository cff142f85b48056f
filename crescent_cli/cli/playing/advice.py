"""Hints, and whether a game can still be won."""

from crescent_cli.cli.compiling import compiling_notice
from crescent_cli.cli.playing.progress import find_step
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.notation.words import counted

_LONGEST_WINNING_HINT = 8


class Adviser:
    """Remembers the line that it last advised, so that a player who follows it is never led in a circle."""

    def __init__(self) -> None:
        self._line: tuple[Move, ...] = ()  # from the start of the game
        self._advised_from = 0
        self.line_wins = False

    def _rest_of_line(self, board: Board) -> list[Move]:
        played = board.history
        on_the_line = len(played) >= self._advised_from and self._line[: len(played)] == played
        return list(self._line[len(played) :]) if on_the_line else []

    def _advise(self, board: Board, moves: list[Move], *, wins: bool) -> None:
        self._line, self._advised_from, self.line_wins = (*board.history, *moves), len(board.history), wins

    def hint(self, board: Board) -> list[Move]:
        """The moves to play next. Empty only if the game is won or over."""
        if not self._rest_of_line(board):
            self._advise(board, _best_play(board), wins=False)
        rest = self._rest_of_line(board)
        return rest[:_LONGEST_WINNING_HINT] if self.line_wins else rest

    def verdict(self, board: Board, seconds: float) -> str:
        """Whether the game can still be won, in words. After a yes, hints follow the winning line."""
        from crescent_cli.solver.solve import solve

        with compiling_notice():
            solution = solve(board.copy(), timeout=seconds)
        if solution.verdict == "winnable":
            self._advise(board, list(solution.moves), wins=True)
            length = counted(len(solution.moves), "move")
            return f"Winnable: this game can still be won, in {length}. Hints now follow that line."
        if solution.verdict == "unwinnable":
            return f"Unwinnable: {solution.reason}. Undo some moves and ask again."
        return f"Unknown: {solution.reason}. Give it longer with: solve {seconds * 4:g}"


def _best_play(board: Board) -> list[Move]:
    step = find_step(board)
    if step is None:
        return [] if board.why_illegal(RESHUFFLE) else [RESHUFFLE]
    from crescent_cli.policies.toolkit import steps

    with compiling_notice():
        ranked = steps(board)
    # The engine ranks steps well, but it caps its search and so may miss the only one.
    return list(ranked[0].moves) if ranked else step
