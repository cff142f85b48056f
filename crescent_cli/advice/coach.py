"""`play --coach`: after a move that cannot be undone, the rules that it broke and whether it lost."""

from itertools import takewhile
from operator import eq

from crescent_cli.advice.broken_rules import broken_rules
from crescent_cli.advice.hints import Adviser, count_unseen
from crescent_cli.game.board import Board, after
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.steps import turning_points
from crescent_cli.solver.game_solver import Bisection, GameSolver
from crescent_cli.solver.review import start_of

_NODES = 4_000  # for each position
_SECONDS = 0.25  # for all the positions that one line reaches


def warm_up() -> None:
    """Loading the engine takes longer than a move may, so a throwaway game does that before the first."""
    Coach().remarks(after(Board.deal(0), [RESHUFFLE]), 0)


class Coach(Adviser):
    """An adviser that also speaks unasked."""

    def remarks(self, board: Board, judged: int) -> list[str]:
        """On the moves after the first so many. Those that a hint advised are not held to the playbook."""
        played, start = board.history, start_of(board)
        advised = len(list(takewhile(bool, map(eq, self._line, played))))
        remarks = list(broken_rules(start, played, max(judged, advised)))
        boards = {0: start, **dict(turning_points(start, played))}
        known = max(number for number in boards if number <= judged)
        if known < max(boards) and not count_unseen(board) and not self.warning(boards[known]):
            remarks += self._loss({number: boards[number] for number in boards if number >= known}, played)
        return remarks

    def _loss(self, boards: dict[int, Board], played: tuple[Move, ...]) -> list[str]:
        solver, (*earlier, latest) = GameSolver(_NODES, _SECONDS), boards.values()
        if solver.decide(latest).verdict != "unwinnable":
            return []
        bisection = Bisection(earlier, solver)
        bisection.narrow()
        lost = list(boards)[bisection.first_lost]
        self._lost.append(played[:lost])
        if not bisection.first_lost:
            return [f"This game was already lost.{self._way_back(latest) or ' No move could have won it.'}"]
        back = len(played) - lost + 1
        undo = f"Type undo{f' {back}' if back > 1 else ''} to take it back, or why for the reason."
        if bisection.undecided:
            return [f"The game is lost after move {lost}, and may have been before it. {undo}"]
        return [f"Move {lost} lost the game. {undo}"]
