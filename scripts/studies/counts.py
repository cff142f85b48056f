"""Rates and paired differences from a study's rows, by the methods of `crescent report`."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from crescent_cli import wording
from crescent_cli.reports.analysis import statistics
from crescent_cli.reports.analysis.comparisons import Comparison
from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.charts.plots import Mark, win_rates
from crescent_cli.runs.groups import RoleName


class Count(NamedTuple):
    deals: int
    wins: int
    lost: int
    """Proved lost."""
    unknown: int

    @classmethod
    def of(cls, games: pd.DataFrame) -> "Count":
        return cls(
            len(games), *(int((games["end"] == end).sum()) for end in ("won", "unwinnable", "unknown"))
        )

    @property
    def rate(self) -> float:
        return self.wins / self.deals

    @property
    def interval(self) -> tuple[float, float]:
        return statistics.wilson(self.wins, self.deals, self.unknown)

    @property
    def rate_text(self) -> str:
        return wording.rate(self.rate, *self.interval)

    @property
    def interval_text(self) -> str:
        return wording.percent_range(*self.interval)


def rates_chart(counts: dict[str, Count], title: str) -> Figure:
    """`counts` are by label."""
    rates = [(label, count.rate, *count.interval) for label, count in counts.items()]
    return win_rates(pd.DataFrame(rates, columns=["label", "win_rate", "ci_low", "ci_high"]), title)


GAP_HEADINGS = ("Won", "Points", "95% interval", "p")
GAP_METHOD = (
    "Points are percentage points of win rate on the same deals, with Tango's interval. p is McNemar's exact "
    "test with Holm's correction."
)


class Contrast(NamedTuple):
    """One of a report's comparisons, with both win rates as text."""

    pair: Comparison
    won: str
    baseline_won: str

    @property
    def cells(self) -> list[str]:
        """Those that go under `GAP_HEADINGS`."""
        return [self.won, *self.pair.points(), wording.p_value(self.pair.p_adjusted)]

    def worth(self, sign: int = 1) -> str:
        """A `sign` of -1 speaks of the baseline's side."""
        if not self.pair.clear:
            return "makes no clear difference"
        return f"{'adds' if sign * self.pair.difference > 0 else 'costs'} {self.pair.size} points"

    def mark(self, label: str) -> Mark:
        return Mark(label, self.pair.difference, *self.pair.interval, self.pair.clear)


def gaps(*runs: str | Path, baseline: str, within: RoleName | None = None) -> list[Contrast]:
    """Each group against its baseline, best first."""
    report = summarise(runs, baseline, within)
    return [
        Contrast(pair, *(report.figures[g].rate_text for g in (pair.a, pair.b)))
        for pair in report.asked.pairs
    ]
