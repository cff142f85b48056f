"""Decides which groups are compared with which: all of them, or those that share a policy or a strategy."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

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
