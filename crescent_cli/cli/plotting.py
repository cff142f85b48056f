"""`--plots` and `--table`, which `report` and `diagnose` share."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import click

from crescent_cli.cli.options import PATH, Command, one_of
from crescent_cli.cli.output import warn
from crescent_cli.errors import InputError
from crescent_cli.text import counted


class Plots(NamedTuple):
    """Where to save charts, if anywhere. matplotlib is imported only then."""

    folder: Path | None
    suffix: str

    def check(self) -> None:
        if self.folder:
            from crescent_cli.reports.charts.captioned import check_folder

            check_folder(self.folder)

    def save(self, draw: Callable[[float], Iterable[Any]]) -> None:
        from crescent_cli.reports.charts.captioned import captioned, save_charts
        from crescent_cli.reports.charts.fonts import add_fonts

        assert self.folder
        charts = captioned(draw)
        if self.suffix != "svg":
            warn(*add_fonts(charts.values()))
        save_charts(charts, self.folder, self.suffix)
        click.echo(f"Saved {counted(len(charts), 'chart')} in {self.folder}.", err=True)


def plots_options(command: Command) -> Command:
    """Adds `--plots` and `--plot-format`, and passes them as one value, `plots`."""

    @click.option("--plots", type=PATH, metavar="DIR", help="Also save the charts here.")
    @click.option("--plot-format", type=one_of("png", "svg"), help="How --plots are saved.  [default: png]")
    @functools.wraps(command)
    def with_plots(plots: Path | None, plot_format: str | None, **options: Any) -> Any:
        if plot_format and not plots:
            raise InputError("--plot-format needs a folder for the charts: add --plots DIR")
        return command(plots=Plots(plots, plot_format or "png"), **options)

    return with_plots


def table_option(default: str, other: str) -> Callable[[Command], Command]:
    """Adds `--table`. It goes under `output_options`, which settles the format."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--table", type=one_of(default, other), help=f"The table for --format csv.  [default: {default}]"
        )
        @functools.wraps(command)
        def with_table(table: str | None, form: str, **options: Any) -> Any:
            if table and form != "csv":
                raise InputError("--table picks the table of a CSV: add --format csv")
            return command(table=table or default, form=form, **options)

        return with_table

    return decorate
