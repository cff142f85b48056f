"""`--precision`: the rounds of a simulation, and which groups play on after each. It knows no processes."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum

import numpy as np

from crescent_cli.runs import sequential
from crescent_cli.runs.groups import Group, divide
from crescent_cli.runs.pairs import Gap, PairCounts

FIRST_ROUND = 500
ROUND_UNIT = 250
ROUND_SHARE = 8
"""A round adds an eighth to the deals, so little is played after the answer is in. Looking is free."""
LARGEST_ROUND = 250_000


class Reason(StrEnum):
    """Why a contest stopped, from the most conclusive to the least."""

    CLEAR = "clear"
    PRECISE = "precise"
    UNDECIDED = "undecided"
    """More deals would not help: those that the solver leaves unknown keep the interval wide."""
    CAP = "cap"


def rounds(deals: range) -> Iterator[range]:
    """The rounds depend on nothing that is played, and a higher cap only adds to them."""
    done = 0
    size = FIRST_ROUND
    while done < len(deals):
        yield deals[done : done + size]
        done += size
        size = min(ROUND_UNIT * math.ceil(done / ROUND_SHARE / ROUND_UNIT), LARGEST_ROUND)


def fields_of(groups: Sequence[Group]) -> list[list[Group]]:
    """Who competes: each policy's strategies; or, where no policy has several, all the policies."""
    by_policy = divide(groups, "policy")
    return by_policy if len(by_policy) < len(groups) else [list(groups)]


def contests(groups: Sequence[Group], points: float) -> list["Contest"]:
    fields = fields_of(groups)
    pairs = sum(math.comb(len(field), 2) for field in fields)
    counts = PairCounts(groups)
    return [Contest(field, points / 100, pairs, counts) for field in fields]


class Contest:
    """Groups that are compared with the best among them. `pairs` and `counts` are those of all contests."""

    def __init__(self, groups: list[Group], precision: float, pairs: int, counts: PairCounts) -> None:
        self.groups = groups
        self._precision = precision
        self._pairs = pairs
        self.counts = counts
        self.dropped: set[Group] = set()
        self.reason = Reason.CAP
        """Until there is a better one."""

    @property
    def playing(self) -> list[Group]:
        return [group for group in self.groups if group not in self.dropped and self.reason == Reason.CAP]

    def judge(self, ends: Mapping[Group, np.ndarray]) -> None:
        """Takes a round's `end` of each deal for the groups that are playing, NULL where one was skipped."""
        if not (playing := self.playing):
            return
        self.counts.add(playing, np.array([ends[group] for group in playing]))
        best = max(playing, key=self.counts.wins)
        gaps = {group: self.counts.gap(best, group) for group in playing if group != best}
        self.dropped |= {group for group, gap in gaps.items() if self._is_clear(gap)}
        if len(self.groups) == 1:
            self.reason = self._state_of_rate(best)
        else:
            states = [self._state_of_gap(gap) for group, gap in gaps.items() if group not in self.dropped]
            self.reason = weakest(states)

    def _is_clear(self, gap: Gap) -> bool:
        """By Bonferroni's correction, which unlike Holm's cannot be undone by other pairs' later deals."""
        ahead = gap.only_a
        behind = gap.only_b + gap.undecided
        return ahead > behind and sequential.gap_p_value(ahead, behind) * self._pairs < sequential.LEVEL

    def _state_of_gap(self, gap: Gap) -> Reason:
        def is_known(undecided: int) -> bool:
            return all(
                sequential.gap_is_above(a, b + undecided, gap.deals, (a - b) / gap.deals - self._precision)
                for a, b in [(gap.only_a, gap.only_b), (gap.only_b, gap.only_a)]
            )

        return self._state(is_known, gap.deals, gap.undecided)

    def _state_of_rate(self, group: Group) -> Reason:
        wins = self.counts.wins(group)
        _, _, deals, unknown = self.counts.gap(group, group)

        def is_known(undecided: int) -> bool:
            ends = (wins, wins / deals), (deals - wins - undecided, 1 - wins / deals)
            return all(sequential.rate_is_above(count, deals, rate - self._precision) for count, rate in ends)

        return self._state(is_known, deals, unknown)

    def _state(self, is_known: Callable[[int], bool], deals: int, undecided: int) -> Reason:
        """`is_known` says whether both ends of an interval are near enough, given so many undecided deals."""
        if not deals or not is_known(0):
            return Reason.CAP
        if is_known(undecided):
            return Reason.PRECISE
        return Reason.UNDECIDED if undecided / deals > self._precision / 2 else Reason.CAP


def weakest(reasons: Iterable[Reason]) -> Reason:
    return max(reasons, key=list(Reason).index, default=Reason.CLEAR)
