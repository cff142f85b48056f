"""Chooses and draws the charts that suit a report."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.policies.parameters import Spelling
from crescent_cli.reports.analysis.divisions import Shown, shown_pairs
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.analysis.sweeps import sweeps
from crescent_cli.reports.charts import plots
from crescent_cli.reports.charts.style import add_caption, save, styled
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import RoleName, in_order, played_by
from crescent_cli.runs.sequential import LEVEL

GRID_COLUMNS = 4
"""A wider grid goes on in another chart."""


class Chart(NamedTuple):
    name: str
    """Safe as a file name and as an id in a page."""
    figure: Figure
    caption: str


def gallery(report: Report, width: float) -> Iterator[Chart]:
    """Every chart for which the report has data, `width` inches wide."""
    if report.ranked:
        for draw in (_win_rates, _differences, _grid, _sweeps, _cards_left):
            yield from draw(report, width)


def check_folder(folder: Path) -> None:
    """Makes sure, before any work, that charts can be saved in `folder`, which need not exist yet."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"cannot save charts in {folder}: {error.strerror}. Choose another --plots"
        ) from error


@styled()
def save_charts(drawn: Sequence[Chart], folder: Path, suffix: str) -> None:
    """Writes each chart, with its caption, to a file named after it."""
    for chart in drawn:
        path = folder / f"{chart.name}.{suffix}"
        add_caption(chart.figure, chart.caption)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            save(chart.figure, path)
        except OSError as error:
            raise CrescentError(f"cannot write {path}: {error.strerror}") from error


def _win_rates(report: Report, width: float) -> Iterator[Chart]:
    caption = "The line through each dot is its interval."
    if report.groups["unknown"].any():
        caption += " The dot counts unknown deals as lost, and the line's far end as won."
    yield Chart("win-rates", plots.win_rates(report.groups, width=width), caption)


def _differences(report: Report, width: float) -> Iterator[Chart]:
    if report.shown.pairs.empty:
        return
    shown = shown_pairs(report.shown)
    pairs = shown.pairs
    caption = _colour_key(shown)
    if pairs["undecided"].any():
        caption += (
            " Deals that the solver left unknown could go either way, so they only lengthen the line. Where "
            "they could wipe out the lead, the gap is unknown and has no dot."
        )
    yield Chart("differences", plots.differences(pairs, f"Paired wins: {shown.title}", width), caption)
    cards = pairs.assign(
        difference=pairs["cards_difference"],
        ci_low=pairs["cards_ci_low"],
        ci_high=pairs["cards_ci_high"],
        clear=pairs["cards_p_adjusted"] < LEVEL,
    ).dropna(subset=["ci_low"])
    if not cards.empty:
        figure = plots.differences(cards, f"Paired cards left: {shown.title}", width, cards=True)
        key = _colour_key(
            shown._replace(pairs=cards, corrected_for=report.shown.pairs["cards_p_value"].count())
        )
        yield Chart("cards-differences", figure, f"{key} Fewer cards are better.")


def _colour_key(shown: Shown) -> str:
    key = "Blue is clearly better, orange is clearly worse, and grey means that the data can't tell."
    if shown.corrected_for > 1:
        key += f" The colours allow for all {shown.corrected_for:,} pairs, by Holm's correction."
    if shown.withheld:
        key += " A line is for its own pair alone, and is less strict, so one that misses zero can be grey."
    return f"{shown.note} {key}".strip()


def _grid(report: Report, width: float) -> Iterator[Chart]:
    groups = [group for group in report.ranked if report.labels[group.id].strategy]
    if not groups:
        return
    names = {group: report.labels[group.id] for group in groups}
    policies = {group: label._replace(strategy="").text for group, label in names.items()}
    strategies = {group: label.strategy for group, label in names.items()}
    rates = pd.DataFrame(np.nan, _axis(policies, "policy"), _axis(strategies, "strategy"))
    bold = rates.notna()
    own_rates = report.groups.set_index("id")["win_rate"]
    for group in groups:
        cell = policies[group], strategies[group]
        rates.loc[cell] = own_rates[group.id]
        bold.loc[cell] = not bold.loc[policies[group]].any()
    if len(rates.columns) > len(rates):
        rates, bold = rates.T, bold.T
    caption = "Darker cells win more, and each policy's first in rank is bold. A dash was not played."
    for first in range(0, len(rates.columns), GRID_COLUMNS):
        band = rates.columns[first : first + GRID_COLUMNS]
        figure = plots.grid(rates[band], bold[band], own_rates.max() or 1.0, width)
        yield Chart(f"grid-{first // GRID_COLUMNS + 1}" if first else "grid", figure, caption)


def _axis(names: dict[Group, str], role: RoleName) -> list[str]:
    """The distinct names of ranked groups: the best family first, and a family by its parameters' values."""
    spellings = {group: Spelling.parse(played_by(group, role)[0]) for group in names}
    families = [spelling.name for spelling in spellings.values()]

    def place(group: Group) -> tuple[int, list[tuple[float, str]], int]:
        name, parameters = spellings[group]
        return families.index(name), [*map(in_order, parameters.values())], group.rules.reshuffles

    return list(dict.fromkeys(names[group] for group in sorted(names, key=place)))


def _sweeps(report: Report, width: float) -> Iterator[Chart]:
    taken: set[str] = set()
    groups = report.groups.set_index("id")
    for parameter, lines, left_out in sweeps(report):
        name = "-".join(["sweep", *re.findall(r"[a-z0-9]+", parameter.lower())])[:80]
        while name in taken:
            name += "-more"
        taken.add(name)
        caption = "Deals won, with 95% intervals. The groups on a line differ in nothing else."
        caption += " Each panel has its own scale." * (len(lines) > 1)
        caption += f" These are the best {len(lines)} of {len(lines) + left_out} lines." * bool(left_out)
        points = [
            groups.loc[[group.id for group in values]].assign(label=label, value=list(values.values()))
            for label, values in lines
        ]
        yield Chart(name, plots.sweep(points, parameter, width), caption)


def _cards_left(report: Report, width: float) -> Iterator[Chart]:
    counts = pd.DataFrame(map(report.evidence.totals.cards_left, report.ranked), report.groups["label"])
    counts = counts[counts.drop(columns=0).any(axis=1)]
    if not counts.empty:
        yield Chart(
            "cards-left", plots.cards_left(counts, width), "Each histogram is scaled to its own peak."
        )
