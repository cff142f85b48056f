"""For each parameter that was searched, its candidates' win rates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from crescent_cli import wording
from crescent_cli.policies.parameters import spell
from crescent_cli.reports.charts.captioned import Chart
from crescent_cli.reports.charts.style import BLUE, GREY, NARROW, ORANGE, as_text, new_chart, styled
from crescent_cli.text import printable
from crescent_cli.tuning.running import Tuned
from crescent_cli.tuning.space import Span

_CAPTION = (
    "Each dot is a candidate, and a larger one played more games. These rates are the search's own, so the "
    "highest owe something to luck."
)
_OTHERS_VARY = "The other parameters differ between dots too."
_HEIGHT = 2.9
_SPREAD = 0.2
_OVER_THE_LINES = 3
_SMALLEST_DOT, _LARGEST_DOT = 9, 90  # in square points


def charts(tuned: Tuned) -> Iterator[Chart]:
    dimensions = tuned.request.space.dimensions
    caption = f"{_CAPTION} {_OTHERS_VARY}" if len(dimensions) > 1 else _CAPTION
    for index in range(len(dimensions)):
        yield Chart(f"parameter-{index + 1}", _figure(tuned, index), "" if index else caption)


@styled()
def _figure(tuned: Tuned, index: int) -> Figure:
    space = tuned.request.space
    dimension = space.dimensions[index]
    values = dimension.values
    is_a_choice = not isinstance(values, Span | range)

    def place(candidate: tuple[Any, ...]) -> float:
        return values.index(candidate[index]) if is_a_choice else candidate[index]

    scores = {candidate: score for candidate, score in tuned.scores.items() if score.games}
    games = np.array([score.games for score in scores.values()])
    rates = [score.wins / score.games for score in scores.values()]
    sizes = np.maximum(_LARGEST_DOT * games / games.max(initial=1), _SMALLEST_DOT)
    figure, axes = new_chart(f"Win rate by {dimension.key}", _HEIGHT, NARROW)
    places = np.array(list(map(place, scores)), float)
    if is_a_choice and len(space.dimensions) > 1:  # many dots share each place
        places += np.linspace(-_SPREAD, _SPREAD, len(places))
    axes.scatter(places, rates, sizes, color=BLUE, alpha=0.5, linewidths=0, zorder=_OVER_THE_LINES)
    lines = [axes.axvline(place(tuned.winner), color=ORANGE, label="Winner")]
    if dimension.has(space.defaults[index]):
        lines.append(axes.axvline(place(space.defaults), color=GREY, linestyle="--", label="Default"))
    if is_a_choice:
        labels = [as_text(printable(spell(value)), NARROW / len(values)) for value in values]
        axes.set_xticks(range(len(values)), labels)
        axes.set_xlim(-0.5, len(values) - 0.5)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=isinstance(values, range)))
    axes.set_xlabel(as_text(dimension.key, NARROW))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda rate, _: wording.axis_percent(rate)))
    axes.set_ylim(np.clip(axes.get_ylim(), -0.01, 1.01).tolist())
    axes.grid(axis="y")
    figure.legend(handles=lines, loc="outside lower center", ncols=len(lines))
    return figure
