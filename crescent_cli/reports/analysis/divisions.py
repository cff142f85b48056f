"""Which groups are compared with which, and which of those comparisons people are shown.

A *division* is all the groups, or those that share a policy or a strategy.
"""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from crescent_cli.errors import InputError
from crescent_cli.reports.analysis.comparisons import Evidence
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import (
    OTHER_ROLE,
    Labels,
    RoleName,
    called,
    fitting,
    only,
    played_by,
    resolve_group,
)
from crescent_cli.runs.sequential import LEVEL
from crescent_cli.text import listed


@dataclass(frozen=True)
class Division:
    """Groups that are compared with one another."""

    name: str
    """What they share. Empty if they are all the groups."""
    names: Mapping[str, str]
    """What sets each group apart from the others here, by id, best first."""
    pairs: pd.DataFrame
    baseline: str | None

    @cached_property
    def centre(self) -> str:
        """The baseline's id, or else the leader's: the group that trails the fewest others on shared deals.

        Overall win rates only break ties, because groups may have played different deals.
        """
        pairs = self.pairs
        trails = pd.concat([pairs["a"][pairs["difference"] < 0], pairs["b"][pairs["difference"] > 0]])
        counts, compared = trails.value_counts(), {*pairs["a"], *pairs["b"]} or self.names
        entrants = (name for name in self.names if name in compared)
        return self.baseline or min(entrants, key=lambda name: counts.get(name, 0))


@dataclass(frozen=True)
class Standings:
    """Divisions whose pairs are corrected together."""

    within: RoleName | None
    divisions: list[Division]
    pairs: pd.DataFrame

    @property
    def has_baseline(self) -> bool:
        return any(division.baseline for division in self.divisions)


def divide(groups: Sequence[Group], within: RoleName | None) -> list[list[Group]]:
    """The groups of each division, in order. Those within a policy or a strategy share their rules too."""
    rivals = defaultdict(list)
    for group in groups:
        rivals[within and (group.rules, played_by(group, within))].append(group)
    return list(rivals.values())


def baselines(groups: Sequence[Group], labels: Labels, within: RoleName | None, text: str) -> set[Group]:
    """The group that `text` names in each division that has one. Within a policy, it names a strategy."""
    if within is None:
        return {resolve_group(groups, text, labels, suggest_within=True)}
    role = OTHER_ROLE[within]
    # A group's id or label stands for its own strategy, or policy.
    text = next((played_by(group, role)[0] for group in called(groups, text, labels)), text.strip())
    bases = set()
    for rivals in divide(groups, within):
        matches = [group for group in rivals if getattr(labels[group.id], role) == text]
        if matches := matches or fitting(rivals, text, role):
            bases.add(only(matches, text))
    if not bases:
        known = dict.fromkeys(
            getattr(labels[group.id], role) or played_by(group, role)[0] for group in groups
        )
        raise InputError(
            f"within each {within} the baseline is a {role}, and none is called {text!r}. "
            f"Give one of: {listed(list(known))}"
        )
    return bases


def standings(
    evidence: Evidence,
    ranked: Sequence[Group],
    within: RoleName | None = None,
    bases: Set[Group] = frozenset(),
) -> Standings:
    """Every pair of each division, or else each group against the one of `bases` that is in its division."""
    entries = [(groups, next(iter(bases & {*groups}), None)) for groups in divide(ranked, within)]
    wanted: list[tuple[Group, Group]] = []
    for groups, base in entries:
        if base:
            wanted += [(group, base) for group in groups if group != base]
        elif not bases:
            wanted += itertools.combinations(groups, 2)
    pairs = evidence.compare(wanted)
    divisions = [_division(evidence.labels, groups, within, pairs, base) for groups, base in entries]
    return Standings(within, divisions, pairs)


def between_leaders(overall: Standings, parts: Standings) -> Standings:
    """The leaders of `parts` against each other. They were picked from all groups, so all pairs count."""
    (everyone,), leaders = overall.divisions, [division.centre for division in parts.divisions]
    pairs = overall.pairs[overall.pairs["a"].isin(leaders) & overall.pairs["b"].isin(leaders)]
    names = {name: text for name, text in everyone.names.items() if name in leaders}
    return replace(overall, divisions=[Division("", names, pairs, None)])


def _division(
    labels: Labels, groups: Sequence[Group], within: RoleName | None, pairs: pd.DataFrame, base: Group | None
) -> Division:
    name, names = "", {group.id: labels[group.id].text for group in groups}
    if within:
        name = labels[groups[0].id]._replace(**{OTHER_ROLE[within]: ""}).text
        names = {key: getattr(labels[key], OTHER_ROLE[within]) or text for key, text in names.items()}
    return Division(name, names, pairs[pairs["a"].isin(names)], base.id if base else None)


# ---- The comparisons that are shown, turned to face one group.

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
