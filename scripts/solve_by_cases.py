"""Settles a game that the solver leaves unknown, by cases: the positions that its next reshuffle can leave.

GAME is a deal or a board file, as for `crescent solve`. The script prints the verdict, and under it the moves
of a win, which have been replayed. docs/solver.md has the method.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator

import click
import numpy as np

from crescent_cli import Board, InputError
from crescent_cli.cli.inputs import load_game
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.position import MOVE
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.game.board import after
from crescent_cli.solver.game_solver import Answer
from crescent_cli.solver.limits import DEFAULT_MEMORY, require_every_card
from crescent_cli.solver.proofs.exact.depth_first import search_on
from crescent_cli.solver.proofs.exact.search import ExactSearch
from crescent_cli.solver.proofs.stuck import stuck_proof
from crescent_cli.solver.stages import WORK_PER_NODE, Ending, StagedSearch

CASE_NODES = 1_000
"""The solver's budget for a case. One that it leaves undecided is split at its own next reshuffle."""
TURN_WORK = 1_000 * WORK_PER_NODE


class PhaseSearch(ExactSearch):
    """The exact search of the present phase alone. It is `lost` once it has listed every case."""

    def __init__(self, board: Board) -> None:
        super().__init__(to_position(board), DEFAULT_MEMORY)
        self._board = board

    def take_turn(self) -> Board | None:
        """Searches a little further, up to a won board or a new case that passes the anchor rule."""
        search, goal = self._search, self.work + TURN_WORK
        known = max(int(search["layouts"]), 1)  # the first is the start
        while not self.over and self.work < goal and search["layouts"] <= known and self._make_room():
            capacity = self._capacity.copy()
            capacity["layouts"] = known  # so that it pauses at the next one
            search_on(search, self._tables, goal, capacity)
        if self.won:
            return after(self._board, to_moves(self.line()))
        if search["layouts"] <= known:
            return None
        search["new_frame"], search["unlocated"] = False, 0  # so that it does not enter the new phase
        return after(self._board, to_moves(np.fromiter(self._moves(search["frames"]), MOVE)))


def by_cases(start: Board, stop: Callable[[], bool]) -> Answer:
    """Tries all of one phase's cases before the next one's. The order is fixed, wherever it is stopped."""
    solver, undecided, complete = StagedSearch(DEFAULT_MEMORY), [start], True
    while undecided and not stop():
        searches, undecided = deque(map(PhaseSearch, undecided)), []
        for case in _cases(searches, stop):
            if not case.won and stuck_proof(case):
                continue
            finding = solver.solve(to_position(case), new_meter(CASE_NODES))
            if finding.ending is Ending.WON and (end := after(case, to_moves(finding.moves))).won:
                return Answer("winnable", list(end.history[len(start.history) :]))
            if not finding.lost:
                undecided.append(case)
        complete &= not searches
    return Answer("unwinnable" if complete and not undecided else "unknown", [])


def _cases(searches: deque[PhaseSearch], stop: Callable[[], bool]) -> Iterator[Board]:
    """The searches take turns, so that none holds up the rest. Those that do not finish are left."""
    seen = set()
    while any(not search.over for search in searches) and not stop():
        case = (search := searches.popleft()).take_turn()
        if not search.lost:
            searches.append(search)
        if case is not None and (position := (case.piles, case.up, case.down)) not in seen:
            seen.add(position)
            yield case


def after_seconds(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() >= deadline


@click.command(help=__doc__)
@click.argument("game")
@click.option("--minutes", type=click.IntRange(min=1), default=10, show_default=True, help="When to give up.")
def main(game: str, minutes: int) -> None:
    try:
        require_every_card(board := load_game(game))
    except InputError as error:
        raise click.UsageError(str(error)) from error
    answer = by_cases(board, after_seconds(60 * minutes))
    click.echo(answer.verdict)
    if answer.moves:
        click.echo(" ".join(map(str, answer.moves)))


if __name__ == "__main__":
    main()
