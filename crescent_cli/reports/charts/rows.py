"""The layout of a chart that has a named row for each mark."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from crescent_cli.reports.charts.style import (
    INK,
    LINE_HEIGHT,
    MARGINS,
    NARROW,
    as_text,
    most_lines,
    new_chart,
)

# Lengths are in inches.
ROW_GAP = 0.1
MARK_HEIGHT = 0.16
NAME_ROOM = 3.4
"""For a row's name. A narrow chart has just enough left for the row's value."""


def row_chart(
    title: str, labels: Sequence[str], values: Sequence[str], width: float, mark_height: float = MARK_HEIGHT
) -> tuple[Figure, Axes, float]:
    """A chart that grows with its rows, and how far a mark may reach above and below its row's number."""
    figure, axes = new_chart(title, MARGINS + row_height(labels, width, mark_height) * len(labels), width)
    return figure, axes, name_rows(axes, labels, values, width, mark_height)


def row_height(labels: Sequence[str], width: float, mark_height: float = MARK_HEIGHT) -> float:
    name_height = LINE_HEIGHT * most_lines([as_text(label, NAME_ROOM) for label in labels])
    return ROW_GAP + (name_height + mark_height if width <= NARROW else max(name_height, mark_height))


def name_rows(
    axes: Axes, labels: Sequence[str], values: Sequence[str], width: float, mark_height: float = MARK_HEIGHT
) -> float:
    """From the top down, either side of each row's mark, or above it in a narrow chart. Returns the reach."""
    names = [as_text(label, NAME_ROOM) for label in labels]
    above = width <= NARROW
    height = row_height(labels, width, mark_height)
    reach = mark_height / height / 2
    below = reach + ROW_GAP / height / 2 if above else 0.5
    axes.set_ylim(len(names) - 1 + below, below - 1)
    beside = axes.get_yaxis_transform()
    if above:
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        clearing = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        for row, texts in enumerate(zip(names, values, strict=True)):
            for x, side, text in zip((0, 1), ("left", "right"), texts, strict=True):
                axes.text(x, row - 1.1 * reach, text, transform=beside, ha=side, va="bottom", bbox=clearing)
    else:
        axes.set_yticks(range(len(names)), names)
        axes.tick_params(axis="y", length=0, pad=8)
        for row, value in enumerate(values):
            axes.text(1.02, row, value, transform=beside, va="center")
    axes.tick_params(axis="x", labeltop=len(names) > 20)
    axes.xaxis.set_major_locator(MaxNLocator(4 if above else 6, steps=[1, 2, 2.5, 5, 10]))
    axes.grid()
    return reach


def draw_intervals(
    axes: Axes, values: np.ndarray, lows: np.ndarray, highs: np.ndarray, colours: list[str]
) -> None:
    rows = np.arange(len(values))
    axes.hlines(rows, lows, highs, colors=colours, linewidth=2)
    axes.scatter(values, rows, c=colours, s=28, zorder=3, clip_on=False)


def draw_zero(axes: Axes, count: int, reach: float) -> None:
    """A stroke in each row, since one line would cross the names in a narrow chart."""
    rows = np.arange(count)
    axes.vlines(np.zeros(count), rows - 1.2 * reach, rows + 1.2 * reach, color=INK, linewidth=0.8)
