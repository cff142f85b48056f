"""`--precision`: the rounds of a simulation, and which groups play on after each. It knows no processes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from crescent_cli.game.outcomes import NULL, UNKNOWN, WON
from crescent_cli.runs import sequential
from crescent_cli.runs.groups import Group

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


class Gap(NamedTuple):
    """Two groups on the deals that both played."""

    only_a: int
    only_b: int
    deals: int
    undecided: int


def rounds(deals: range) -> Iterator[range]:
    """The rounds depend on nothing that is played, and a higher cap only adds to them."""
    done, size = 0, FIRST_ROUND
    while done < len(deals):
        yield deals[done : done + size]
        done += size
        size = min(ROUND_UNIT * math.ceil(done / ROUND_SHARE / ROUND_UNIT), LARGEST_ROUND)


def contests(groups: Sequence[Group], points: float) -> list["Contest"]:
    """One for each policy's strategies; or, where no policy has several, one for all the policies."""
    by_policy = defaultdict(list)
    for group in groups:
        by_policy[group.policy, group.policy_version].append(group)
    fields = list(by_policy.values()) if len(by_policy) < len(groups) else [list(groups)]
    pairs = sum(math.comb(len(field), 2) for field in fields)
    return [Contest(field, points / 100, pairs) for field in fields]


class Contest:
    """Groups that are compared with the best among them. `pairs` counts those of all contests together."""

    def __init__(self, groups: list[Group], precision: float, pairs: int) -> None:
        self.groups, self._precision, self.pairs = groups, precision, pairs
        self.leader = groups[0]
        self.dropped: dict[Group, Group] = {}
        """Each group that was dropped, with the one that it was clearly behind."""
        self.reason = Reason.CAP
        """Until there is a better one."""
        self._places = {group: place for place, group in enumerate(groups)}
        self._wins = np.zeros(len(groups), np.int64)
        self._shared, self._decided, self._only = np.zeros((3, len(groups), len(groups)), np.int64)

    @property
    def playing(self) -> list[Group]:
        return [group for group in self.groups if group not in self.dropped and self.reason == Reason.CAP]

    def gap(self, group_a: Group, group_b: Group) -> Gap:
        a, b = self._places[group_a], self._places[group_b]
        deals = int(self._shared[a, b])
        return Gap(int(self._only[a, b]), int(self._only[b, a]), deals, deals - int(self._decided[a, b]))

    def judge(self, ends: Mapping[Group, np.ndarray]) -> None:
        """Takes a round's `end` of each deal for the groups that are playing, NULL where one was skipped."""
        if not (playing := self.playing):
            return
        self._count(playing, np.array([ends[group] for group in playing]))
        self.leader = max(playing, key=lambda group: self._wins[self._places[group]])
        gaps = {group: self.gap(self.leader, group) for group in playing if group != self.leader}
        self.dropped |= {group: self.leader for group, gap in gaps.items() if self._is_clear(gap)}
        if len(self.groups) == 1:
            self.reason = self._state_of_rate()
        else:
            states = [self._state_of_gap(gap) for group, gap in gaps.items() if group not in self.dropped]
            self.reason = weakest(states)

    def _count(self, playing: list[Group], ends: np.ndarray) -> None:
        places = [self._places[group] for group in playing]
        played, won = ends != NULL, ends == WON
        decided = played & (ends != UNKNOWN)
        self._wins[places] += won.sum(axis=1)
        tables = (
            (self._shared, played, played),
            (self._decided, decided, decided),
            (self._only, won, decided & ~won),
        )
        for totals, left, right in tables:
            # Only floats multiply fast, and a round's sums are exact in them.
            totals[np.ix_(places, places)] += (left.astype("f4") @ right.astype("f4").T).astype(np.int64)

    def _is_clear(self, gap: Gap) -> bool:
        """By Bonferroni's correction, which unlike Holm's cannot be undone by other pairs' later deals."""
        ahead, behind = gap.only_a, gap.only_b + gap.undecided
        return ahead > behind and sequential.gap_p_value(ahead, behind) * self.pairs < sequential.LEVEL

    def _state_of_gap(self, gap: Gap) -> Reason:
        def is_known(undecided: int) -> bool:
            return all(
                sequential.gap_is_above(a, b + undecided, gap.deals, (a - b) / gap.deals - self._precision)
                for a, b in [(gap.only_a, gap.only_b), (gap.only_b, gap.only_a)]
            )

        return self._state(is_known, gap.deals, gap.undecided)

    def _state_of_rate(self) -> Reason:
        _, _, deals, unknown = self.gap(self.leader, self.leader)
        wins = int(self._wins[0])

        def is_known(undecided: int) -> bool:
            return sequential.rate_is_above(
                wins, deals, wins / deals - self._precision
            ) and sequential.rate_is_above(
                deals - wins - undecided, deals, 1 - wins / deals - self._precision
            )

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
