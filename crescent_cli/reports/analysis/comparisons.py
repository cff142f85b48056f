"""Compares pairs of groups on their shared deals."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from crescent_cli.reports.analysis import statistics
from crescent_cli.reports.analysis.tallies import PairedTotals
from crescent_cli.runs import sequential
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels

_CARDS_COLUMNS = ("cards_difference", "cards_ci_low", "cards_ci_high", "cards_p_value")
_COLUMNS = (
    *("a", "b", "a_label", "b_label", "deals", "undecided", "only_a", "only_b"),
    *("difference", "ci_low", "ci_high", "p_value", "p_adjusted"),
    *_CARDS_COLUMNS,
    "cards_p_adjusted",
)


class Methods(NamedTuple):
    """The intervals and tests that suit one way of choosing how many deals to play."""

    rate_interval: Callable[[int, int, int], tuple[float, float]]
    gap_interval: Callable[[int, int, int, int], tuple[float, float]]
    gap_p_value: Callable[[int, int], float]
    paired_mean: Callable[[int, int, int], tuple[float, float, float, float]]


_FIXED = Methods(statistics.wilson, statistics.tango, statistics.mcnemar, statistics.paired_mean)
_SEQUENTIAL = Methods(
    sequential.rate_interval, sequential.gap_interval, sequential.gap_p_value, sequential.paired_mean
)


@dataclass(frozen=True)
class Evidence:
    """What a report knows of its groups, from which any of them can be compared."""

    totals: PairedTotals
    labels: Labels
    stopped: Set[Group]
    """The groups whose results decided how many deals they played."""

    def methods(self, *groups: Group) -> Methods:
        return _FIXED if self.stopped.isdisjoint(groups) else _SEQUENTIAL

    def compare(self, pairs: Iterable[tuple[Group, Group]]) -> pd.DataFrame:
        """A row for each pair that shares deals, with Holm's correction over just these."""
        frame = pd.DataFrame([row for a, b in pairs if (row := self._row(a, b))], columns=list(_COLUMNS))
        for prefix in ("", "cards_"):
            tested = frame[f"{prefix}p_value"].dropna()
            adjusted = statistics.holm(tested.tolist())
            frame[f"{prefix}p_adjusted"] = pd.Series(adjusted, tested.index, dtype=float)
        return frame

    def _row(self, a: Group, b: Group) -> dict[str, object] | None:
        pair, methods = self.totals.pair(a, b), self.methods(a, b)
        if not pair.deals:
            return None
        low, high = methods.gap_interval(pair.only_a, pair.only_b, pair.deals, pair.undecided)
        row = {
            "a": a.id,
            "b": b.id,
            "a_label": self.labels[a.id].text,
            "b_label": self.labels[b.id].text,
            "deals": pair.deals,
            "undecided": pair.undecided,
            "only_a": pair.only_a,
            "only_b": pair.only_b,
            "difference": pair.difference,
            "ci_low": low,
            "ci_high": high,
            "p_value": methods.gap_p_value(pair.only_a, pair.only_b),
        }
        # The solver counts cards only where it wins, and comparing just those deals would flatter it.
        if pair.cards_known == pair.deals:
            cards = methods.paired_mean(pair.cards_total, pair.cards_squares, pair.deals)
            row |= dict(zip(_CARDS_COLUMNS, cards, strict=True))
        return row
