"""The best few of many positions, without repeats: what a beam keeps of each level."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.dealer import mix
from crescent_cli.engine.native.intrinsics import copy_record, shift_right
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.position import POSITION
from crescent_cli.engine.records import Array, Record, record_type

NODE = record_type(
    pos=POSITION,
    parent=np.int32,  # where the beam recorded the position before this one
    choice=np.int32,  # how it came from there
    moves=np.int32,  # since the search began, leaving out any that prepare a reshuffle
)
SIZES = record_type(count=np.int64, capacity=np.int64, generation=np.int64)
SEEN = record_type(score=np.int64, generation=np.int64)
Node = Record
NODE_BITS = 24
MAX_CAPACITY = 1 << NODE_BITS
SEEN_PER_NODE = 8
MAX_PROBES = 16


class Shortlist(NamedTuple):
    sizes: Record
    nodes: Array
    heap: Array  # (score << NODE_BITS) | place in `nodes`, worst first
    seen: Array  # a hash set of the scores admitted


def new_shortlist(capacity: int) -> Shortlist:
    if capacity > MAX_CAPACITY:
        raise ValueError(f"a shortlist holds at most {MAX_CAPACITY} positions")
    sizes = np.array([(0, capacity, 0)], SIZES)[0]
    seen = np.zeros(1 << (SEEN_PER_NODE * capacity).bit_length(), SEEN)
    return Shortlist(sizes, np.empty(capacity, NODE), np.empty(capacity, np.int64), seen)


@inline
def clear(shortlist: Shortlist) -> None:
    shortlist.sizes.count = 0
    shortlist.sizes.generation += 1


@inline
def has_room_for(shortlist: Shortlist, score: int) -> bool:
    return shortlist.sizes.count < shortlist.sizes.capacity or score > shortlist.heap[0] >> NODE_BITS


@inner
def offer(shortlist: Shortlist, node: Node, score: int) -> None:
    """Keeps a copy of the node if it is among the best so far.

    Equal scores count as repeats, which also merges positions that differ only in the order of the piles
    or in which copy of a card lies where.
    """
    sizes = shortlist.sizes
    heap = shortlist.heap
    full = sizes.count == sizes.capacity
    if not (has_room_for(shortlist, score) and _is_first_with(shortlist, score)):
        return
    place = heap[0] & (MAX_CAPACITY - 1) if full else sizes.count
    copy_record(shortlist.nodes[place], node)
    entry = (score << NODE_BITS) | place
    if full:
        at = 0
        child = 1
        while child < sizes.count:
            child += child + 1 < sizes.count and heap[child + 1] < heap[child]
            if heap[child] >= entry:
                break
            heap[at] = heap[child]
            at = child
            child = 2 * child + 1
    else:
        at = sizes.count
        sizes.count += 1
        while at and heap[(at - 1) // 2] > entry:
            heap[at] = heap[(at - 1) // 2]
            at = (at - 1) // 2
    heap[at] = entry


@inline
def _is_first_with(shortlist: Shortlist, score: int) -> bool:
    first = shift_right(mix(score), 32)
    for probe in range(MAX_PROBES):
        entry = shortlist.seen[(first + probe) & (len(shortlist.seen) - 1)]
        if entry.generation != shortlist.sizes.generation:
            entry.score = score
            entry.generation = shortlist.sizes.generation
            return True
        if entry.score == score:
            return False
    return True
