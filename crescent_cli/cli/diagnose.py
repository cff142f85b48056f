"""`crescent diagnose`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from crescent_cli.cli import options
from crescent_cli.cli.options import COUNT, PATH
from crescent_cli.cli.output import results, runs_to_read, saying_how_to_go_on, warn, width_of
from crescent_cli.cli.plotting import Plots, plots_options, table_option
from crescent_cli.diagnosis import GAMES, NODES


@click.command("diagnose")
@click.argument("path", metavar="[RUN]", required=False, type=PATH)
@options.group_option("names", "Only the groups that this names.")
@click.option("--baseline", metavar="GROUP", help="Hold the others against this one.  [default: the best]")
@click.option("--games", type=COUNT, default=GAMES, show_default=True, help="The most games for each group.")
@click.option(
    "--nodes",
    type=COUNT,
    default=NODES,
    show_default=True,
    help="Search for each position, to prove losing moves. 0 leaves those out.",
)
@options.workers_option
@options.trust_option
@options.output_options("json", "csv", "markdown", "html")
@table_option("games", "decisions")
@plots_options
@options.verbose_option
def command(
    path: Path | None, form: str, table: str, plots: Plots, out: Path | None, verbose: int, **given: Any
) -> None:
    """Measure why one player wins less than another.

    A baseline takes over after each of a group's decisions, which splits the gap in wins among its habits.
    The baseline itself, or a group alone, is held against the default policy. With no RUN, it reads the one
    that `simulate` last worked on. It changes nothing in the run. If it is interrupted, the same
    command goes on.

    \b
    Examples:
      crescent diagnose my-run
      crescent diagnose my-run --group tips --baseline playbook --out why.html
      crescent diagnose my-run --format csv --table decisions
    """
    from crescent_cli.diagnosis.formats import write
    from crescent_cli.diagnosis.request import make_request
    from crescent_cli.diagnosis.running import examining
    from crescent_cli.runs import logs

    request = make_request(keeps_decisions=table == "decisions", **given)
    (run,) = runs_to_read([path] if path else [], out=out, plots=plots.folder)
    plots.check()
    # The journals outlive `results`, which writes the file as it ends.
    with saying_how_to_go_on(), ExitStack() as journals, results(out) as stream:
        with logs.logging_to(verbose, None):
            examined = journals.enter_context(examining(run, request))
        if plots.folder:
            from crescent_cli.diagnosis.charts import charts_of

            plots.save(partial(charts_of, examined))
        write(examined, form, stream, table=table, width=width_of(stream))
    if form != "text" or out:  # only text on standard output has shown them already
        warn(*examined.warnings)
