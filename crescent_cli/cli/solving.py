"""What `crescent solve` says of each game. With many games, workers solve them and put it in words."""

import json
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from crescent_cli.cli.options import SEARCH_FURTHER, Limits
from crescent_cli.cli.progress import compiling_notice, showing_progress
from crescent_cli.game.board import Board
from crescent_cli.game.rules import rule_lines
from crescent_cli.notation.files import source_name
from crescent_cli.notation.games import Given
from crescent_cli.notation.lists import GameList
from crescent_cli.notation.moves import move_file, numbered_moves
from crescent_cli.solver.limits import DEFAULT_MEMORY, DEFAULT_NODES
from crescent_cli.text import counted

if TYPE_CHECKING:
    from crescent_cli.reports.formats.replay_page import ShownGame
    from crescent_cli.solver.solve import Solution

WORTH_WORKERS_SECONDS = 2.0
"""Starting them takes about one."""


class Request(NamedTuple):
    """How each game is to be solved, and written."""

    short: bool
    fewest_reshuffles: bool
    limits: Limits
    form: str
    is_alone: bool

    def answer(self, game: Given, progress: Callable[[int], object] | None = None) -> Any:
        """Its text, or for a page its `ShownGame`."""
        from crescent_cli.solver.solve import solve

        found = solve(
            game.board,
            progress=progress,
            short=self.short,
            fewest_reshuffles=self.fewest_reshuffles,
            **self.limits,
        )
        solved = _Solved(game.name, game.board, found)
        return solved.shown() if self.form == "html" else "\n".join(solved.lines(self.form, self.is_alone))

    @property
    def most_nodes(self) -> int | None:
        if self.fewest_reshuffles:
            return None
        return self.limits["nodes"] or (None if self.limits["timeout"] else DEFAULT_NODES)


def answers(games: GameList, request: Request, workers: int | None) -> Generator[Any, None, None]:
    """In order. This process begins, and so compiles for all. Workers take over if enough is left to do."""
    waiting = iter(games)
    with compiling_notice():
        for done, game in enumerate(waiting, start=1):
            with showing_progress(f"Solving {source_name(game.name)}", request.most_nodes) as progress:
                answer = request.answer(game, progress)
            yield answer
            if done == 1:  # its time went on loading the solver
                began = time.monotonic()
            elif workers != 1 and _are_worth_workers(
                len(games) - done, (time.monotonic() - began) / (done - 1)
            ):
                break
        else:
            return
    yield from _from_workers(waiting, request, workers)


def _are_worth_workers(games: int, seconds_each: float) -> bool:
    return games > 1 and games * seconds_each > WORTH_WORKERS_SECONDS


def _from_workers(games: Iterator[Given], request: Request, workers: int | None) -> Iterator[Any]:
    from crescent_cli.runs.workers.calls import in_order
    from crescent_cli.runs.workers.pools import LocalPool, default_workers

    with closing(LocalPool(workers or default_workers(request.limits["memory"] or DEFAULT_MEMORY))) as pool:
        yield from in_order(request.answer, games, pool)


class _Solved(NamedTuple):
    game: str
    board: Board
    solution: "Solution"

    @property
    def remarks(self) -> list[str]:
        fewest = self.solution.fewest
        remarks = [fewest.in_words(self.board.reshuffles)] if fewest else []
        if self.board.face_down and self.solution.moves:
            remarks.append(
                "The solver sees every card, so this win may rest on some that are still face down."
            )
        return remarks

    def lines(self, form: str, alone: bool) -> list[str]:
        game, board, found = self
        headline = f"Game {source_name(game)} is {found.verdict}: {found.reason}."
        if form == "json":
            return [json.dumps({"game": game, **found.fields(board)})]
        if form == "moves":  # a comment says whose they are, or why there are none, if that is needed
            comments = self.remarks if alone and found.moves else [headline, *self.remarks]
            return [f"# {comment}" for comment in comments] + move_file(board.rules, found.moves).splitlines()
        lines = [headline, *self.remarks]
        lines.append(f"The search took {counted(found.nodes, 'node')} and {found.seconds:.2f} s.")
        if found.verdict == "unknown" or (found.fewest and not found.fewest.proved):
            lines.append(SEARCH_FURTHER)
        if found.moves:
            lines += [*rule_lines(board.rules), *numbered_moves(board, found.moves)]
        return lines

    def shown(self) -> "ShownGame":
        from crescent_cli.reports.formats.replay_page import ShownGame

        game, board, found = self
        note = " ".join([f"{found.verdict.title()}: {found.reason}.", *self.remarks])
        return ShownGame(f"Game {source_name(game)}", board, found.moves, note, found.named)
