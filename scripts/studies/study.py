"""A study's options, its runs, and the page that it leaves."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
import pandas as pd
from matplotlib.figure import Figure

import crescent_cli
from crescent_cli.reports.charts import style as chart_style


@dataclass(frozen=True)
class Study:
    name: str
    seed: int
    workers: int | None
    out: Path

    def run(self, part: str = "") -> Path:
        """A folder for raw rows. It is kept, so an interrupted study goes on where it stopped.

        A report reads a whole run, so a `part` that is reported on names every option that shapes it.
        """
        return self.out / "runs" / "-".join(filter(None, ["study", self.name, part, f"seed{self.seed}"]))

    def simulate(self, deals: int, part: str = "", **options: Any) -> pd.DataFrame:
        return crescent_cli.simulate(
            deals, seed=self.seed, workers=self.workers, out=self.run(part), **options
        )

    def publish(self, title: str, answer: str, chart: Figure, *blocks: str) -> None:
        """Writes the page and its chart."""
        self.out.mkdir(parents=True, exist_ok=True)
        picture = self.out / f"{self.name}.png"
        page = self.out / f"{self.name}.md"
        chart_style.save(chart, picture)
        command = shlex.join(["python", "-m", f"scripts.studies.{self.name}", *sys.argv[1:]])
        footer = f"Made by crescent {crescent_cli.__version__} with:\n\n```sh\n{command}\n```"
        figure = f"![{chart.get_suptitle()}]({picture.name})"
        page.write_text("\n\n".join([f"# {title}", answer, figure, *blocks, footer]) + "\n", encoding="utf-8")
        click.echo(f"{answer}\n\nWrote {page}")


def study_command(name: str, help: str | None) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a command of `function(study, **its own options)`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @click.command(help=help)
        @click.option("--seed", default=0, show_default=True)
        @click.option("--workers", type=int, help="Worker processes.  [default: one for each core]")
        @click.option("--out", type=Path, default="results", show_default=True, help="The page's folder.")
        @wraps(function)
        def command(seed: int, workers: int | None, out: Path, **options: Any) -> None:
            try:
                function(Study(name, seed, workers, out), **options)
            except crescent_cli.InputError as error:
                raise click.UsageError(str(error)) from error
            except crescent_cli.CrescentError as error:
                raise click.ClickException(str(error)) from error

        return command

    return decorate
