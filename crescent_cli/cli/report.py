"""`crescent report`"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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
@click.option("--group", "keep", multiple=True, metavar="GROUP", help="Only the groups that this names.")
@click.option("--label", "labels", multiple=True, metavar="GROUP=NAME", help="Call one group by this name.")
@click.option("--full", is_flag=True, help="Add the other tables.")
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
    keep: tuple[str, ...],
    labels: tuple[str, ...],
    full: bool,
    form: str,
    table: str | None,
    plots: Path | None,
    plot_format: str | None,
    out: Path | None,
) -> None:
    """Summarise runs, and compare groups on their shared deals.

    With no RUN, it reads the one that `simulate` last worked on under results/runs. A GROUP is the name of a
    policy or a strategy, a row's name, or an id that --full prints. --group and --label may be repeated.

    \b
    Examples:
      crescent report
      crescent report --baseline tips --format markdown
      crescent report --within policy --baseline when-stuck
      crescent report --group beam --label beam:width=4=Narrow --full
      crescent report results/runs/* --format html --out report.html
    """
    if table and form != "csv":
        raise InputError("--table picks the table of a CSV: add --format csv")
    if plot_format and not plots:
        raise InputError("--plot-format needs a folder for the charts: add --plots DIR")
    from crescent_cli.reports.analysis.summary import summarise
    from crescent_cli.reports.formats.verdict import cautions
    from crescent_cli.runs.labels import split_label

    names, runs = [split_label(text) for text in labels], runs_to_read(paths, out=out, plots=plots)
    if plots:
        from crescent_cli.reports.charts.gallery import captioned, check_folder, save_charts

        check_folder(plots)
    with writing_page(form, out) as write:
        report = summarise(runs, baseline, within, keep=keep, names=names, progress=True)
        if plots:
            save_charts(charts := captioned(report), plots, plot_format or "png")
            click.echo(f"Saved {counted(len(charts), 'chart')} in {plots}.", err=True)
        write(lambda width: _render(report, form, table, width, full), [*report.warnings, *cautions(report)])


def runs_to_read(paths: Iterable[Path], **targets: Path | None) -> list[Path]:
    """These, or else the latest. No option's target may be inside one."""
    from crescent_cli.runs.storage.files import MANIFEST
    from crescent_cli.runs.storage.reading import latest_run

    runs = list(paths) or [latest_run()]
    for run in (path for path in runs if (path / MANIFEST).exists()):
        for option, target in targets.items():
            check_outside(run, f"--{option}", target)
    return runs


@contextmanager
def writing_page(form: str, out: Path | None) -> Iterator[Callable[..., None]]:
    """Gives `write(render, warnings)`. `render` takes a terminal's width, and puts the warnings in a text."""

    def write(render: Callable[[int | None], str], warnings: list[str]) -> None:
        stream.write(render(shutil.get_terminal_size().columns if stream.isatty() else None))
        for warning in warnings if form != "text" or out else ():
            click.echo(f"Warning: {warning}", err=True)

    with results(out) as stream:
        yield write


def _render(report: "Report", form: str, table: str | None, width: int | None, full: bool) -> str:
    from crescent_cli.reports.formats import documents

    match form:
        case "html":
            return documents.html_report(report, full)
        case "json":
            return documents.json_report(report)
        case "csv":
            return documents.csv_table(report.comparisons if table == "comparisons" else report.groups)
        case "markdown":
            return documents.markdown_report(report, full)
        case _:
            return documents.text_report(report, width, full)
