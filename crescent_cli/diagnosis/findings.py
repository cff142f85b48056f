"""A diagnosis as data frames. Each has a `group` column, with the group's id."""

from typing import NamedTuple

import pandas as pd

from crescent_cli.diagnosis.running import Examined
from crescent_cli.reports.analysis.statistics import Z
from crescent_cli.runs.storage.reading import Run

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
_OF_THE_MOVE = ("phase", "habit", "cause", "reshuffle_instead")
_MAY_BE_MISSING = {"losing_move": "Int64", "phase": "Int64", "reshuffle_instead": "boolean"}


class Frames(NamedTuple):
    games: pd.DataFrame
    reshuffles: pd.DataFrame
    habits: pd.DataFrame
    losses: pd.DataFrame
    decisions: pd.DataFrame


def frames_of(examined: Examined) -> Frames:
    rows = [
        {"group": group.id, "label": examined.labels[group.id].text, **row}
        for group, own in examined.games.items()
        for row in own
    ]
    columns = ["group", "label", "deal", "won", "finding", "losing_move", *_OF_THE_MOVE]
    games = pd.DataFrame(rows, columns=columns).astype(_MAY_BE_MISSING)

    def listed(key: str, *columns: str) -> pd.DataFrame:
        found = [(row["group"], row["deal"], row["won"], *each) for row in rows for each in row.get(key, ())]
        return pd.DataFrame(found, columns=["group", "deal", "won", *columns])

    moments = listed("reshuffles", "reshuffle", "cards_left", "early", "cleared")
    decisions = listed("decisions", "move", "habit", "cost")
    counts = games["group"].value_counts()
    return Frames(games, _reshuffles(moments, counts), _habits(decisions, games), _losses(games), decisions)


def with_names(frame: pd.DataFrame, run: Run) -> pd.DataFrame:
    """For chosen games, the frames above have entries in `deal`. Users get `game` in its place."""
    if run.book is None:
        return frame
    return frame.assign(deal=run.book.names[frame["deal"]]).rename(columns={"deal": "game"})


def _reshuffles(moments: pd.DataFrame, games: pd.Series) -> pd.DataFrame:
    found = moments.assign(
        if_won=moments["cards_left"].where(moments["won"]), if_lost=moments["cards_left"].mask(moments["won"])
    )
    found = found.groupby(["group", "reshuffle"], sort=False, as_index=False).agg(
        games=("won", "size"),
        wins=("won", "sum"),
        cards_left_won=("if_won", "mean"),
        cards_left_lost=("if_lost", "mean"),
        early=("early", "mean"),
        cleared=("cleared", "mean"),
    )
    return found.assign(share=found["games"] / found["group"].map(games))


def _habits(decisions: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """A group's costliest named habit comes first, and `other` last."""
    found = []
    for group, own in decisions.groupby("group", sort=False):
        costs = own.pivot_table("cost", "deal", "habit", aggfunc="sum")
        costs = costs.reindex(games["deal"][games["group"] == group], columns=list(HABITS)).fillna(0.0)
        means = costs.mean()
        margins = Z * costs.sem()
        count = len(own.drop_duplicates(["deal", "move"]))
        for name in sorted(HABITS, key=lambda name: (name == "other", -means[name])):
            share = (own["habit"] == name).sum() / count
            cost = means[name]
            found.append((group, name, share, cost, max(cost - margins[name], 0), cost + margins[name]))
    return pd.DataFrame(found, columns=["group", "name", "share", "cost", "ci_low", "ci_high"])


def _losses(games: pd.DataFrame) -> pd.DataFrame:
    """The reviewed losses by `finding`, and those whose move is exact by each column about that move."""
    found = []
    for group, own in games.dropna(subset="finding").groupby("group", sort=False):
        for by in ("finding", *_OF_THE_MOVE):
            among = own if by == "finding" else own[own["finding"] == "exact"]
            for value, count in among[by].value_counts().sort_index().items():
                found.append((group, by, str(value).lower(), count, count / len(among)))
    return pd.DataFrame(found, columns=["group", "by", "value", "games", "share"])
