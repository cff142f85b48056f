"""A diagnosis's charts: the gap by habit, and when each group spends its reshuffles."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from crescent_cli.diagnosis.running import Examined
from crescent_cli.diagnosis.summary import as_told, habit_in_words
from crescent_cli.diagnosis.tally import Tally
from crescent_cli.reports.charts import diagnosis_plots as plots
from crescent_cli.reports.charts.captioned import Chart
from crescent_cli.reports.charts.plots import Mark, Panel

_GROUPS_A_CHART = 4
_HABITS = "A group's bars add up to its gap. Orange clearly costs wins, and blue clearly gains them."
_RESHUFFLES = (
    "Each dot is a reshuffle's median, and its line holds the middle half of the games that use it. "
    "The share of games that do is at the right."
)
Item = TypeVar("Item")


def charts_of(examined: Examined, width: float) -> Iterator[Chart]:
    panels = []
    timings = []
    for matchup in as_told(examined):
        own = matchup.own
        tally = examined.tallies[own.group]
        if matchup.has_rival and tally.habit_counts.any():
            panels.append(Panel(" against ".join(examined.names[own.group]), _marks(tally)))
        if tally.allowed.any():
            timings.append(plots.Timing(examined.labels[own.group.id].text, _moments(tally)))
    for name, some in _in_charts("habits", panels):
        yield Chart(name, plots.habits(some, width), _HABITS)
    for name, few in _in_charts("reshuffles", timings):
        yield Chart(name, plots.reshuffles(few, width), _RESHUFFLES)


def _in_charts(name: str, items: list[Item]) -> Iterator[tuple[str, list[Item]]]:
    for number, first in enumerate(range(0, len(items), _GROUPS_A_CHART), start=1):
        yield f"{name}-{number}" if number > 1 else name, items[first : first + _GROUPS_A_CHART]


def _marks(tally: Tally) -> list[Mark]:
    costs = {habit: tally.cost(habit) for habit in tally.ranked() if tally.habit_counts[habit]}
    return [
        Mark(habit_in_words(tally, habit).capitalize(), *cost, clear=cost.low * cost.high > 0)
        for habit, cost in costs.items()
    ]


def _moments(tally: Tally) -> list[plots.Moment]:
    moments = []
    for games in tally.spent[tally.allowed > 0].sum(axis=1):
        quartiles = np.searchsorted(games.cumsum(), games.sum() * np.array([0.25, 0.5, 0.75]))
        moments.append(plots.Moment(games.sum() / tally.games, *quartiles.tolist()))
    return moments
