"""`crescent solve`."""

from contextlib import closing, nullcontext
from pathlib import Path

import click

from crescent_cli.arguments import whole_number
from crescent_cli.cli import options
from crescent_cli.cli.named_games import NamedGames
from crescent_cli.cli.output import results
from crescent_cli.cli.progress import counting_games
from crescent_cli.errors import InputError
from crescent_cli.runs import MAX_WORKERS
from crescent_cli.solver.limits import DEFAULT_NODES, require_every_card


@click.command("solve", epilog=options.GAMES_HELP)
@click.option("--short", is_flag=True, help="Spend about a second on making each win shorter.")
@click.option(
    "--fewest-reshuffles",
    is_flag=True,
    help="Win with as few reshuffles as possible. For a lost game, say how many would win it.",
)
@options.limits_option(DEFAULT_NODES)
@options.games_options
@options.workers_option
@options.output_options("moves", "json", "html")
def command(
    games: NamedGames,
    short: bool,
    fewest_reshuffles: bool,
    limits: options.Limits,
    workers: int | None,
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
      crescent solve 1-500 --reshuffles 0 --format json
      crescent solve pysol:123456 --timeout 60 --format html --out win.html
    """
    from crescent_cli.cli.solving import Request, answers

    games.require()
    workers = None if workers is None else whole_number("--workers", workers, 1, MAX_WORKERS)
    found = games.read()
    for game in found.boards_given:
        require_every_card(game.board)
    if form == "html" and not found:
        raise InputError("there is no game for the page: the list is empty")
    request = Request(short, fewest_reshuffles, limits, form, is_alone=len(found) == 1)
    with (
        results(out) as stream,
        closing(answers(found, request, workers)) as solved,
        counting_games(solved, len(found)) as bar,
    ):
        if form == "html":
            from crescent_cli.reports.formats.replay_page import replay_page

            stream.write(replay_page(bar))
            return
        for number, text in enumerate(bar):
            with bar.external_write_mode(stream) if stream.isatty() else nullcontext():
                print("\n" + text if number and form != "json" else text, file=stream, flush=True)
