"""`crescent simulate`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crescent_cli.cli import options
from crescent_cli.cli.named_games import NamedGames
from crescent_cli.cli.options import COUNT, PATH
from crescent_cli.cli.output import check_outside, saying_how_to_go_on
from crescent_cli.game.rules import Rules
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.runs import MAX_DEALS
from crescent_cli.runs.workers.starting import head_start

if TYPE_CHECKING:
    from crescent_cli.runs.chosen import Chosen


@click.command("simulate", short_help="Play many deals and store the results.", epilog=options.GAMES_HELP)
@click.option("--deals", type=COUNT, help=f"How many deals to play, up to {MAX_DEALS:,}. Or else name games.")
@click.option(
    "--precision",
    type=float,
    metavar="POINTS",
    help="Stop once every gap to the best is clear or known to within this many percentage points, "
    "and drop groups that are clearly behind. --deals is then a cap.",
)
@click.option("--start", type=COUNT, default=0, show_default=True, help="The first deal's index.")
@click.option("--seed", type=COUNT, default=0, show_default=True, help="Which series of deals.")
@options.players_options(
    "A policy, or a plug-in as file.py:Class. May be repeated.", "When to reshuffle. May be repeated."
)
@options.games_options
@click.option(
    "--out",
    type=PATH,
    metavar="RUN",
    help="The run's folder.  [default: under results/runs, named after the seed and the rules]",
)
@options.workers_option
@options.scheduler_option
@options.format_option("json")
@options.verbose_option
@click.option("--log-file", type=PATH, metavar="FILE", help="Append the log to this file.")
def command(games: NamedGames, form: str, verbose: int, log_file: Path | None, **given: Any) -> None:
    """Play deals into a run: a folder of Parquet files with a row for each group and deal.

    Every policy is paired with every strategy, and all pairs play the same deals: a seed's first --deals, or
    the games that you name. Only what the run lacks is played, so the same command resumes after an
    interruption, and more deals extend the run. `crescent policies` lists the policies and strategies.

    \b
    Examples:
      crescent simulate --deals 100000
      crescent simulate --deals 1000 --policy tips --policy beam:width=1/4
      crescent simulate --deals 1000 --reshuffle-strategy lookahead
      crescent simulate --deals 1e6 --precision 1 --policy beam:width=1/2/4
      crescent simulate pysol:1-32000 mine.txt --out chosen
    """
    with _head_start(given["policies"], given["strategies"], given["scheduler"]):
        _simulate(games, form, verbose, log_file, given)


def _head_start(
    policies: Sequence[str], strategies: Sequence[str], scheduler: str | None
) -> AbstractContextManager[None]:
    """A plug-in is checked in a worker even if nothing is left to play."""
    built_in = [POLICY.builtin_named(text) for text in policies]
    if scheduler or all([*built_in, *map(STRATEGY.builtin_named, strategies)]):
        return nullcontext()
    return head_start(with_engine=any(built_in) or not policies)


def _simulate(
    games: NamedGames, form: str, verbose: int, log_file: Path | None, given: dict[str, Any]
) -> None:
    from crescent_cli.runs import logs
    from crescent_cli.runs.settings import make_settings

    chosen = _chosen(games, given["out"]) if games.are_given or given["deals"] is None else None
    settings = make_settings(chosen=chosen, rules=Rules(**games.rules), **given)
    check_outside(settings.folder, "--log-file", log_file)

    from crescent_cli.cli.closing_summary import as_json, as_text
    from crescent_cli.runs.simulation import simulate

    with saying_how_to_go_on(), logs.logging_to(verbose, log_file):
        summary = simulate(settings)
    click.echo(as_json(summary) if form == "json" else as_text(summary))
    summary.raise_if_skipped()


def _chosen(games: NamedGames, out: Path | None) -> "Chosen | None":
    from crescent_cli.runs.chosen import Choosing

    choosing = Choosing(out, games.rules, games.order)
    if not games.are_given:
        return choosing.all_of_the_run()
    games.require()
    choosing.games.extend(games.names, games.list_file)
    return choosing.chosen(games.words, repr(games.words))
