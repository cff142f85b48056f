"""A diagnosis's tables, as cells of text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from crescent_cli import wording
from crescent_cli.diagnosis import REVIEWED_GAMES
from crescent_cli.diagnosis.findings import Frames
from crescent_cli.diagnosis.habits import HABITS
from crescent_cli.diagnosis.running import Examined
from crescent_cli.diagnosis.summary import as_told
from crescent_cli.diagnosis.tally import FEW
from crescent_cli.reports.formats.tables import TitledTable
from crescent_cli.runs.groups import Group
from crescent_cli.text import counted

_SIDE_BY_SIDE = 3  # more groups go on in another table
_FEW = f"A question mark says that a figure rests on fewer than {FEW} games."
_GAPS = "The gap is the baseline's win rate less the group's, in points, on the same games."
_COSTS = (
    "The baseline plays each game out after each decision, and the decision is charged with any change in "
    "the result. A cell has a habit's part of the gap, its 95% margin, and its share of the decisions."
)
_RESHUFFLES = (
    "Unused is a share of games. Cards left are means. Step left is how often some step was still "
    "legal, whether or not the policy saw it or wanted it. Cleared is what the foundations gained before the "
    f"next reshuffle, or the end. {_FEW}"
)
_HABIT_ROWS = HABITS | {"reshuffled_late": "reshuffling late, or never"}
_LOSSES = {
    "finding": {
        "exact": "The losing move is exact",
        "not_exact": "The losing move is not exact",
        "unwinnable": "Lost from the deal",
        "winnable": "Still winnable when it stopped",
    },
    "phase": {str(count): f"Made after {counted(count, 'reshuffle')}" for count in range(10)},
    "habit": {name: f"Made by {words}" for name, words in HABITS.items()},
    "cause": {
        "no_anchor": "It left a suit with no finisher",
        "no_anchor_in_time": "It left no way to make a finisher in time",
        "no_room": "It left a suit too few places",
        "stuck_cards": "It left cards that can never move",
    },
    "reshuffle_instead": {"true": "A reshuffle there would have kept it winnable"},
}


def tables(examined: Examined, frames: Frames) -> Iterator[TitledTable]:
    labels = {group.id: examined.labels[group.id].text for group in examined.tallies}
    yield from _gaps(examined)
    yield from _habits(examined, frames.habits, labels)
    yield from _reshuffles(frames.reshuffles, labels)
    yield from _losses(examined, frames.losses, labels)


def _with_rivals(examined: Examined) -> list[Group]:
    """Only these can have habits."""
    return [matchup.own.group for matchup in examined.matchups if matchup.has_rival]


def _gaps(examined: Examined) -> Iterator[TitledTable]:
    rows = []
    for matchup in as_told(examined):
        if matchup.has_rival:
            tally = examined.tallies[matchup.own.group]
            name = " against ".join(examined.names[matchup.own.group])
            rates = [wording.percent(wins / tally.games) for wins in (tally.wins, tally.baseline_wins)]
            rows.append([name, f"{tally.games:,}", *rates, *wording.points(*tally.gap(), "-")])
    if rows:
        headings = ["Group", "Games", "Won", "Baseline won", "Gap", "95% interval"]
        yield TitledTable("How wide is the gap?", headings, rows, [_GAPS])


def _habits(examined: Examined, habits: pd.DataFrame, labels: dict[str, str]) -> Iterator[TitledTable]:
    games = {group.id: examined.tallies[group].games for group in _with_rivals(examined)}
    totals = habits[habits["name"] != "other"].groupby("name")["cost"].sum().sort_values(ascending=False)
    cells: dict[Any, str] = {
        (row.group, row.name): f"{_cost(row, games[row.group])} ({wording.whole_percent(row.share)})"
        for row in _rows(habits[habits["share"] > 0])
        if row.group in games
    }
    names = {name: _HABIT_ROWS[name].capitalize() for name in [*totals.index, "other"]}
    yield from _side_by_side("Which habits make the gap?", "Habit", names, cells, labels, _COSTS)


def _reshuffles(reshuffles: pd.DataFrame, labels: dict[str, str]) -> Iterator[TitledTable]:
    if not reshuffles.empty:
        headings = ["Reshuffle", "Unused", "Cards left in wins", "In losses", "Step left", "Cleared"]
        ordered = _rows(reshuffles.sort_values("reshuffle", kind="stable"))
        cells = [[f"{row.reshuffle}: {labels[row.group]}", *_reshuffle_cells(row)] for row in ordered]
        yield TitledTable("How are the reshuffles used?", headings, cells, [_RESHUFFLES])


def _reshuffle_cells(row: Any) -> list[str]:
    return [
        wording.whole_percent(row.unused),
        _marked(wording.mean(row.cards_left_won, 1), row.wins),
        _marked(wording.mean(row.cards_left_lost, 1), row.games - row.wins),
        _marked(wording.whole_percent(row.early), row.games) if row.games else wording.MISSING,
        _marked(wording.mean(row.cleared, 1), row.games),
    ]


def _losses(examined: Examined, losses: pd.DataFrame, labels: dict[str, str]) -> Iterator[TitledTable]:
    losses = losses[
        (losses["by"] != "habit") | losses["group"].isin([each.id for each in _with_rivals(examined)])
    ]
    cells: dict[Any, str] = {
        (row.group, (row.by, row.value)): f"{row.games:,} ({_share(row)})" for row in _rows(losses)
    }
    kinds = {(by, value): words for by, values in _LOSSES.items() for value, words in values.items()}
    note = (
        f"The solver proved these, in at most {REVIEWED_GAMES} games of each group, and within "
        f"{counted(examined.request.nodes, 'node')} for each position. The rows about the move count only "
        f"the games in which it is exact. {_FEW}"
    )
    yield from _side_by_side("Which moves lost?", "Lost games", kinds, cells, labels, note)


def _share(row: Any) -> str:
    return _marked(wording.whole_percent(row.share), round(row.games / row.share))


def _side_by_side(
    title: str, heading: str, names: dict[Any, str], cells: dict[Any, str], labels: dict[str, str], note: str
) -> Iterator[TitledTable]:
    """A column for each group, and a row for each name. `cells` is by group and name, and may have gaps."""
    groups = list(dict.fromkeys(group for group, _ in cells))
    while band := groups[:_SIDE_BY_SIDE]:
        shown = [name for name in names if any((group, name) in cells for group in band)]
        body = [
            [names[name], *(cells.get((group, name), wording.MISSING) for group in band)] for name in shown
        ]
        groups = groups[_SIDE_BY_SIDE:]
        yield TitledTable(title, [heading, *map(labels.__getitem__, band)], body, [] if groups else [note])


def _marked(figure: str, games: int) -> str:
    return f"{figure}?" if 0 < games < FEW else figure


def _cost(habit: Any, games: int) -> str:
    if games < FEW:
        return f"{wording.in_points(habit.cost)}?"
    return f"{wording.in_points(habit.cost)} ± {wording.in_points(habit.ci_high - habit.cost)}"


def _rows(frame: pd.DataFrame) -> list[Any]:
    return list(frame.itertuples(index=False))
