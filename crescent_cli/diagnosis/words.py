"""A diagnosis for people: its tables as cells of text, and a few sentences for each group."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from crescent_cli import wording
from crescent_cli.books.names import short_name
from crescent_cli.diagnosis.findings import HABITS, Frames
from crescent_cli.diagnosis.running import Examined
from crescent_cli.policies.strategies import Own
from crescent_cli.reports.formats.tables import TitledTable
from crescent_cli.runs.groups import Group
from crescent_cli.text import counted, shell_word, typed

FEW = 20
"""Games. A figure that rests on fewer is marked as uncertain."""
_SIDE_BY_SIDE = 3  # more groups go on in another table
_FEW = f"A question mark says that a figure rests on fewer than {FEW} games."
_RESHUFFLES = (
    "Reached is a share of games. Cards left are means. It is early if a step was still possible. Cleared "
    f"is what the foundations gained before the next reshuffle, or the end. {_FEW}"
)
_COSTS = (
    "These are the engine's estimates. A decision costs the points of chance that the best step or a "
    "reshuffle would have kept. A cell has the cost in a game, its 95% margin, and the share of decisions of "
    "that kind. Costs can add up to over 100, since a chance that has dropped may rise again."
)
_SOLVER = "The solver plans a whole game at once, so it has no decisions to judge."
_FACE_DOWN = (
    "Its habits and losing moves are not judged: the engine's estimates and the solver's proofs use every "
    "card, and would blame it for what it could not see."
)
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
        "no_anchor": "It left a suit with no anchor",
        "no_anchor_in_time": "It left no way to make an anchor in time",
        "no_room": "It left a suit too few places",
        "stuck_cards": "It left cards that can never move",
    },
    "reshuffle_instead": {"true": "A reshuffle there would have kept it winnable"},
}


def tables(examined: Examined, frames: Frames) -> Iterator[TitledTable]:
    labels = dict(zip(frames.games["group"], frames.games["label"], strict=True))
    if not frames.reshuffles.empty:
        headings = ["Reshuffle", "Reached", "Cards left in wins", "In losses", "Early", "Cleared"]
        ordered = _rows(frames.reshuffles.sort_values("reshuffle", kind="stable"))
        cells = [[f"{row.reshuffle}: {labels[row.group]}", *_reshuffle_cells(row)] for row in ordered]
        yield TitledTable("How are the reshuffles used?", headings, cells, [_RESHUFFLES])
    games = frames.games.groupby("group").size()
    habits = frames.habits
    totals = habits[habits["name"] != "other"].groupby("name")["cost"].sum().sort_values(ascending=False)
    cells_of: dict[Any, str] = {
        (row.group, row.name): f"{_cost(row, games[row.group])} ({wording.whole_percent(row.share)})"
        for row in _rows(habits[habits["share"] > 0])
    }
    names = {name: HABITS[name].capitalize() for name in [*totals.index, "other"]}
    yield from _side_by_side("Which habits cost most?", "Habit", names, cells_of, labels, _COSTS)
    cells_of = {(at.group, (at.by, at.value)): f"{at.games:,} ({_share(at)})" for at in _rows(frames.losses)}
    kinds = {(by, value): words for by, values in _LOSSES.items() for value, words in values.items()}
    note = (
        f"The solver proved these, within {counted(examined.nodes, 'node')} for each position. The rows "
        f"about the move count only the games in which it is exact. {_FEW}"
    )
    yield from _side_by_side("Which moves lost?", "Lost games", kinds, cells_of, labels, note)


def _share(row: Any) -> str:
    return _marked(wording.whole_percent(row.share), round(row.games / row.share))


def _reshuffle_cells(row: Any) -> list[str]:
    return [
        _share(row),
        _marked(wording.mean(row.cards_left_won, 1), row.wins),
        _marked(wording.mean(row.cards_left_lost, 1), row.games - row.wins),
        _marked(wording.whole_percent(row.early), row.games),
        _marked(wording.mean(row.cleared, 1), row.games),
    ]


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


class Summary(NamedTuple):
    summary: str
    command: str | None = None
    """It opens a typical game of the group's worst habit."""
    move: int | None = None
    """Where that game shows the habit. It need not be the losing move."""
    move_cost: float | None = None


def summary(examined: Examined, frames: Frames, group: Group) -> Summary:
    games, _, habits, _, decisions = (frame[frame["group"] == group.id] for frame in frames)
    text = f"{games['label'].iloc[0]} won {games['won'].sum():,} of {counted(len(games), 'game')}."
    if group.reshuffle_strategy == Own.name or group.rules.face_down:
        return Summary(f"{text} {_FACE_DOWN if group.rules.face_down else _SOLVER}")
    if habits.empty or habits["cost"].iloc[0] == 0:
        return Summary(f"{text} The engine finds no habit that costs it anything.")
    worst, second = _rows(habits)[:2]
    is_clear = len(games) >= FEW and worst.ci_low > second.cost
    text += (
        f" Its costliest habit {'is' if is_clear else 'seems to be'} {HABITS[worst.name]}: "
        f"{wording.whole_percent(worst.share)} of its decisions, which give away an estimated "
        f"{wording.in_points(worst.cost)} points a game."
    )
    if len(exact := games.dropna(subset="losing_move")):
        lost = (exact["habit"] == worst.name).sum()
        saved = exact["reshuffle_instead"].sum()
        text += f" That habit made {lost:,} of the {counted(len(exact), 'exact losing move')}."
        if saved:
            text += f" Reshuffling at the losing move would have kept {counted(saved, 'game')} winnable."
    own = decisions[(decisions["habit"] == worst.name) & (decisions["cost"] > 0)]
    deal, move, cost = _typical(games, own)
    game = shell_word(str(short_name(examined.run.source, deal)))
    command = f"crescent replay {typed(examined.run.path)} {game} --group {group.id} --review"
    if any(plugin.home for plugin in examined.players[group].plugins):
        command += " --trust-code"
    return Summary(text, command, move, cost)


def _typical(games: pd.DataFrame, decisions: pd.DataFrame) -> tuple[int, int, float]:
    """The median of a habit's losing moves, or else of its worst decision in each lost game, or in any."""
    found = decisions.merge(games[["deal", "losing_move"]])
    losing = found[found["losing_move"].eq(found["move"]).fillna(False)]
    found = next(each for each in (losing, found[~found["won"]], found) if len(each))
    found = found.sort_values("cost", kind="stable").drop_duplicates("deal", keep="last")
    median = found.iloc[len(found) // 2]
    return int(median["deal"]), int(median["move"]), float(median["cost"])


def _rows(frame: pd.DataFrame) -> list[Any]:
    return list(frame.itertuples(index=False))
