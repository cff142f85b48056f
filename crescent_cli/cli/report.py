"""`crescent report`"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crescent_cli.cli.options import format_option, out_option
from crescent_cli.cli.output import results
from crescent_cli.errors import InputError
from crescent_cli.text import counted

if TYPE_CHECKING:
    from crescent_cli.reports.analysis.summary import Report
    from crescent_cli.runs.labels import RoleName


@click.command("report")
@click.argument("paths", metavar="[RUN]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--baseline", metavar="GROUP", help="Compare every other group with this one only.")
@click.option(
    "--within",
    type=click.Choice(["policy", "strategy"], case_sensitive=False),
    help="Compare only groups with the same policy, or the same strategy. "
    "--baseline then names a strategy, or a policy.",
)
@format_option("json", "csv", "markdown", "html")
@click.option(
    "--table",
    type=click.Choice(["groups", "comparisons"], case_sensitive=False),
    help="The table that --format csv prints.  [default: groups]",
)
@click.option("--plots", type=click.Path(path_type=Path), metavar="DIR", help="Also save the charts here.")
@click.option(
    "--plot-format",
    type=click.Choice(["png", "svg"], case_sensitive=False),
    help="The kind of file that --plots saves.  [default: png]",
)
@out_option
def command(
    paths: tuple[Path, ...],
    baseline: str | None,
    within: "RoleName | None",
    form: str,
    table: str | None,
    plots: Path | None,
    plot_format: str | None,
    out: Path | None,
) -> None:
    """Summarise runs, and compare groups on their shared deals.

    With no RUN, it reads the one that `simulate` last worked on under results/runs. A GROUP is an id that
    this command prints, or a policy's name.

    \b
    Examples:
      crescent report
      crescent report --baseline tips --format markdown
      crescent report --within policy --baseline when-stuck
      crescent report results/runs/* --format html --out report.html
    """
    if table and form != "csv":
        raise InputError("--table picks the table of a CSV: add --format csv")
    if plot_format and not plots:
        raise InputError("--plot-format needs a folder for the charts: add --plots DIR")
    # The matrices are small, and more threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from crescent_cli.reports.analysis.summary import summarise
    from crescent_cli.runs.storage.reading import latest_run

    paths = paths or (latest_run(),)
    check_outside(paths, "--out", out)
    check_outside(paths, "--plots", plots)
    if plots:
        from crescent_cli.reports.charts.gallery import check_folder

        check_folder(plots)
    with results(out) as stream:
        report = summarise(paths, baseline, within, progress=True)
        if plots:
            _save_charts(report, plots, plot_format or "png")
        width = shutil.get_terminal_size().columns if stream.isatty() else None
        stream.write(_render(report, form, table, width))
    if form != "text" or out:
        for warning in report.warnings:
            click.echo(f"Warning: {warning}", err=True)


def check_outside(runs: Iterable[Path], option: str, target: Path | None) -> None:
    """Refuses a target inside a run: pandas cannot read a folder that holds anything but parts."""
    from crescent_cli.runs.storage.files import MANIFEST

    if target is None or str(target) == "-":
        return
    for run in runs:
        if target.resolve().is_relative_to(run.resolve()) and (run / MANIFEST).exists():
            raise InputError(
                f"{option} {target} is inside the run {run}, which pandas could then no longer read. "
                "Choose a place outside it"
            )


def _save_charts(report: "Report", folder: Path, suffix: str) -> None:
    from crescent_cli.reports.charts.gallery import gallery, save_charts
    from crescent_cli.reports.charts.style import WIDE

    charts = list(gallery(report, WIDE))
    save_charts(charts, folder, suffix)
    click.echo(f"Saved {counted(len(charts), 'chart')} in {folder}.", err=True)


def _render(report: "Report", form: str, table: str | None, width: int | None) -> str:
    from crescent_cli.reports.formats import exports, text

    match form:
        case "html":
            # Only the page needs matplotlib, which is slow to import.
            from crescent_cli.reports.formats.page import html_report

            return html_report(report)
        case "json":
            return exports.json_report(report)
        case "csv":
            return exports.csv_table(report.comparisons if table == "comparisons" else report.groups)
        case "markdown":
            return text.markdown_report(report)
        case _:
            return text.text_report(report, width)
