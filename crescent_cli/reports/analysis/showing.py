"""Picks out the comparisons that people are shown, and turns them to face one group."""

from typing import Any, NamedTuple

import pandas as pd

from crescent_cli.reports.analysis.divisions import Division, Standings
from crescent_cli.runs.labels import OTHER_ROLE
from crescent_cli.runs.sequential import LEVEL
from crescent_cli.text import listed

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


class Shown(NamedTuple):
    """Comparisons under a title."""

    title: str
    pairs: pd.DataFrame
    """Each has a `label`, and says whether it is `clear`. A `difference` that is unknown is NaN."""
    corrected_for: int
    """How many pairs Holm's correction allowed for."""
    note: str = ""

    @classmethod
    def of(cls, title: str, pairs: pd.DataFrame, labels: list[str], corrected_for: int) -> "Shown":
        known = pd.Series([not is_unknown(pair) for pair in rows(pairs)], pairs.index, bool)
        clear = [is_clear(pair) for pair in rows(pairs)]
        pairs = pairs.assign(label=labels, clear=clear, difference=pairs["difference"].where(known))
        return cls(title, pairs, corrected_for)

    @property
    def withheld(self) -> bool:
        """Whether some interval misses zero though its gap is not clear."""
        return any(not pair.clear and not pair.ci_low <= 0 <= pair.ci_high for pair in rows(self.pairs))


def rows(frame: pd.DataFrame) -> list[Any]:
    """A frame's rows, with its columns as attributes."""
    return list(frame.itertuples(index=False))


def flipped(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The same comparisons with `a` and `b` exchanged."""
    frame = comparisons.rename(columns=dict(_MIRRORS) | {right: left for left, right in _MIRRORS})
    frame[_SIGNED] = -frame[_SIGNED]
    return frame[comparisons.columns]


def from_centre(division: Division) -> pd.DataFrame:
    """The comparisons of a division's baseline or leader, with that group as `a`, closest rival first."""
    pairs = division.pairs
    sides = pairs[pairs["a"] == division.centre], flipped(pairs[pairs["b"] == division.centre])
    return pd.concat(sides).sort_values(["difference", "cards_difference"], ascending=[True, False])


def is_clear(pair: Any) -> bool:
    """Whether the win rates differ beyond doubt, however the undecided deals turn out."""
    return pair.p_adjusted < LEVEL and not pair.ci_low <= 0 <= pair.ci_high


def is_unknown(pair: Any) -> bool:
    """Whether the undecided deals could wipe out the lead, which then says nothing of the gap."""
    return bool(pair.undecided) and pair.undecided >= abs(pair.only_a - pair.only_b)


def shown_pairs(standings: Standings) -> Shown:
    """All pairs if they are few, or else each group against its baseline or leader. There must be some."""
    divisions = [division for division in standings.divisions if not division.pairs.empty]
    pairs, tested = pd.concat(division.pairs for division in divisions), len(standings.pairs)
    centres = list(dict.fromkeys(division.names[division.centre] for division in divisions))
    if not standings.has_baseline:
        if not standings.within and len(pairs) <= MAX_SHOWN_PAIRS:
            labels = [f"{pair.a_label} vs {pair.b_label}" for pair in rows(pairs)]
            return Shown.of("the first group minus the second", pairs, labels, tested)
        pairs = pd.concat(flipped(from_centre(division)) for division in divisions)
    centre = "baseline" if standings.has_baseline else "leader"
    title = f"each group minus the {centre}"
    if standings.within:
        title = f"each {OTHER_ROLE[standings.within]} minus its {standings.within}'s {centre}"
    if len(centres) == 1:
        return Shown.of(f"{title}, {centres[0]}", pairs, pairs["a_label"].tolist(), tested)
    note = f"The {centre}s are {listed(list(dict.fromkeys(pairs['b_label'])), '; ')}."
    return Shown.of(title, pairs, pairs["a_label"].tolist(), tested)._replace(note=note)
