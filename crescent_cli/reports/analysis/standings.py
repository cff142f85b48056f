"""Picks out the comparisons that people are shown, and turns them to face one group."""

from typing import Any

import pandas as pd

from crescent_cli.reports.analysis.statistics import LEVEL
from crescent_cli.reports.analysis.summary import Report

MAX_SHOWN_PAIRS = 10
"""With more pairs than this, tables and charts keep to the leader's."""

_MIRRORS = (
    ("a", "b"),
    ("a_label", "b_label"),
    ("only_a", "only_b"),
    ("ci_low", "ci_high"),
    ("cards_ci_low", "cards_ci_high"),
)
_SIGNED = ["difference", "ci_low", "ci_high", "cards_difference", "cards_ci_low", "cards_ci_high"]


def rows(frame: pd.DataFrame) -> list[Any]:
    """A frame's rows, with its columns as attributes."""
    return list(frame.itertuples(index=False))


def flipped(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The same comparisons with `a` and `b` exchanged."""
    frame = comparisons.rename(columns=dict(_MIRRORS) | {right: left for left, right in _MIRRORS})
    frame[_SIGNED] = -frame[_SIGNED]
    return frame[comparisons.columns]


def against_others(comparisons: pd.DataFrame, group_id: str) -> pd.DataFrame:
    """One group's comparisons with that group as `a`, closest rival first."""
    sides = comparisons[comparisons["a"] == group_id], flipped(comparisons[comparisons["b"] == group_id])
    return pd.concat(sides).sort_values(["difference", "cards_difference"], ascending=[True, False])


def leader(report: Report) -> str:
    """The id of the compared group that trails the fewest others on shared deals.

    Overall win rates only break ties, because groups may have played different deals.
    """
    pairs = report.comparisons
    behind = pd.concat([pairs["a"][pairs["difference"] < 0], pairs["b"][pairs["difference"] > 0]])
    trails = behind.value_counts()
    compared = {*pairs["a"], *pairs["b"]}
    return min(
        (name for name in report.groups["id"] if name in compared), key=lambda name: trails.get(name, 0)
    )


def is_clear(pair: Any) -> bool:
    """Whether the win rates differ beyond doubt, however the undecided deals turn out."""
    return pair.p_adjusted < LEVEL and not pair.ci_low <= 0 <= pair.ci_high


def shown_pairs(report: Report) -> tuple[str, pd.DataFrame]:
    """A title and the comparisons under it, each with a `label` and whether it is `clear`."""
    pairs = report.comparisons
    if report.baseline is not None:
        title = f"each group minus the baseline, {report.labels[report.baseline].text}"
        pairs = pairs.assign(label=pairs["a_label"])
    elif len(pairs) > MAX_SHOWN_PAIRS:
        best = leader(report)
        title = f"each group minus the leader, {report.labels[best].text}"
        pairs = flipped(against_others(pairs, best))
        pairs = pairs.assign(label=pairs["a_label"])
    else:
        title = "the first group minus the second"
        pairs = pairs.assign(label=[f"{pair.a_label} vs {pair.b_label}" for pair in rows(pairs)])
    return title, pairs.assign(clear=[is_clear(pair) for pair in rows(pairs)])
