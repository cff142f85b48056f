"""`crescent simulate`."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

from crescent_cli.cli.options import PATH, format_option, rules_option
from crescent_cli.cli.output import check_outside
from crescent_cli.game.rules import Rules, StatedRules
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.runs import MAX_DEALS, MAX_WORKERS
from crescent_cli.runs.workers.starting import head_start
from crescent_cli.text import quoted


class _Count(click.ParamType):
    """A whole number, also as people write large ones: 100,000, 100_000 or 1e5."""

    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip()
        if re.fullmatch(r"[+-]?(\d{1,40}|\d{1,3}([,_]\d{3}){1,12})", text):
            return int(text.replace(",", ""))
        if match := re.fullmatch(r"(\d{1,20})[eE]\+?(\d{1,2})", text):
            return int(match[1]) * 10 ** int(match[2])
        self.fail(f"{quoted(text)} is not a whole number.", param, ctx)


@click.command("simulate", short_help="Play many deals and store the results.")
@click.option("--deals", type=_Count(), required=True, help=f"How many deals to play, up to {MAX_DEALS:,}.")
@click.option(
    "--precision",
    type=float,
    metavar="POINTS",
    help="Stop once every gap to the best is clear or known to within this many percentage points, "
    "and drop groups that are clearly behind. --deals is then a cap.",
)
@click.option("--start", type=_Count(), default=0, show_default=True, help="The first deal's index.")
@click.option("--seed", type=_Count(), default=0, show_default=True, help="Which series of deals.")
@click.option(
    "--policy",
    "policies",
    multiple=True,
    metavar="NAME[:KEY=VALUE,...]",
    help="A policy, or a plug-in as file.py:Class. May be repeated.  [default: master; face down, sampler]",
)
@click.option(
    "--reshuffle-strategy",
    "strategies",
    multiple=True,
    metavar="NAME[:KEY=VALUE,...]",
    help="When to reshuffle. May be repeated.  [default: when-stuck]",
)
@rules_option
@click.option(
    "--out",
    type=PATH,
    metavar="RUN",
    help="The run's folder.  [default: under results/runs, named after the seed and the rules]",
)
@click.option(
    "--workers",
    type=_Count(),
    help=f"Worker processes, up to {MAX_WORKERS}.  [default: as many as cores and memory allow]",
)
@click.option("--scheduler", metavar="tcp://HOST:PORT", help="Play on this Dask cluster.")
@format_option("json")
@click.option(
    "-v", "--verbose", count=True, help="Log every batch to standard error; -vv adds debug records."
)
@click.option("--log-file", type=PATH, metavar="FILE", help="Append the log to this file.")
def command(rules: StatedRules, form: str, verbose: int, log_file: Path | None, **options: Any) -> None:
    """Play deals into a run: a folder of Parquet files with a row for each group and deal.

    Every policy is paired with every strategy, and all pairs play the same deals. Only what the run lacks
    is played, so the same command resumes after an interruption, and a larger --deals extends the run.
    `crescent policies` lists the policies and strategies.

    \b
    Examples:
      crescent simulate --deals 100000
      crescent simulate --deals 1000 --policy tips --policy beam:width=1/4
      crescent simulate --deals 1000 --reshuffle-strategy lookahead
      crescent simulate --deals 1e6 --precision 1 --policy beam:width=1/2/4
    """
    with _head_start(options["policies"], options["strategies"], options["scheduler"]):
        _simulate(rules, form, verbose, log_file, options)


def _head_start(
    policies: Sequence[str], strategies: Sequence[str], scheduler: str | None
) -> AbstractContextManager[None]:
    """A plug-in is checked in a worker even if nothing is left to play."""
    built_in = [POLICY.builtin_named(text) for text in policies]
    if scheduler or all([*built_in, *map(STRATEGY.builtin_named, strategies)]):
        return nullcontext()
    return head_start(with_engine=any(built_in) or not policies)


def _simulate(
    rules: StatedRules, form: str, verbose: int, log_file: Path | None, options: dict[str, Any]
) -> None:
    from crescent_cli.runs import logs
    from crescent_cli.runs.settings import make_settings
    from crescent_cli.runs.signals import Interrupted

    settings = make_settings(rules=Rules(**rules), **options)
    check_outside(settings.folder, "--log-file", log_file)

    from crescent_cli.cli.closing_summary import as_json, as_text
    from crescent_cli.runs.simulation import simulate

    try:
        with logs.logging_to(verbose, log_file):
            summary = simulate(settings)
    except Interrupted as interruption:
        click.echo(interruption, err=True)
        raise click.Abort from None
    click.echo(as_json(summary) if form == "json" else as_text(summary))
    summary.raise_if_skipped()
