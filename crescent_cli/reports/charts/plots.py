"""The charts, each drawn from plain data. Rates and differences are fractions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from crescent_cli import wording
from crescent_cli.policies.parameters import in_order
from crescent_cli.reports.charts.rows import (
    NAME_ROOM,
    draw_intervals,
    draw_zero,
    name_rows,
    row_chart,
    row_height,
)
from crescent_cli.reports.charts.style import (
    BLUE,
    CHARACTER_WIDTH,
    GREY,
    INK,
    LINE_HEIGHT,
    MARGINS,
    NARROW,
    ORANGE,
    WIDE,
    as_text,
    most_lines,
    new_figure,
    styled,
)

# Lengths are in inches.
PANEL_MARGINS = 0.5
PANEL_HEIGHT = 1.35

LOG_SPAN = 10
"""Values that span this factor get a logarithmic axis."""


class Mark(NamedTuple):
    """A difference and its interval. One that is NaN is unknown, and has no dot."""

    label: str
    difference: float
    low: float
    high: float
    clear: bool


class Panel(NamedTuple):
    title: str
    marks: list[Mark]


class Line(NamedTuple):
    label: str
    points: pd.DataFrame
    """`win_rate`, `ci_low` and `ci_high` by `value`."""
    level: tuple[str, float] | None
    """The name and the win rate of a group to read it against."""


@styled()
def win_rates(frame: pd.DataFrame, title: str = "Win rates", width: float = WIDE) -> Figure:
    """A dot and an interval for each row. Needs `label`, `win_rate`, `ci_low` and `ci_high`."""
    rates, lows, highs = (frame[name].to_numpy(float) for name in ("win_rate", "ci_low", "ci_high"))
    values = list(map(wording.rate, rates, lows, highs))
    figure, axes, reach = row_chart(title, frame["label"].tolist(), values, width)
    axes.barh(range(len(rates)), rates, height=2 * reach, color=BLUE, alpha=0.18)
    draw_intervals(axes, rates, lows, highs, [BLUE] * len(frame))
    axes.set_xlim(0, min(1.0, 1.05 * highs.max()))
    axes.xaxis.set_major_formatter(_percent_ticks())
    axes.set_xlabel("Deals won, with 95% interval")
    return figure


@styled()
def differences(panels: Sequence[Panel], title: str, width: float = WIDE, *, cards: bool = False) -> Figure:
    """In win rate, or else in `cards` left. Blue is clearly better, orange worse, and grey in doubt."""
    first, *later = (as_text(panel.title, width - 1) for panel in panels)
    titles = [first, *(f"\n{text}" for text in later)]
    heights = [row_height([mark.label for mark in marks], width) * len(marks) for _, marks in panels]
    extra = sum(PANEL_MARGINS + LINE_HEIGHT * most_lines([text]) for text in titles if text)
    figure = new_figure(title, MARGINS + sum(heights) + extra, width)
    every = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, text, (_, marks) in zip(every, titles, panels, strict=True):
        labels, *numbers, clear = zip(*marks, strict=True)
        gaps, lows, highs = np.array(numbers) * (1 if cards else 100)
        values = [size for size, _ in map(wording.estimate, gaps, lows, highs)]
        reach = name_rows(axes, labels, values, width)
        axes.set_title(text, loc="left", fontsize="medium", style="italic")
        rows = np.arange(len(marks))
        better = gaps < 0 if cards else gaps > 0
        draw_zero(axes, len(marks), reach)
        axes.barh(rows, 1, 2 * reach, color=GREY, alpha=0.08, transform=axes.get_yaxis_transform())
        axes.set_xlabel(f"{'Cards left' if cards else 'Percentage points'}, with 95% interval")
        sizes = np.maximum(abs(lows), abs(highs))
        if 0 < LOG_SPAN * np.median(sizes) < sizes.max():
            # One huge gap would squeeze all the others onto the zero line.
            usual = max(np.median(sizes), sizes.max() / LOG_SPAN**2)
            axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(usual)))
            axes.set_xlabel(f"{axes.get_xlabel()} (log scale)")
        draw_intervals(
            axes, gaps, lows, highs, np.where(clear, np.where(better, BLUE, ORANGE), GREY).tolist()
        )
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _signed(value)))
    return figure


@styled()
def cards_left(counts: pd.DataFrame, width: float = WIDE) -> Figure:
    """A histogram for each row. The index holds labels, and column n the games that left n cards."""
    lost = counts.drop(columns=0)
    cards = lost.columns.to_numpy(int)
    edges = np.append(cards, cards[-1] + 1) - 0.5
    means = [float(np.average(cards, weights=games)) for games in lost.to_numpy()]
    title = "Cards left in the games not won"
    values = [f"{mean:.1f}" for mean in means]
    figure, axes, reach = row_chart(title, lost.index.tolist(), values, width, 0.3)
    for row, (games, mean) in enumerate(zip(lost.to_numpy(), means, strict=True)):
        floor, ceiling = row + reach, row - reach
        tops = floor + (ceiling - floor) * np.append(games, 0) / games.max()
        axes.fill_between(edges, floor, tops, step="post", color=BLUE, alpha=0.6, linewidth=0)
        axes.vlines(mean, floor, ceiling, color=INK, linewidth=1)
    axes.set_xlim(0, edges[-1])
    axes.set_xlabel("Cards left (the line marks the mean)")
    return figure


@styled()
def grid(rates: pd.DataFrame, bold: pd.DataFrame, darkest: float, width: float = WIDE) -> Figure:
    """A shaded table of win rates, with NaN for a pair that was not played. `bold` has the same shape."""
    title = "Win rate by policy and reshuffle strategy"
    figure, axes, reach = row_chart(title, rates.index.tolist(), [""] * len(rates), width, 0.26)
    edges = np.arange(len(rates.columns) + 1) - 0.5
    for row, cells in enumerate(rates.to_numpy(float)):
        band = [row - reach, row + reach]
        axes.pcolormesh(edges, band, [cells], cmap="Blues", vmin=0, vmax=darkest, edgecolors="white")
        for column, rate in enumerate(cells):
            text = wording.MISSING if np.isnan(rate) else wording.percent(rate)
            colour = "white" if rate > 0.6 * darkest else INK
            weight = "bold" if bold.iat[row, column] else "normal"
            axes.text(column, row, text, ha="center", va="center", color=colour, weight=weight)
    room = (width if width <= NARROW else width - NAME_ROOM) / len(rates.columns)
    headings = [as_text(name, room - 2 * CHARACTER_WIDTH) for name in rates.columns]
    axes.xaxis.tick_top()
    axes.set_xticks(range(len(headings)), headings)
    figure.set_figheight(figure.get_figheight() + LINE_HEIGHT * (most_lines(headings) - 2))
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    return figure


@styled()
def sweep(lines: Sequence[Line], parameter: str, width: float = WIDE) -> Figure:
    """A panel for each line. On shared axes, close lines hide each other and distant ones look flat."""
    titles = [line.label + (f", against {line.level[0]} (dashed)" if line.level else "") for line in lines]
    names = [as_text(title, width - 1) for title in titles]
    height = MARGINS + len(lines) * (PANEL_HEIGHT + LINE_HEIGHT * most_lines(names))
    figure = new_figure(f"Win rate against {parameter}", height, width)
    panels = figure.subplots(len(lines), sharex=True, squeeze=False)[:, 0]
    values = sorted({value for line in lines for value in line.points["value"]}, key=in_order)
    numbers = [in_order(value)[0] for value in values]
    numeric = np.isfinite(numbers).all() and len(set(numbers)) == len(numbers)
    places = dict(zip(values, numbers if numeric else range(len(values)), strict=True))
    for axes, name, (_, line, level) in zip(panels, names, lines, strict=True):
        if level:
            axes.axhline(level[1], color=INK, linestyle="--", linewidth=1)
        rates = line["win_rate"].to_numpy()
        errors = np.abs([rates - line["ci_low"], line["ci_high"] - rates])
        axes.errorbar(line["value"].map(places), rates, errors, marker="o", markersize=4, capsize=3)
        axes.set_title(name, loc="left", fontsize="medium")
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(_percent_ticks())
        axes.grid()
    logarithmic = numeric and numbers[0] > 0 and numbers[-1] >= LOG_SPAN * numbers[0]
    if logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    texts = {place: f"{place:,.10g}" if numeric else as_text(value, 1.2) for value, place in places.items()}
    ticks = _spaced(texts, bool(logarithmic), width - 1.2)
    axes.set_xticks(ticks, [texts[place] for place in ticks])
    axes.set_xlabel(as_text(parameter, width - 1))
    return figure


def _spaced(texts: dict[float, str], logarithmic: bool, length: float) -> list[float]:
    """Those of some ascending ticks whose texts do not run together on an axis of this length."""
    offsets = np.log(list(texts)) if logarithmic else np.array(list(texts), float)
    offsets *= length / np.ptp(offsets)
    kept = []
    free_from = -np.inf
    for (place, text), offset in zip(texts.items(), offsets, strict=True):
        half = CHARACTER_WIDTH * (max(map(len, text.split("\n"))) + 1) / 2
        if offset - half >= free_from:
            kept.append(place)
            free_from = offset + half
    return kept


def _percent_ticks() -> FuncFormatter:
    return FuncFormatter(lambda value, _: wording.axis_percent(value))


def _signed(value: float) -> str:
    return np.format_float_positional(value, 9, trim="-", sign=True) if round(value, 9) else "0"
