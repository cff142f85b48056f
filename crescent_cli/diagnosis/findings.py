"""A diagnosis as data frames. Each has a `group` column, with the group's id."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crescent_cli.books.names import short_name
from crescent_cli.diagnosis.habits import NAMES
from crescent_cli.diagnosis.running import Examined
from crescent_cli.diagnosis.tally import Tally
from crescent_cli.game.rules import CARDS

_OF_THE_MOVE = ("phase", "habit", "cause", "reshuffle_instead")
_MAY_BE_MISSING = {
    "losing_move": "Int64",
    "phase": "Int64",
    "reshuffle_instead": "boolean",
    "baseline_won": "boolean",
}
_RESHUFFLE_COLUMNS = (
    "games",
    "wins",
    "cards_left_won",
    "cards_left_lost",
    "early",
    "cleared",
    "share",
    "unused",
)
DECISION_COLUMNS = ["group", "label", "game", "move", "phase", "cards_left", "habit", "charge"]
_GAMES_AT_ONCE = 200


class Frames(NamedTuple):
    games: pd.DataFrame
    gaps: pd.DataFrame
    habits: pd.DataFrame
    reshuffles: pd.DataFrame
    losses: pd.DataFrame


def frames_of(examined: Examined) -> Frames:
    games = _games(examined)
    return Frames(games, _gaps(examined), _habits(examined), _reshuffles(examined), _losses(games))


def _games(examined: Examined) -> pd.DataFrame:
    source = examined.run.source
    name = "deal" if examined.run.book is None else "game"
    rows = [
        {"group": group.id, "label": examined.labels[group.id].text, name: short_name(source, deal)}
        | {"won": won, "baseline_won": baseline_won, **tally.losses.get(deal, {})}
        for group, tally in examined.tallies.items()
        for deal, (won, baseline_won) in sorted(tally.results.items())
    ]
    columns = ["group", "label", name, "won", "finding", "losing_move", *_OF_THE_MOVE, "baseline_won"]
    return pd.DataFrame(rows, columns=columns).astype(_MAY_BE_MISSING)


def _judged(examined: Examined) -> Iterator[tuple[str, Tally]]:
    return ((own.group.id, examined.tallies[own.group]) for own, baseline in examined.matchups if baseline)


def _gaps(examined: Examined) -> pd.DataFrame:
    rows = []
    for own, baseline in examined.matchups:
        if baseline:
            tally = examined.tallies[own.group]
            first = tally.clearly_first()
            rows.append(
                (own.group.id, baseline.group.id, *tally.gap(), None if first is None else NAMES[first])
            )
    return pd.DataFrame(rows, columns=["group", "baseline", "gap", "ci_low", "ci_high", "clearly_first"])


def _habits(examined: Examined) -> pd.DataFrame:
    rows = [
        (
            group,
            NAMES[habit],
            tally.habit_counts[habit] / max(tally.habit_counts.sum(), 1),
            *tally.cost(habit),
        )
        for group, tally in _judged(examined)
        for habit in tally.ranked()
    ]
    return pd.DataFrame(rows, columns=["group", "name", "share", "cost", "ci_low", "ci_high"])


def _reshuffles(examined: Examined) -> pd.DataFrame:
    rows = [
        (group, number + 1, *_use_of(tally, number))
        for group, tally in _judged(examined)
        for number in np.flatnonzero(tally.allowed).tolist()
    ]
    return pd.DataFrame(rows, columns=["group", "reshuffle", *_RESHUFFLE_COLUMNS])


def _use_of(tally: Tally, number: int) -> tuple[Any, ...]:
    lost, won = tally.spent[number]
    games = int(lost.sum() + won.sum())
    cards_left = (_mean(each @ np.arange(CARDS + 1), each.sum()) for each in (won, lost))
    means = (_mean(total[number], games) for total in (tally.step_possible, tally.cleared))
    unused = (tally.allowed[number] - games) / tally.games
    return games, int(won.sum()), *cards_left, *means, games / tally.games, unused


def _mean(total: int, count: int) -> float:
    return total / count if count else np.nan


def _losses(games: pd.DataFrame) -> pd.DataFrame:
    """The reviewed losses by `finding`, and those whose move is exact by each column about that move."""
    found = []
    for group, own in games.dropna(subset="finding").groupby("group", sort=False):
        for by in ("finding", *_OF_THE_MOVE):
            among = own if by == "finding" else own[own["finding"] == "exact"]
            for value, count in among[by].value_counts().sort_index().items():
                found.append((group, by, str(value).lower(), count, count / len(among)))
    return pd.DataFrame(found, columns=["group", "by", "value", "games", "share"])


def decision_frames(examined: Examined) -> Iterator[pd.DataFrame]:
    """A row for each decision, a few games at a time."""
    for group, tally in examined.tallies.items():
        deals = iter(sorted(tally.decisions))
        while some := list(islice(deals, _GAMES_AT_ONCE)):
            games = [tally.decisions[deal] for deal in some]
            names = pd.Series([short_name(examined.run.source, deal) for deal in some])
            frame = pd.DataFrame(np.concatenate(games)).astype("int64")
            yield frame.assign(
                group=group.id,
                label=examined.labels[group.id].text,
                game=names.repeat(list(map(len, games))).to_numpy(),
                habit=frame["habit"].map(dict(enumerate(NAMES))),
            )[DECISION_COLUMNS]
