"""Counts for pairs of groups on their shared deals. Stopping early and every comparison rest on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crescent_cli.game.outcomes import NULL, UNKNOWN, WON
from crescent_cli.runs.groups import Group


class Gap(NamedTuple):
    """Two groups on the deals that both played."""

    only_a: int
    only_b: int
    deals: int
    undecided: int

    @property
    def difference(self) -> float:
        return (self.only_a - self.only_b) / self.deals


class PairCounts:
    """Square tables, in which a group's place is its place in `groups`."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.places = {group: place for place, group in enumerate(groups)}
        self._shared, self._decided, self._won, self._only = np.zeros((4, len(groups), len(groups)), np.int64)

    def add(self, groups: Sequence[Group], ends: np.ndarray) -> None:
        """`ends` has a line for each of some groups and a cell for each deal, NULL where there is no row."""
        cells = np.ix_(*[[self.places[group] for group in groups]] * 2)
        played = ends != NULL
        won = ends == WON
        decided = played & (ends != UNKNOWN)
        self._shared[cells] += paired_sums(played, played)
        self._decided[cells] += paired_sums(decided, decided)
        self._won[cells] += paired_sums(won, played)
        self._only[cells] += paired_sums(won, decided & ~won)

    def gap(self, group_a: Group, group_b: Group) -> Gap:
        a, b = self.places[group_a], self.places[group_b]
        deals = int(self._shared[a, b])
        return Gap(int(self._only[a, b]), int(self._only[b, a]), deals, deals - int(self._decided[a, b]))

    def deals(self, group: Group) -> int:
        return self.gap(group, group).deals

    def wins(self, group: Group, beside: Group | None = None) -> int:
        """On all its deals, or on those that it shares with another group."""
        return int(self._won[self.places[group], self.places[beside or group]])


def paired_sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right.T`, exactly. Only floats multiply fast, and no caller has as many as 2^24 deals."""
    # Most groups have played and decided every deal, and against those a plain sum will do.
    partial = ~(right == 1).all(axis=1)
    kind = np.float32 if left.dtype == bool else np.float64
    sums = np.empty((len(left), len(right)), np.int64)
    if not partial.all():
        sums[:, ~partial] = left.sum(axis=1, dtype=np.int64, keepdims=True)
    if partial.any():
        sums[:, partial] = left.astype(kind) @ right[partial].astype(kind).T
    return sums
