"""Decides which groups are compared with which: all of them, or those that share a policy or a strategy."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from crescent_cli.errors import InputError
from crescent_cli.reports.analysis.comparisons import Evidence
from crescent_cli.reports.analysis.labels import OTHER_PART, Labels, Part, played_by
from crescent_cli.reports.analysis.naming import called, fitting, only, resolve_group
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.reading import listed


@dataclass(frozen=True)
class Contest:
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
    """Contests whose pairs are corrected together."""

    within: Part | None
    contests: list[Contest]
    pairs: pd.DataFrame

    @property
    def has_baseline(self) -> bool:
        return any(contest.baseline for contest in self.contests)


def divide(groups: Sequence[Group], within: Part | None) -> list[list[Group]]:
    """The groups of each contest, in order. Those within a policy or a strategy share their rules too."""
    divisions = defaultdict(list)
    for group in groups:
        divisions[within and (group.rules, played_by(group, within))].append(group)
    return list(divisions.values())


def baselines(groups: Sequence[Group], labels: Labels, within: Part | None, text: str) -> set[Group]:
    """The group that `text` names in each contest that has one. Within a policy, it names a strategy."""
    if within is None:
        return {resolve_group(groups, text, labels, suggest_within=True)}
    part = OTHER_PART[within]
    # A group's id or label stands for its own strategy, or policy.
    text = next((played_by(group, part)[0] for group in called(groups, text, labels)), text.strip())
    bases = set()
    for rivals in divide(groups, within):
        matches = [group for group in rivals if getattr(labels[group.id], part) == text]
        if matches := matches or fitting(rivals, text, part):
            bases.add(only(matches, text))
    if not bases:
        known = dict.fromkeys(
            getattr(labels[group.id], part) or played_by(group, part)[0] for group in groups
        )
        raise InputError(
            f"within each {within} the baseline is a {part}, and none is called {text!r}. "
            f"Give one of: {listed(list(known))}"
        )
    return bases


def standings(
    evidence: Evidence, ranked: Sequence[Group], within: Part | None = None, bases: Set[Group] = frozenset()
) -> Standings:
    """Every pair of each contest, or else each group against the one of `bases` that is in its contest."""
    divisions = [(groups, next(iter(bases & {*groups}), None)) for groups in divide(ranked, within)]
    wanted: list[tuple[Group, Group]] = []
    for groups, base in divisions:
        if base:
            wanted += [(group, base) for group in groups if group != base]
        elif not bases:
            wanted += itertools.combinations(groups, 2)
    pairs = evidence.compare(wanted)
    contests = [_contest(evidence.labels, groups, within, pairs, base) for groups, base in divisions]
    return Standings(within, contests, pairs)


def between_leaders(overall: Standings, parts: Standings) -> Standings:
    """The leaders of `parts` against each other. They were picked from all groups, so all pairs count."""
    (everyone,), leaders = overall.contests, [contest.centre for contest in parts.contests]
    pairs = overall.pairs[overall.pairs["a"].isin(leaders) & overall.pairs["b"].isin(leaders)]
    names = {name: text for name, text in everyone.names.items() if name in leaders}
    return replace(overall, contests=[Contest("", names, pairs, None)])


def _contest(
    labels: Labels, groups: Sequence[Group], within: Part | None, pairs: pd.DataFrame, base: Group | None
) -> Contest:
    name, names = "", {group.id: labels[group.id].text for group in groups}
    if within:
        name = labels[groups[0].id]._replace(**{OTHER_PART[within]: ""}).text
        names = {key: getattr(labels[key], OTHER_PART[within]) or text for key, text in names.items()}
    return Contest(name, names, pairs[pairs["a"].isin(names)], base.id if base else None)
