"""`crescent deals`"""

import sys
from pathlib import Path

import click

from crescent_cli.cli.options import PATH, group_option, one_of, output_options
from crescent_cli.cli.output import results, runs_to_read, warn
from crescent_cli.errors import InputError
from crescent_cli.game.outcomes import ENDS


@click.command("deals")
@click.argument("path", metavar="[RUN]", required=False, type=PATH)
@group_option("won_by", "Deals that this group won. Repeat for all of several.", "--won-by")
@group_option("lost_by", "Deals that this group lost. Repeat for all of several.", "--lost-by")
@click.option(
    "--end",
    "ends",
    multiple=True,
    type=one_of(*ENDS),
    help="Deals that ended this way for some group. Repeat for any of several.",
)
@group_option("among", "Apply --end to this group alone.")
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
    from crescent_cli.reports.deal_lists import Filter, write_deals
    from crescent_cli.runs.labels import Labels
    from crescent_cli.runs.lookup import resolve_group
    from crescent_cli.runs.storage.reading import open_run

    run = open_run(*runs_to_read([path] if path else [], out=out))
    labels = Labels(run.groups, run.defaults)
    winners, losers, chosen = (
        [resolve_group(labels, name) for name in at] for at in (won_by, lost_by, among)
    )
    if both := [group for group in winners if group in losers]:
        raise InputError(f"--won-by and --lost-by both name {both[0]}, so no deal can match. Drop one")
    wanted = Filter(winners, losers, chosen or run.groups, ends or ENDS)
    warn(*run.warnings)
    with results(out) as stream:
        written = write_deals(stream, form, run, wanted, limit and min(limit, sys.maxsize))
    if not written:
        click.echo(f"No deal in {run.path} matches.", err=True)
