"""`crescent solve`."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

import click

from crescent_cli.cli.compiling import compiling_notice, leaving_at_once_if_compiling
from crescent_cli.cli.options import (
    GAME,
    GAME_HELP,
    GivenRules,
    format_option,
    out_option,
    refuse_two_readers,
    rules_option,
    top_first_option,
)
from crescent_cli.cli.output import results
from crescent_cli.game.board import Board
from crescent_cli.notation.files import source_name
from crescent_cli.notation.games import load_game
from crescent_cli.notation.moves import format_moves, numbered_moves
from crescent_cli.notation.words import counted, quoted
from crescent_cli.solver.limits import DEFAULT_NODES, MAX_MEMORY, MAX_NODES, MEGABYTE, MIN_MEMORY

if TYPE_CHECKING:
    from crescent_cli.solver.solve import Solution

_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]*)?|\.[0-9]+) ?(?:([KMGT])i?)?B?", re.IGNORECASE)
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}
_QUIET_SECONDS = 1  # before progress shows


class _Solved(NamedTuple):
    game: str
    board: Board
    solution: "Solution"


def _read_memory(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    match = _SIZE.fullmatch(text.strip())
    size = int(float(match[1]) * _UNITS[(match[2] or "").upper()]) if match else 0
    if not MIN_MEMORY <= size <= MAX_MEMORY:
        limits = f"from {MIN_MEMORY // MEGABYTE}MB to {MAX_MEMORY // _UNITS['T']}TB"
        raise click.BadParameter(f"{quoted(text)} is not a size {limits}: write it like 500MB or 4GB.")
    return size


def _check_timeout(_context: click.Context, _option: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise click.BadParameter(f"{seconds:g} is not a number of seconds above 0.")
    return seconds


@click.command("solve", epilog=GAME_HELP)
@click.argument("games", metavar="GAME...", type=GAME, nargs=-1, required=True)
@click.option(
    "--nodes",
    type=click.IntRange(1, MAX_NODES),
    metavar="N",
    help=f"Give up on a game after N nodes.  [default: {DEFAULT_NODES}; no limit with --timeout]",
)
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    callback=_check_timeout,
    help="Give up on a game after this long.",
)
@click.option(
    "--memory", metavar="SIZE", callback=_read_memory, help="Memory for the search.  [default: 1GB]"
)
@top_first_option
@rules_option
@format_option("moves", "json", "html")
@out_option
def command(
    games: tuple[str, ...],
    nodes: int | None,
    timeout: float | None,
    memory: int | None,
    top_first: bool,
    form: str,
    out: Path | None,
    rules: GivenRules,
) -> None:
    """Win a game, or prove that it cannot be won.

    The verdict is winnable, with the moves; unwinnable, with the reason; or unknown, with the limit that
    was reached. The exit status is 0 for all three.

    \b
    Examples:
      crescent solve 17
      crescent solve 1 2 3 --reshuffles 0 --format json
      crescent solve pysol:123456 --timeout 60 --format html --out win.html
    """
    refuse_two_readers(*games)
    boards = [load_game(game, top_first=top_first, **rules) for game in games]
    with leaving_at_once_if_compiling(), results(out) as stream:
        solved = _solve_each(games, boards, nodes=nodes, timeout=timeout, memory=memory)
        if form == "html":
            _write_page(solved, stream)
            return
        for number, each in enumerate(solved):
            if number and form != "json":
                print(file=stream)
            print(*_LINES[form](each, len(games)), sep="\n", file=stream, flush=True)


def _solve_each(games: Iterable[str], boards: Iterable[Board], **bounds: Any) -> Iterator[_Solved]:
    from tqdm import tqdm

    from crescent_cli.solver.solve import prepare, solve

    with compiling_notice():
        prepare()
    for game, board in zip(games, boards, strict=True):
        with tqdm(
            desc=f"Solving {source_name(game)}",
            total=bounds["nodes"] or (None if bounds["timeout"] else DEFAULT_NODES),
            unit=" nodes",
            unit_scale=True,
            delay=_QUIET_SECONDS,
            miniters=0,
            leave=False,
            disable=not sys.stderr.isatty(),
        ) as bar:
            solution = solve(board, progress=lambda nodes: bar.update(nodes - bar.n), **bounds)
        yield _Solved(game, board, solution)


def _headline(solved: _Solved) -> str:
    return f"Game {source_name(solved.game)} is {solved.solution.verdict}: {solved.solution.reason}."


def _text_lines(solved: _Solved, _games: int) -> list[str]:
    solution = solved.solution
    lines = [
        _headline(solved),
        f"The search took {counted(solution.nodes, 'node')} and {solution.seconds:.2f} s.",
    ]
    if solution.verdict == "unknown":
        lines.append("To search further, raise --nodes, --timeout or --memory.")
    return lines + numbered_moves(solved.board, solution.moves)


def _move_lines(solved: _Solved, games: int) -> list[str]:
    """A move file. A comment says whose moves they are, or why there are none, if that is needed."""
    moves = solved.solution.moves
    comment = [f"# {_headline(solved)}"] if games > 1 or not moves else []
    return comment + format_moves(moves).splitlines()


def _json_lines(solved: _Solved, _games: int) -> list[str]:
    game, board, solution = solved
    fields = {
        "game": game,
        **asdict(board.rules),
        "verdict": solution.verdict,
        "moves": list(map(str, solution.moves)),
        "reason": solution.reason,
        "nodes": solution.nodes,
        "seconds": round(solution.seconds, 6),
    }
    return [json.dumps(fields)]


_LINES = {"text": _text_lines, "moves": _move_lines, "json": _json_lines}


def _write_page(solved: Iterable[_Solved], stream: TextIO) -> None:
    from crescent_cli.reports.replay.page import replay_page

    games = [
        (
            f"Game {source_name(game)}",
            board,
            solution.moves,
            f"{solution.verdict.title()}: {solution.reason}.",
        )
        for game, board, solution in solved
    ]
    stream.write(replay_page(games))
