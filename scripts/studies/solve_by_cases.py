"""Settles a game that the solver leaves unknown, by cases: the positions that its next reshuffle can leave.

GAME is a deal or a board file, as for `crescent solve`. The script prints the verdict, and under it the moves
of a win, which have been replayed. docs/solver.md has the method.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator

import click

from crescent_cli import Board, InputError
from crescent_cli.cli.inputs import load_game
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.game.playback import after
from crescent_cli.solver.game_solver import Answer, confirmed
from crescent_cli.solver.limits import DEFAULT_MEMORY, require_every_card
from crescent_cli.solver.proofs.exact.search import ExactSearch
from crescent_cli.solver.proofs.stuck import stuck_proof
from crescent_cli.solver.stages import WORK_PER_NODE, Ending, StagedSearch

CASE_NODES = 1_000
"""The solver's budget for a case. One that it leaves undecided is split at its own next reshuffle."""
TURN_WORK = 1_000 * WORK_PER_NODE


def by_cases(start: Board, stop: Callable[[], bool]) -> Answer:
    """Tries all of one phase's cases before the next one's. The order is fixed, wherever it is stopped."""
    solver = StagedSearch(DEFAULT_MEMORY)
    undecided = [start]
    complete = True
    while undecided and not stop():
        searches = deque((board, ExactSearch(to_position(board), DEFAULT_MEMORY)) for board in undecided)
        undecided = []
        for case in _cases(searches, stop):
            if not case.won and stuck_proof(case):  # the solver would try its beams first
                continue
            finding = solver.solve(to_position(case), new_meter(CASE_NODES))
            if finding.ending is Ending.WON:
                line = [*case.history[len(start.history) :], *to_moves(finding.moves)]
                return Answer("winnable", confirmed(start, line))
            if not finding.lost:
                undecided.append(case)
        complete &= not searches
    return Answer("unwinnable" if complete and not undecided else "unknown", [])


def _cases(searches: deque[tuple[Board, ExactSearch]], stop: Callable[[], bool]) -> Iterator[Board]:
    """The searches take turns, so that none holds up the rest. Those that do not finish are left."""
    seen = set()
    while any(not search.over for _, search in searches) and not stop():
        board, search = searches.popleft()
        line = search.advance_in_phase(TURN_WORK)
        if not search.lost:
            searches.append((board, search))
        if line is not None:
            case = after(board, to_moves(line))
            if (position := (case.piles, case.up, case.down)) not in seen:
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
