"""Which groups are compared with which.

A *division* is all the groups, or those that share a policy, a strategy or both.
"""

import itertools
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from crescent_cli.reports.analysis.comparisons import Comparison, Evidence
from crescent_cli.runs.groups import Group, Within, divide


@dataclass(frozen=True)
class Division:
    """Groups that are compared with one another, best first."""

    groups: list[Group]
    pairs: list[Comparison]
    baseline: Group | None = None

    @cached_property
    def centre(self) -> Group:
        """The baseline, or else the leader: the group that trails the fewest others on shared deals.

        Overall win rates only break ties, because groups may have played different deals.
        """
        trails = Counter(p.b if p.gap.difference > 0 else p.a for p in self.pairs if p.gap.difference)
        compared = {group for pair in self.pairs for group in (pair.a, pair.b)} or self.groups
        return self.baseline or min((g for g in self.groups if g in compared), key=trails.__getitem__)

    def against(self, group: Group) -> list[Comparison]:
        """Each group that is compared with this one, minus it. The best comes first."""
        own = (pair for pair in self.pairs if group in (pair.a, pair.b))
        pairs = [pair if pair.b == group else pair.flipped() for pair in own]
        return sorted(pairs, key=lambda pair: (-pair.gap.difference, self.groups.index(pair.a)))

    @cached_property
    def gaps(self) -> dict[Group, Comparison]:
        return {pair.a: pair for pair in self.against(self.centre)}

    @property
    def order(self) -> list[Group]:
        """As tables list them: the centre, and then by the gap to it."""
        return list(dict.fromkeys([self.centre, *self.gaps, *self.groups]))

    def standing(self, group: Group) -> str:
        """In the words of every table."""
        if pair := self.gaps.get(group):
            if pair.clear:
                return "clearly ahead" if pair.gap.difference > 0 else "clearly behind"
            return "not clear*" if pair.withheld else "not clear"
        if group != self.centre or not self.pairs:
            return "not compared"
        if self.baseline:
            return "baseline"
        beats_all = all(pair.clear and pair.gap.difference < 0 for pair in self.gaps.values())
        return "best" if beats_all else "leads"


@dataclass(frozen=True)
class Standings:
    """Divisions whose pairs are corrected together."""

    within: Within
    divisions: list[Division]

    @cached_property
    def pairs(self) -> list[Comparison]:
        return [pair for division in self.divisions for pair in division.pairs]

    @property
    def compared(self) -> list[Division]:
        return [division for division in self.divisions if division.pairs]

    @property
    def has_baseline(self) -> bool:
        return any(division.baseline for division in self.divisions)

    @property
    def centre(self) -> str:
        """What each group's gap is measured from."""
        if self.within == "player":
            return "the same player's baseline"
        owner = f"its {self.within}'s" if self.within else "the"
        return f"{owner} {'baseline' if self.has_baseline else 'leader'}"

    @property
    def withheld(self) -> str:
        """The note for a star in a standing, if there is one."""
        if not any(pair.withheld for division in self.divisions for pair in division.gaps.values()):
            return ""
        if len(self.pairs) == 1:
            return "* Its interval misses zero, but chance alone could do that."
        return f"* Its interval misses zero, but chance alone could do that among {len(self.pairs):,} pairs."


def standings(evidence: Evidence, within: Within = None, bases: Set[Group] = frozenset()) -> Standings:
    """Every pair of each division, or else each group against the one of `bases` that is in its division."""
    entries = [(groups, next(iter(bases & {*groups}), None)) for groups in divide(evidence.ranked, within)]
    wanted: list[tuple[Group, Group]] = []
    for groups, base in entries:
        if base:
            wanted += [(group, base) for group in groups if group != base]
        elif not bases:
            wanted += itertools.combinations(groups, 2)
    pairs = evidence.compare(wanted)
    return Standings(within, [Division(groups, among(pairs, groups), base) for groups, base in entries])


def among(pairs: Sequence[Comparison], groups: Sequence[Group]) -> list[Comparison]:
    members = set(groups)
    return [pair for pair in pairs if pair.a in members and pair.b in members]
