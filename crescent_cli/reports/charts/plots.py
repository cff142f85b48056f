"""The charts, each drawn from a plain data frame. Rates and differences are fractions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from crescent_cli.reports import wording
from crescent_cli.reports.charts.style import BLUE, GREY, INK, ORANGE, as_text, new_chart, styled

MARGINS = 1.1
"""Inches that a title and an axis take."""

LINE_HEIGHT = 0.17
ROW_GAP = 0.13
LOG_SPAN = 10
"""A sweep whose values span this factor gets a logarithmic axis."""

MAX_TICKS = 12
DODGE = 0.015
"""How far apart the lines of a switch stand, so that their intervals do not hide each other."""


@styled()
def win_rates(frame: pd.DataFrame, title: str = "Win rates") -> Figure:
    """A dot and an interval for each row. Needs `label`, `win_rate`, `ci_low` and `ci_high`."""
    figure, axes = _row_chart(title, frame["label"].tolist())
    rates, lows, highs = (frame[name].to_numpy(float) for name in ("win_rate", "ci_low", "ci_high"))
    axes.barh(range(len(rates)), rates, height=0.6, color=BLUE, alpha=0.18)
    _intervals(axes, rates, lows, highs, [BLUE] * len(frame))
    _values_beside(axes, list(map(wording.percent, rates, (highs - lows) / 2)))
    axes.set_xlim(0, min(1.0, 1.05 * highs.max()))
    axes.xaxis.set_major_formatter(_percent_ticks())
    axes.set_xlabel("Deals won, with 95% interval")
    return figure


@styled()
def differences(frame: pd.DataFrame, title: str = "Paired differences", *, cards: bool = False) -> Figure:
    """Differences in win rate, or else in `cards` left. Needs `label`, `difference`, `ci_low` and `ci_high`.

    Blue is better, orange worse and grey in doubt: by the column `clear`, or without it by the interval.
    """
    figure, axes = _row_chart(title, frame["label"].tolist())
    scale = 1 if cards else 100
    gaps, lows, highs = (scale * frame[name].to_numpy(float) for name in ("difference", "ci_low", "ci_high"))
    clear = frame["clear"].to_numpy() if "clear" in frame else (lows > 0) | (highs < 0)
    better = gaps < 0 if cards else gaps > 0
    axes.axvline(0, color=INK, linewidth=0.8)
    _intervals(axes, gaps, lows, highs, np.where(clear, np.where(better, BLUE, ORANGE), GREY).tolist())
    _values_beside(axes, [size for size, _ in map(wording.estimate, gaps, lows, highs)])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _signed(value)))
    axes.set_xlabel(f"{'Cards left' if cards else 'Percentage points'}, with 95% interval")
    return figure


@styled()
def cards_left(counts: pd.DataFrame, title: str = "Cards left in the games not won") -> Figure:
    """A histogram for each row. The index holds labels, and column n the games that left n cards."""
    figure, axes = _row_chart(title, counts.index.tolist(), extra_height=0.16)
    lost = counts.drop(columns=0)
    cards = lost.columns.to_numpy(int)
    edges = np.append(cards, cards[-1] + 1) - 0.5
    means = []
    for row, games in enumerate(lost.to_numpy()):
        floor, ceiling = row + 0.42, row - 0.42
        tops = floor + (ceiling - floor) * games / games.max()
        axes.fill_between(
            edges, floor, np.append(tops, floor), step="post", color=BLUE, alpha=0.6, linewidth=0
        )
        means.append(float(np.average(cards, weights=games)))
        axes.vlines(means[-1], floor, ceiling, color=INK, linewidth=1)
    _values_beside(axes, [f"{mean:.1f}" for mean in means])
    axes.set_xlim(0, edges[-1])
    axes.set_xlabel("Cards left (the line marks the mean)")
    return figure


@styled()
def grid(rates: pd.DataFrame, title: str = "Win rate by policy and reshuffle strategy") -> Figure:
    """A shaded table of win rates, with NaN for a pair that was not played."""
    figure, axes = _row_chart(title, rates.index.tolist(), extra_height=0.12)
    values = rates.to_numpy(float)
    highest = np.nanmax(values) or 1.0
    height, width = values.shape
    edges = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
    axes.pcolormesh(*edges, values, cmap="Blues", vmin=0, vmax=highest, edgecolors="white", linewidth=1)
    crowded = width > 5
    for (row, column), rate in np.ndenumerate(values):
        text = wording.MISSING if np.isnan(rate) else wording.percent(float(rate))
        colour = "white" if rate > 0.6 * highest else INK
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=min(10, 90 / width))
    slant: dict[str, Any] = {"rotation": 30, "ha": "left", "rotation_mode": "anchor"} if crowded else {}
    axes.xaxis.tick_top()
    axes.set_xticks(range(width), [as_text(name, 30 if crowded else 20) for name in rates.columns], **slant)
    figure.set_figheight(figure.get_figheight() + (0.7 if crowded else 0))
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    return figure


@styled()
def sweep(frame: pd.DataFrame, parameter: str, title: str | None = None) -> Figure:
    """A line for each `label` of `win_rate`, with `ci_low` and `ci_high`, against `value`."""
    series = frame.groupby("label", sort=False)
    names = [as_text(str(name), 100) for name, _ in series]
    legend_height = LINE_HEIGHT * 1.3 * sum(name.count("\n") + 1 for name in names)
    figure, axes = new_chart(title or f"Win rate against {parameter}", 3.8 + legend_height)
    values = sorted(frame["value"].unique())
    numeric = pd.api.types.is_numeric_dtype(frame["value"])
    places = {value: value if numeric else place for place, value in enumerate(values)}
    lines: list[Any] = []
    for place, (_, points) in enumerate(series):
        points = points.sort_values("value")
        rates = points["win_rate"].to_numpy()
        errors = np.abs([rates - points["ci_low"], points["ci_high"] - rates])
        aside = 0 if numeric else DODGE * (place - (len(names) - 1) / 2)
        lines.append(axes.errorbar(points["value"].map(places) + aside, rates, errors, marker="o", capsize=3))
    if numeric and values[0] > 0 and values[-1] >= LOG_SPAN * values[0]:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    ticks = values[:: -(-len(values) // MAX_TICKS)]
    texts = [f"{value:,.10g}" if numeric else as_text(value, 20) for value in ticks]
    axes.set_xticks([places[value] for value in ticks], texts)
    axes.set(xlabel=as_text(parameter), ylabel="Deals won, with 95% interval")
    bottom, top = axes.get_ylim()
    axes.set_ylim(max(bottom, -0.02 * top), min(top, 1.005))
    axes.yaxis.set_major_formatter(_percent_ticks())
    axes.grid(axis="y")
    figure.legend(lines, names, loc="outside lower left")
    return figure


def _row_chart(title: str, labels: Sequence[str], extra_height: float = 0.0) -> tuple[Figure, Axes]:
    """A chart with a named row for each label, from the top down. It grows with the rows."""
    names = [as_text(label) for label in labels]
    row_height = LINE_HEIGHT * max(name.count("\n") + 1 for name in names) + ROW_GAP + extra_height
    figure, axes = new_chart(title, MARGINS + row_height * len(names))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0, pad=8)
    axes.tick_params(axis="x", labeltop=len(names) > 20)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid()
    return figure, axes


def _intervals(
    axes: Axes, values: np.ndarray, lows: np.ndarray, highs: np.ndarray, colours: list[str]
) -> None:
    rows = np.arange(len(values))
    axes.hlines(rows, lows, highs, colors=colours, linewidth=2)
    axes.scatter(values, rows, c=colours, s=28, zorder=3, clip_on=False)


def _values_beside(axes: Axes, texts: Sequence[str]) -> None:
    for row, text in enumerate(texts):
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center")


def _percent_ticks() -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{np.format_float_positional(100 * value, 9, trim='-')}%")


def _signed(value: float) -> str:
    return np.format_float_positional(value, 9, trim="-", sign=True) if round(value, 9) else "0"
