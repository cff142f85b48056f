"""Rates and paired differences from a study's rows, by the methods of `crescent report`."""

from typing import Any, NamedTuple

import pandas as pd

from crescent_cli.reports import wording
from crescent_cli.reports.analysis import statistics
from crescent_cli.reports.analysis.divisions import is_clear, rows
from crescent_cli.reports.api import Findings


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
        low, high = self.interval
        return wording.percent(self.rate, (high - low) / 2)

    @property
    def interval_text(self) -> str:
        return wording.percent_range(*self.interval)


GAP_HEADINGS = ("Won", "Points", "95% interval", "p")
GAP_METHOD = (
    "Points are percentage points of win rate on the same deals, with Tango's interval. p is McNemar's exact "
    "test with Holm's correction."
)


def gaps(findings: Findings) -> pd.DataFrame:
    """A report's comparisons, with what a page says of each.

    That is the `policy` and `reshuffle_strategy` of `a`, whether the gap is `clear`, and as text both win
    rates (`won`, `baseline_won`), the unsigned `points` and the `cells` that go under `GAP_HEADINGS`.
    """
    groups = {group.id: group for group in rows(findings.groups)}

    def won(group: Any) -> str:
        return Count(group.deals, group.wins, group.unwinnable, group.unknown).rate_text

    def described(pair: Any) -> dict[str, Any]:
        own, bounds = groups[pair.a], (pair.ci_low, pair.ci_high)
        return pair._asdict() | {
            "policy": own.policy,
            "reshuffle_strategy": own.reshuffle_strategy,
            "clear": is_clear(pair),
            "won": won(own),
            "baseline_won": won(groups[pair.b]),
            "points": wording.points(abs(pair.difference), *bounds, sign="")[0],
            "cells": [won(own), *wording.points(pair.difference, *bounds), wording.p_value(pair.p_adjusted)],
        }

    return pd.DataFrame(map(described, rows(findings.comparisons)))


def worth(gap: Any, sign: int = 1) -> str:
    """One of `gaps` in words. A `sign` of -1 speaks of the baseline's side."""
    if not gap.clear:
        return "makes no clear difference"
    return f"{'adds' if sign * gap.difference > 0 else 'costs'} {gap.points} points"
