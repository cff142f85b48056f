"""`crescent deals`"""

import sys
from pathlib import Path

import click

from crescent_cli.cli.options import output_options
from crescent_cli.cli.output import check_outside, results
from crescent_cli.errors import InputError
from crescent_cli.game.outcomes import ENDS


@click.command("deals")
@click.argument("path", metavar="[RUN]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--won-by", multiple=True, metavar="GROUP", help="Deals that this group won. Repeat for all of several."
)
@click.option(
    "--lost-by", multiple=True, metavar="GROUP", help="Deals that this group lost. Repeat for all of several."
)
@click.option(
    "--end",
    "ends",
    multiple=True,
    type=click.Choice(ENDS, case_sensitive=False),
    help="Deals that ended this way for some group. Repeat for any of several.",
)
@click.option("--group", "among", multiple=True, metavar="GROUP", help="Apply --end to this group alone.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Stop after this many deals.")
@output_options("json", "csv")
def command(
    path: Path | None,
    won_by: tuple[str, ...],
    lost_by: tuple[str, ...],
    ends: tuple[str, ...],
    among: tuple[str, ...],
    limit: int | None,
    form: str,
    out: Path | None,
) -> None:
    """List a run's deals by who won or lost them.

    Prints one GAME a line. JSON and CSV add the piles and the groups that won, weakest first. With no RUN,
    it reads the one that `simulate` last worked on. A GROUP is an id from `report`, or a policy's name.

    \b
    Examples:
      crescent deals --won-by beam --lost-by tips --limit 10
      crescent deals --end won --format csv --out winnable.csv
    """
    from crescent_cli.reports.deals import Filter, write_deals
    from crescent_cli.runs.labels import Labels, resolve_group
    from crescent_cli.runs.storage.reading import latest_run, open_run

    run = open_run(path or latest_run())
    check_outside(run.path, "--out", out)
    labels = Labels(run.groups, run.defaults)
    winners, losers, chosen = (
        [resolve_group(run.groups, name, labels) for name in names] for names in (won_by, lost_by, among)
    )
    if both := [group for group in winners if group in losers]:
        raise InputError(f"--won-by and --lost-by both name {both[0]}, so no deal can match. Drop one")
    wanted = Filter(winners, losers, chosen or run.groups, ends or ENDS)
    for warning in run.warnings:
        click.echo(f"Warning: {warning}", err=True)
    with results(out) as stream:
        written = write_deals(stream, form, run, wanted, limit and min(limit, sys.maxsize))
    if not written:
        click.echo(f"No deal in {run.path} matches.", err=True)
