"""Chooses and draws the charts that suit a report."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from crescent_cli.policies.parameters import Spelling, in_order
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.analysis.sweeps import Curve, sweeps
from crescent_cli.reports.charts import plots
from crescent_cli.reports.charts.captioned import Chart
from crescent_cli.reports.verdict.trends import trend
from crescent_cli.runs.groups import Group, RoleName, played_by

GRID_COLUMNS = 5
"""A wider grid is split evenly among several charts."""
MAX_PANELS = 8


def gallery(report: Report, width: float) -> Iterator[Chart]:
    """Every chart for which the report has data, `width` inches wide."""
    if report.ranked:
        for draw in (_win_rates, _differences, _grid, _sweeps, _cards_left):
            yield from draw(report, width)


def _win_rates(report: Report, width: float) -> Iterator[Chart]:
    caption = "The line through each dot is its interval."
    if report.groups["unknown"].any():
        caption += " The dot counts unknown deals as lost, and the line's far end as won."
    yield Chart("win-rates", plots.win_rates(report.groups, width=width), caption)


def _differences(report: Report, width: float) -> Iterator[Chart]:
    shown = report.shown
    labels = report.labels
    wins: list[plots.Panel] = []
    cards: list[plots.Panel] = []
    for division in shown.compared:
        # Too many panels would be harder to read than one axis.
        if not wins or len(shown.compared) <= MAX_PANELS:
            title = f"Against {labels[division.centre.id].text}" if len(shown.compared) <= MAX_PANELS else ""
            wins.append(plots.Panel(title, []))
            cards.append(plots.Panel(title, []))
        for group, pair in division.gaps.items():
            name = (wins[-1].title and labels.apart(group, division.groups).text) or labels[group.id].text
            wins[-1].marks.append(plots.Mark(name, pair.difference, *pair.interval, pair.clear))
            if (own := pair.cards) and not np.isnan(own.ci_low):
                cards[-1].marks.append(plots.Mark(name, own.difference, own.ci_low, own.ci_high, own.clear))
    if wins:
        caption = _colour_key(wins)
        if any(pair.unknown for pair in shown.pairs):
            caption += " A gap that unknown deals could wipe out has no dot."
        figure = plots.differences(wins, f"Wins: each group minus {shown.centre}", width)
        yield Chart("differences", figure, caption)
    if cards := [panel for panel in cards if panel.marks]:
        figure = plots.differences(cards, f"Cards left: each minus {shown.centre}", width, cards=True)
        yield Chart("cards-differences", figure, f"{_colour_key(cards)} Fewer cards are better.")


def _colour_key(panels: list[plots.Panel]) -> str:
    key = "Blue is clearly better, orange is clearly worse, and grey means that the data can't tell."
    if any(not mark.clear and mark.low * mark.high > 0 for panel in panels for mark in panel.marks):
        key += " The colours allow for all the pairs, so a line that misses zero can be grey."
    if len(panels) > 1:
        key += " Each panel has its own scale."
    return key


def _grid(report: Report, width: float) -> Iterator[Chart]:
    groups = [group for group in report.ranked if report.labels[group.id].strategy]
    if not groups:
        return
    names = {group: report.labels.own(group) for group in groups}
    policies = {group: label._replace(strategy="").text for group, label in names.items()}
    strategies = {group: label.strategy for group, label in names.items()}
    rates = pd.DataFrame(np.nan, _axis(policies, "policy"), _axis(strategies, "strategy"))
    if min(rates.shape) < 2:
        return  # one line of cells says no more than the win rates do
    bold = rates.notna()
    own_rates = report.groups.set_index("id")["win_rate"]
    for group in groups:
        cell = policies[group], strategies[group]
        rates.loc[cell] = own_rates[group.id]
        bold.loc[cell] = not bold.loc[policies[group]].any()
    if len(rates.columns) > len(rates):
        rates = rates.T
        bold = bold.T
    caption = "Darker cells win more, and each policy's first in rank is bold. A dash was not played."
    for group in (group for group in groups if report.labels[group.id].given):
        caption += f" {report.labels[group.id].given} is {names[group].text}."
    for number, band in enumerate(np.array_split(rates.columns, -(-len(rates.columns) // GRID_COLUMNS)), 1):
        figure = plots.grid(rates[band], bold[band], own_rates.max() or 1.0, width)
        yield Chart(f"grid-{number}" if number > 1 else "grid", figure, caption)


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
    for sweep in sweeps(report):
        name = "-".join(["sweep", *re.findall(r"[a-z0-9]+", sweep.parameter.lower())])[:80]
        while name in taken:
            name += "-more"
        taken.add(name)
        lines = []
        shown = len(sweep.lines)
        for line in sweep.lines:
            points = groups.loc[[group.id for group in line.values]].assign(value=list(line.values.values()))
            other = _yardstick(report, line)
            level = (report.labels[other.id].text, report.figures[other].win_rate) if other else None
            lines.append(plots.Line(line.label, points, level))
        caption = [*(trend(report, sweep, line) for line in sweep.lines), "The bars are 95% intervals."]
        if shown > 1:
            caption.append("Each panel has its own scale.")
        if sweep.left_out:
            caption.append(f"These are the best {shown} of {shown + sweep.left_out} lines.")
        yield Chart(name, plots.sweep(lines, sweep.parameter, width), " ".join(filter(None, caption)))


def _yardstick(report: Report, line: Curve) -> Group | None:
    """What a line is to be read against: a baseline, or else the best of its rivals."""
    for division in report.shown.divisions:
        if line.values.keys() <= set(division.groups):
            others = [report.reference(division), *division.groups]
            return division.baseline or next((group for group in others if group not in line.values), None)
    return None


def _cards_left(report: Report, width: float) -> Iterator[Chart]:
    counts = pd.DataFrame(map(report.totals.cards_left, report.ranked), report.groups["label"])
    counts = counts[counts.drop(columns=0).any(axis=1)]
    if not counts.empty:
        yield Chart("cards-left", plots.cards_left(counts, width), "Each histogram has its own scale.")
