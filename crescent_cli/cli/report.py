"""`crescent report`"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crescent_cli.cli.options import output_options
from crescent_cli.cli.output import check_outside, results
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
@output_options("json", "csv", "markdown", "html")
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
    from crescent_cli.reports.analysis.summary import summarise
    from crescent_cli.runs.storage.files import MANIFEST
    from crescent_cli.runs.storage.reading import latest_run

    paths = paths or (latest_run(),)
    for run in (path for path in paths if (path / MANIFEST).exists()):
        check_outside(run, "--out", out)
        check_outside(run, "--plots", plots)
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


def _save_charts(report: "Report", folder: Path, suffix: str) -> None:
    from crescent_cli.reports.charts.gallery import gallery, save_charts
    from crescent_cli.reports.charts.style import WIDE

    charts = list(gallery(report, WIDE))
    save_charts(charts, folder, suffix)
    click.echo(f"Saved {counted(len(charts), 'chart')} in {folder}.", err=True)


def _render(report: "Report", form: str, table: str | None, width: int | None) -> str:
    from crescent_cli.reports.formats import documents

    match form:
        case "html":
            return documents.html_report(report)
        case "json":
            return documents.json_report(report)
        case "csv":
            return documents.csv_table(report.comparisons if table == "comparisons" else report.groups)
        case "markdown":
            return documents.markdown_report(report)
        case _:
            return documents.text_report(report, width)
