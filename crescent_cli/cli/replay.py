"""`crescent replay`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from crescent_cli.cli.compiling import compiling_notice, leaving_at_once_if_compiling
from crescent_cli.cli.options import format_option, out_option
from crescent_cli.cli.output import results
from crescent_cli.errors import InputError
from crescent_cli.game.deals import MAX_NUMBER
from crescent_cli.notation.games import game_name
from crescent_cli.notation.moves import format_moves, numbered_moves
from crescent_cli.notation.words import quoted

if TYPE_CHECKING:
    from crescent_cli.reports.replay.rows import Replay


@click.command("replay")
@click.argument("path", metavar="RUN", type=click.Path(path_type=Path, readable=False))
@click.argument("index")
@click.option(
    "--group", metavar="GROUP", help="A group's id or a policy's name, if the deal has several rows."
)
@format_option("moves", "html")
@out_option
def command(path: Path, index: str, group: str | None, form: str, out: Path | None) -> None:
    """Show the moves behind one row of a run.

    The deal is played again and must end as its row says. INDEX is the deal's index, or SEED:INDEX as
    `crescent deals` lists it.

    \b
    Examples:
      crescent simulate --deals 100 --policy greedy --policy expert --out my-run
      crescent replay my-run 17 --group greedy
      crescent replay my-run 17 --group expert --format html --out game.html
    """
    seed, deal = _read_index(index)
    with leaving_at_once_if_compiling(), results(out) as stream:
        from crescent_cli.reports.replay.rows import find_row, recreate
        from crescent_cli.runs.storage.reading import open_run

        run = open_run(path)
        if seed not in (None, run.seed):
            raise InputError(f"{path} holds deals of seed {run.seed}, not {seed}: give the index alone")
        chosen, row = find_row(run, deal, group)
        with compiling_notice():
            replay = recreate(run.seed, chosen, row)
        _write(replay, f"Game {game_name(run.seed, deal)}, played by {chosen}", form, stream)


def _read_index(text: str) -> tuple[int | None, int]:
    match = re.fullmatch(r"(?:([0-9]{1,20}):)?([0-9]{1,20})", text.strip())
    if not match or int(match[2]) > MAX_NUMBER:
        raise InputError(f"{quoted(text)} is not a deal's index: give a number from 0 to {MAX_NUMBER}")
    return int(match[1]) if match[1] else None, int(match[2])


def _write(replay: "Replay", title: str, form: str, stream: TextIO) -> None:
    if form == "html":
        from crescent_cli.reports.replay.page import replay_page

        stream.write(replay_page([(title, replay.start, replay.moves, replay.ending)]))
    elif form == "moves":
        print(format_moves(replay.moves) or f"# {replay.ending}", file=stream)
    else:
        lines = [f"# {title}", *numbered_moves(replay.start, replay.moves), f"# {replay.ending}"]
        print("\n".join([*lines, "# This is what the run's row says."]), file=stream)
        if not replay.final.won:
            from crescent_cli.cli.board_view import BoardView

            print(file=stream)
            BoardView(stream).draw(replay.final, "Final position")
