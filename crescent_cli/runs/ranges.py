"""Sets of deals, as ascending lists of ranges that do not touch."""

from bisect import bisect_right
from collections.abc import Iterable

import numpy as np

Ranges = list[range]


def merged(ranges: Iterable[range]) -> Ranges:
    """The union of any ranges."""
    union: Ranges = []
    for deals in sorted(filter(None, ranges), key=lambda deals: deals.start):
        if union and deals.start <= union[-1].stop:
            union[-1] = range(union[-1].start, max(union[-1].stop, deals.stop))
        else:
            union.append(deals)
    return union


def within(ranges: Ranges, bounds: range) -> Ranges:
    """The deals of `ranges` that lie in `bounds`."""
    inside: Ranges = []
    for place in range(bisect_right(ranges, bounds.start, key=lambda deals: deals.stop), len(ranges)):
        shared = range(max(ranges[place].start, bounds.start), min(ranges[place].stop, bounds.stop))
        if not shared:
            break
        inside.append(shared)
    return inside


def without(ranges: Ranges, removed: Ranges) -> Ranges:
    """The deals of `ranges` that are not in `removed`."""
    left: Ranges = []
    for deals in ranges:
        start = deals.start
        for hole in within(removed, deals):
            left.append(range(start, hole.start))
            start = hole.stop
        left.append(range(start, deals.stop))
    return list(filter(None, left))


def first(ranges: Ranges, count: int) -> Ranges:
    """The lowest so many deals."""
    taken: Ranges = []
    for deals in ranges:
        if count <= 0:
            break
        taken.append(deals[:count])
        count -= len(deals)
    return taken


def size(ranges: Iterable[range]) -> int:
    return sum(map(len, ranges))


def from_deals(deals: np.ndarray) -> Ranges:
    """The ranges that ascending deals make up."""
    if not len(deals):
        return []
    breaks = np.flatnonzero(np.diff(deals) != 1)
    firsts = deals[np.append(0, breaks + 1)].tolist()
    lasts = deals[np.append(breaks, -1)].tolist()
    return [range(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]


def to_deals(ranges: Ranges) -> np.ndarray:
    """The reverse."""
    # The last deal's `stop` is too large for an int64.
    starts = np.array([deals.start for deals in ranges], np.int64)
    sizes = np.array([len(deals) for deals in ranges], np.int64)
    return np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)
