"""`crescent report`"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from crescent_cli.cli.options import PATH, group_option, one_of, output_options
from crescent_cli.cli.output import results, runs_to_read, warn, width_of
from crescent_cli.cli.plotting import Plots, plots_options, table_option


@click.command("report")
@click.argument("paths", metavar="[RUN]...", nargs=-1, type=PATH)
@click.option("--baseline", metavar="GROUP", help="Compare every other group with this one only.")
@click.option(
    "--within",
    type=one_of("policy", "strategy"),
    help="Compare only groups with the same policy, or the same strategy. "
    "--baseline then names a strategy, or a policy.",
)
@group_option("keep", "Only the groups that this names.")
@click.option("--label", "labels", multiple=True, metavar="GROUP=NAME", help="Call one group by this name.")
@click.option("--full", is_flag=True, help="Add the other tables.")
@output_options("json", "csv", "markdown", "html")
@table_option("groups", "comparisons")
@plots_options
def command(
    paths: tuple[Path, ...],
    labels: tuple[str, ...],
    full: bool,
    form: str,
    table: str,
    plots: Plots,
    out: Path | None,
    **scope: Any,
) -> None:
    """Summarise runs, and compare groups on their shared deals.

    With no RUN, it reads the one that `simulate` last worked on. A GROUP is the name of a policy or a
    strategy, a row's name, or an id that --full prints. --group and --label may be repeated.

    \b
    Examples:
      crescent report
      crescent report --baseline tips --format markdown
      crescent report --within policy --baseline when-stuck
      crescent report --group beam --label beam:width=4=Narrow --full
      crescent report results/runs/* --format html --out report.html
    """
    from crescent_cli.reports.analysis.summary import summarise
    from crescent_cli.reports.formats.documents import written
    from crescent_cli.reports.verdict.paragraphs import on_chosen_games
    from crescent_cli.reports.verdict.rules import cautions
    from crescent_cli.runs.lookup import split_label

    names = [split_label(text) for text in labels]
    runs = runs_to_read(paths, out=out, plots=plots.folder)
    plots.check()
    with results(out) as stream:
        report = summarise(runs, names=names, progress=True, **scope)
        if plots.folder:
            from crescent_cli.reports.charts.gallery import gallery

            plots.save(partial(gallery, report))
        stream.write(written(report, form, full=full, width=width_of(stream), table=table))
    if form != "text" or out:  # only text on standard output has shown them already
        warn(*report.warnings, *cautions(report), *on_chosen_games(report))
