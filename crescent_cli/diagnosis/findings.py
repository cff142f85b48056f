"""A diagnosis as data frames. Each has a `group` column, with the group's id."""

from typing import NamedTuple

import pandas as pd

from crescent_cli.diagnosis.running import Examined
from crescent_cli.reports.analysis.statistics import Z

HABITS = {
    "moved_anchor": "moving an anchor",
    "emptied_pile": "emptying a pile",
    "reshuffled_early": "reshuffling early",
    "reshuffled_late": "reshuffling late",
    "cleared_fewer": "clearing fewer cards",
    "left_fewer_moves": "leaving fewer cards free to move",
    "dug_worse_pile": "digging a worse pile",
    "gave_up": "giving up",
    "other": "other decisions",
}
_COLUMNS = {
    **{"deal": "int64", "won": "bool", "verdict": "str", "losing_move": "Int64", "phase": "Int64"},
    **{"habit": "str", "cause": "str", "reshuffle_instead": "boolean"},
}


class Frames(NamedTuple):
    games: pd.DataFrame
    reshuffles: pd.DataFrame
    habits: pd.DataFrame
    losses: pd.DataFrame
    decisions: pd.DataFrame


def frames_of(examined: Examined) -> Frames:
    rows = [
        {"group": group.id, "label": examined.labels[group.id].text, "verdict": "won" if row["won"] else None}
        | row
        for group, own in examined.games.items()
        for row in own
    ]
    games = pd.DataFrame(rows, columns=["group", "label", *_COLUMNS])
    games = games.astype({name: kind for name, kind in _COLUMNS.items() if kind != "str"})
    decisions = pd.DataFrame(
        [(row["group"], row["deal"], *each) for row in rows for each in row.get("decisions", ())],
        columns=["group", "deal", "move", "habit", "cost"],
    )
    return Frames(games, _reshuffles(rows, games), _habits(decisions, games), _losses(games), decisions)


def _reshuffles(rows: list[dict], games: pd.DataFrame) -> pd.DataFrame:
    events = pd.DataFrame(
        [
            {"group": row["group"], "won": row["won"], **each}
            for row in rows
            for each in row.get("reshuffles", ())
        ],
        columns=["group", "won", "reshuffle", "cards_left", "early", "cleared"],
    )
    found = []
    for (group, number), own in events.groupby(["group", "reshuffle"], sort=False):
        left = (own["cards_left"][own["won"] == won].mean() for won in (True, False))
        reached = len(own), own["won"].sum(), len(own) / (games["group"] == group).sum()
        found.append((group, number, *reached, *left, own["early"].mean(), own["cleared"].mean()))
    columns = [
        "group",
        "reshuffle",
        "games",
        "wins",
        "share",
        "cards_left_won",
        "cards_left_lost",
        "early",
        "cleared",
    ]
    return pd.DataFrame(found, columns=columns)


def _habits(decisions: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """A group's costliest named habit comes first, and `other` last."""
    found = []
    for group, own in decisions.groupby("group", sort=False):
        costs = own.pivot_table("cost", "deal", "habit", aggfunc="sum")
        costs = costs.reindex(games["deal"][games["group"] == group], columns=list(HABITS)).fillna(0.0)
        for name in sorted(HABITS, key=lambda name: (name == "other", -costs[name].mean())):
            share, cost, margin = (own["habit"] == name).mean(), costs[name].mean(), Z * costs[name].sem()
            found.append((group, name, share, cost, max(cost - margin, 0), cost + margin))
    return pd.DataFrame(found, columns=["group", "name", "share", "cost", "ci_low", "ci_high"])


def _losses(games: pd.DataFrame) -> pd.DataFrame:
    """The reviewed losses by `finding`, and those whose move is exact by each of its columns."""
    lost = games[~games["won"] & games["verdict"].notna()]
    finding = lost["verdict"].mask(lost["verdict"].isin(["thrown_away", "unknown"]), "not_exact")
    lost = lost.assign(finding=finding.mask(lost["losing_move"].notna(), "exact"))
    found = []
    for group, own in lost.groupby("group", sort=False):
        for by in ("finding", "phase", "habit", "cause", "reshuffle_instead"):
            among = own if by == "finding" else own[own["finding"] == "exact"]
            for value, count in among[by].value_counts().sort_index().items():
                found.append((group, by, str(value).lower(), count, count / len(among)))
    return pd.DataFrame(found, columns=["group", "by", "value", "games", "share"])
