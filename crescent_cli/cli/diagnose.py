"""`crescent diagnose`."""

from pathlib import Path
from typing import Any

import click

from crescent_cli.cli.options import PATH, group_option, output_options, trust_option
from crescent_cli.cli.output import results, runs_to_read, warn, width_of
from crescent_cli.diagnosis import GAMES, NODES
from crescent_cli.runs import MAX_WORKERS
from crescent_cli.solver.limits import MAX_NODES

_COUNT: dict[str, Any] = {"type": click.IntRange(1, MAX_NODES), "metavar": "N"}


@click.command("diagnose")
@click.argument("path", metavar="[RUN]", required=False, type=PATH)
@group_option("names", "Only the groups that this names.")
@click.option("--games", default=GAMES, help=f"Deals to replay in each group.  [default: {GAMES}]", **_COUNT)
@click.option("--nodes", default=NODES, help=f"Search for each position.  [default: {NODES}]", **_COUNT)
@click.option(
    "--workers", type=click.IntRange(1, MAX_WORKERS), metavar="N", help="Processes.  [default: all]"
)
@trust_option
@output_options("json", "csv", "html")
def command(path: Path | None, form: str, out: Path | None, **options: Any) -> None:
    """Show where the players of a run go wrong.

    For each group it says how the reshuffles are used, which habits cost most, and which moves lost. With no
    RUN, it reads the one that `simulate` last worked on. It changes nothing in the run.

    \b
    Examples:
      crescent diagnose my-run
      crescent diagnose my-run --group tips --group expert --format html --out why.html
    """
    from crescent_cli.diagnosis.api import written
    from crescent_cli.diagnosis.running import examine_run

    (run,) = runs_to_read([path] if path else [], out=out)
    with results(out) as stream:
        examined = examine_run(run, **options)
        stream.write(written(examined, form, width=width_of(stream)))
    if form != "text" or out:  # only text on standard output has shown them already
        warn(*examined.warnings)
