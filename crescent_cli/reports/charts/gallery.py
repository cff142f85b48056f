"""Chooses and draws the charts that suit a report."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.reports.analysis.standings import rows, shown_pairs
from crescent_cli.reports.analysis.statistics import LEVEL
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.analysis.sweeps import sweeps
from crescent_cli.reports.charts import plots
from crescent_cli.reports.charts.style import COLOURS, save

MAX_LINES = len(COLOURS)
_COLOUR_KEY = "Blue is clearly better, orange is clearly worse, and grey means that the data can't tell."


class Chart(NamedTuple):
    name: str
    """Safe as a file name and as an id in a page."""
    figure: Figure
    caption: str


def gallery(report: Report) -> list[Chart]:
    """Every chart for which the report has data."""
    if report.groups.empty:
        return []
    wins = Chart(
        "win-rates", plots.win_rates(report.groups), "The line through each dot is Wilson's interval."
    )
    return [wins, *_differences(report), *_grid(report), *_sweeps(report), *_cards_left(report)]


def check_folder(folder: Path) -> None:
    """Makes sure, before any work, that charts can be saved in `folder`, which need not exist yet."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"cannot save charts in {folder}: {error.strerror}. Choose another --plots"
        ) from error


def save_charts(drawn: Sequence[Chart], folder: Path, suffix: str) -> None:
    """Writes each chart to a file named after it."""
    for chart in drawn:
        path = folder / f"{chart.name}.{suffix}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            save(chart.figure, path)
        except OSError as error:
            raise CrescentError(f"cannot write {path}: {error.strerror}") from error


def _differences(report: Report) -> Iterator[Chart]:
    if report.comparisons.empty:
        return
    title, pairs = shown_pairs(report)
    yield Chart("differences", plots.differences(pairs, f"Paired wins: {title}"), _COLOUR_KEY)
    cards = pairs.assign(
        difference=pairs["cards_difference"],
        ci_low=pairs["cards_ci_low"],
        ci_high=pairs["cards_ci_high"],
        clear=pairs["cards_p_adjusted"] < LEVEL,
    ).dropna(subset=["ci_low"])
    if not cards.empty:
        figure = plots.differences(cards, f"Paired cards left: {title}", cards=True)
        yield Chart("cards-differences", figure, f"Fewer cards are better. {_COLOUR_KEY}")


def _grid(report: Report) -> Iterator[Chart]:
    cells = [
        (label._replace(strategy="").text, label.strategy, group.win_rate)
        for group in rows(report.groups)
        if (label := report.labels[group.id]).strategy
    ]
    if cells:
        frame = pd.DataFrame(cells, columns=["policy", "strategy", "win_rate"])
        rates = frame.pivot_table("win_rate", "policy", "strategy", sort=False)
        yield Chart("grid", plots.grid(rates), "Darker cells win more. A dash is a pair that was not played.")


def _sweeps(report: Report) -> Iterator[Chart]:
    taken: set[str] = set()
    for parameter, points in sweeps(report):
        name = "-".join(["sweep", *re.findall(r"[a-z0-9]+", parameter.lower())])[:80]
        while name in taken:
            name += "-more"
        taken.add(name)
        lines = points["label"].unique()
        caption = "The groups on one line differ in nothing else."
        if len(lines) > MAX_LINES:
            caption += f" These are the best {MAX_LINES} of {len(lines)} lines."
        yield Chart(name, plots.sweep(points[points["label"].isin(lines[:MAX_LINES])], parameter), caption)


def _cards_left(report: Report) -> Iterator[Chart]:
    counts = report.cards_left.set_axis(report.groups["label"].tolist())
    counts = counts[counts.drop(columns=0).any(axis=1)]
    if not counts.empty:
        yield Chart("cards-left", plots.cards_left(counts), "Each histogram is scaled to its own peak.")
