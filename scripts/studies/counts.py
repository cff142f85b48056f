"""Rates and paired differences from a study's rows, by the methods of `crescent report`."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from crescent_cli.reports import wording
from crescent_cli.reports.analysis import statistics
from crescent_cli.reports.analysis.statistics import LEVEL


class Count(NamedTuple):
    deals: int
    wins: int
    lost: int
    """Proved lost."""
    unknown: int

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Count":
        return cls(len(rows), *(int((rows["end"] == end).sum()) for end in ("won", "unwinnable", "unknown")))

    @property
    def rate(self) -> float:
        return self.wins / self.deals

    @property
    def interval(self) -> tuple[float, float]:
        return statistics.wilson(self.wins, self.deals, self.unknown)

    @property
    def rate_text(self) -> str:
        low, high = self.interval
        return wording.percent(self.rate, (high - low) / 2)

    @property
    def interval_text(self) -> str:
        return wording.percent_range(*self.interval)


class Gap(NamedTuple):
    """One player's win rate minus another's on the same deals."""

    label: str
    own: Count
    difference: float
    ci_low: float
    ci_high: float
    p_adjusted: float
    clear: bool

    @property
    def points(self) -> str:
        """The difference's size, without its sign."""
        return wording.points(abs(self.difference), self.ci_low, self.ci_high, sign="")[0]

    @property
    def cells(self) -> list[str]:
        points = wording.points(self.difference, self.ci_low, self.ci_high)
        return [self.own.rate_text, *points, wording.p_value(self.p_adjusted)]


GAP_HEADINGS = ("Won", "Points", "95% interval", "p")
GAP_METHOD = (
    "Points are percentage points of win rate on the same deals, with Tango's interval. p is McNemar's exact "
    "test with Holm's correction."
)


def gaps(players: Mapping[str, pd.DataFrame], baseline: pd.DataFrame) -> dict[str, Gap]:
    """Each player against the baseline. All have the same deals, in order."""
    theirs, deals = baseline["won"].to_numpy(), len(baseline)
    ours = [rows["won"].to_numpy() for rows in players.values()]
    sole_wins = [(int((won & ~theirs).sum()), int((theirs & ~won).sum())) for won in ours]
    p_values = statistics.holm([statistics.mcnemar(*pair) for pair in sole_wins])
    return {
        label: Gap(label, Count.of(rows), (a - b) / deals, *statistics.tango(a, b, deals), p, p < LEVEL)
        for (label, rows), (a, b), p in zip(players.items(), sole_wins, p_values, strict=True)
    }
