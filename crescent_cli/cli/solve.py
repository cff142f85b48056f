"""`crescent solve`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

import click

from crescent_cli.cli import options
from crescent_cli.cli.inputs import refuse_two_readers
from crescent_cli.cli.output import compiling_notice, results, showing_progress
from crescent_cli.game.board import Board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.moves import format_moves, numbered_moves
from crescent_cli.solver.limits import DEFAULT_NODES, require_every_card
from crescent_cli.text import counted

if TYPE_CHECKING:
    from crescent_cli.solver.solve import Solution


class _Solved(NamedTuple):
    game: str
    board: Board
    solution: "Solution"


@click.command("solve", epilog=options.GAME_HELP)
@click.argument("games", metavar="GAME...", type=options.GAME, nargs=-1, required=True)
@click.option("--short", is_flag=True, help="Spend about a second on making each win shorter.")
@click.option(
    "--fewest-reshuffles",
    is_flag=True,
    help="Win with as few reshuffles as possible. For a lost game, say how many would win it.",
)
@options.limits_option(DEFAULT_NODES)
@options.game_options
@options.output_options("moves", "json", "html")
def command(
    games: tuple[str, ...],
    short: bool,
    fewest_reshuffles: bool,
    limits: options.Limits,
    load: options.Loader,
    form: str,
    out: Path | None,
) -> None:
    """Win a game, or prove that it cannot be won.

    The verdict is winnable, with the moves; unwinnable, with the reason; or unknown, with the limit that
    was reached. The exit status is 0 for all three.

    \b
    Examples:
      crescent solve 17
      crescent solve 17 --short --fewest-reshuffles
      crescent solve 1 2 3 --reshuffles 0 --format json
      crescent solve pysol:123456 --timeout 60 --format html --out win.html
    """
    refuse_two_readers(*games)
    boards = [load(game) for game in games]
    for board in boards:
        require_every_card(board)
    with results(out) as stream, compiling_notice():
        solved = _solve_each(games, boards, limits, short, fewest_reshuffles)
        if form == "html":
            _write_page(solved, stream)
            return
        for number, each in enumerate(solved):
            if number and form != "json":
                print(file=stream)
            print(*_LINES[form](each, len(games)), sep="\n", file=stream, flush=True)


def _solve_each(
    games: Iterable[str], boards: Iterable[Board], limits: options.Limits, short: bool, fewest: bool
) -> Iterator[_Solved]:
    from crescent_cli.solver.solve import solve

    total = None if fewest else limits["nodes"] or (None if limits["timeout"] else DEFAULT_NODES)
    for game, board in zip(games, boards, strict=True):
        with showing_progress(f"Solving {source_name(game)}", total) as progress:
            solution = solve(board, progress=progress, short=short, fewest_reshuffles=fewest, **limits)
        yield _Solved(game, board, solution)


def _remarks(solved: _Solved) -> list[str]:
    fewest, board = solved.solution.fewest, solved.board
    remarks = [fewest.in_words(board.reshuffles)] if fewest else []
    if board.face_down and solved.solution.moves:
        remarks.append("The solver sees every card, so this win may rest on some that are still face down.")
    return remarks


def _headline(solved: _Solved) -> str:
    return f"Game {source_name(solved.game)} is {solved.solution.verdict}: {solved.solution.reason}."


def _text_lines(solved: _Solved, _games: int) -> list[str]:
    solution = solved.solution
    lines = [
        _headline(solved),
        *_remarks(solved),
        f"The search took {counted(solution.nodes, 'node')} and {solution.seconds:.2f} s.",
    ]
    if solution.verdict == "unknown" or (solution.fewest and not solution.fewest.proved):
        lines.append(options.SEARCH_FURTHER)
    return lines + numbered_moves(solved.board, solution.moves)


def _move_lines(solved: _Solved, games: int) -> list[str]:
    """A move file. A comment says whose moves they are, or why there are none, if that is needed."""
    moves = solved.solution.moves
    comment = [f"# {_headline(solved)}"] if games > 1 or not moves else []
    return comment + [f"# {remark}" for remark in _remarks(solved)] + format_moves(moves).splitlines()


def _json_lines(solved: _Solved, _games: int) -> list[str]:
    from crescent_cli.solver.api import solution_fields

    return [json.dumps({"game": solved.game, **solution_fields(solved.board, solved.solution)})]


_LINES = {"text": _text_lines, "moves": _move_lines, "json": _json_lines}


def _write_page(solved: Iterable[_Solved], stream: TextIO) -> None:
    from crescent_cli.reports.formats.replay_page import ShownGame, replay_page

    games = []
    for each in solved:
        game, board, solution = each
        note = " ".join([f"{solution.verdict.title()}: {solution.reason}.", *_remarks(each)])
        games.append(ShownGame(f"Game {source_name(game)}", board, solution.moves, note, solution.named))
    stream.write(replay_page(games))
