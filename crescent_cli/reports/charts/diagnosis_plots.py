"""The charts of a diagnosis, drawn from plain data. Each has a panel for each group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from crescent_cli import wording
from crescent_cli.game.rules import CARDS, PILES
from crescent_cli.reports.charts.plots import Panel
from crescent_cli.reports.charts.rows import draw_intervals, draw_zero, name_rows, row_height
from crescent_cli.reports.charts.style import (
    BLUE,
    GREY,
    LINE_HEIGHT,
    MARGINS,
    ORANGE,
    as_text,
    most_lines,
    new_figure,
    styled,
)

# Lengths are in inches.
_PANEL_MARGINS = 0.4
_LANE_HEIGHT = 0.24


class Moment(NamedTuple):
    """When one reshuffle is spent: the share of games that use it, and the quartiles of the cards left."""

    share: float
    lower: int
    median: int
    upper: int


class Timing(NamedTuple):
    title: str
    moments: list[Moment]


@styled()
def habits(panels: Sequence[Panel], width: float) -> Figure:
    """A mark's difference is a habit's part of the gap."""
    heights = [row_height([mark.label for mark in marks], width) * len(marks) for _, marks in panels]
    figure, every = _panels("The gap by habit", [panel.title for panel in panels], heights, width)
    for axes, (_, marks) in zip(every, panels, strict=True):
        labels, *numbers, clear = zip(*marks, strict=True)
        costs, lows, highs = 100 * np.array(numbers)
        reach = name_rows(axes, labels, list(map(wording.in_points, numbers[0])), width)
        colours = np.where(clear, np.where(costs > 0, ORANGE, BLUE), GREY).tolist()
        rows = np.arange(len(marks))
        axes.use_sticky_edges = False
        axes.barh(rows, costs, height=2 * reach, color=colours, alpha=0.25)
        draw_zero(axes, len(marks), reach)
        draw_intervals(axes, costs, lows, highs, colours)
    every[-1].set_xlabel("Points of the gap, with 95% interval")
    return figure


@styled()
def reshuffles(timings: Sequence[Timing], width: float) -> Figure:
    heights = [_LANE_HEIGHT * len(moments) for _, moments in timings]
    figure, every = _panels("When the reshuffles are spent", [each.title for each in timings], heights, width)
    for axes, (_, moments) in zip(every, timings, strict=True):
        beside = axes.get_yaxis_transform()
        for number, moment in enumerate(moments, start=1):
            axes.text(1.02, number, wording.whole_percent(moment.share), transform=beside, va="center")
            if moment.share:
                axes.hlines(number, moment.lower, moment.upper, color=BLUE, linewidth=3, alpha=0.6)
                axes.scatter(moment.median, number, color=BLUE, s=45, zorder=3, clip_on=False)
            else:
                axes.text(0.5, number, "unused", transform=beside, ha="center", va="center", color=GREY)
        axes.set_yticks(range(1, len(moments) + 1))
        axes.tick_params(axis="y", length=0, pad=8)
        axes.set_ylim(len(moments) + 0.5, 0.5)
        axes.set_xlim(CARDS, 0)
        axes.set_xticks(range(0, CARDS + 1, PILES))
        axes.grid(axis="x")
    every[-1].set_xlabel("Cards left, as the game goes on")
    return figure


def _panels(title: str, names: list[str], heights: list[float], width: float) -> tuple[Figure, list[Axes]]:
    """They share a scale."""
    titles = [as_text(name, width - 1) for name in names]
    extra = sum(_PANEL_MARGINS + LINE_HEIGHT * most_lines([text]) for text in titles)
    figure = new_figure(title, MARGINS - _PANEL_MARGINS + sum(heights) + extra, width)
    every = figure.subplots(len(names), sharex=True, squeeze=False, height_ratios=heights)[:, 0].tolist()
    for axes, text in zip(every, titles, strict=True):
        axes.set_title(text, loc="left", fontsize="medium", style="italic")
        axes.xaxis.set_tick_params(labelbottom=True)
    return figure, every
