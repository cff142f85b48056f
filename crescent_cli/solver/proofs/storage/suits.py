"""The search of one suit alone: in what order can its chains leave, with room for its cards each time?

A state is the set of the suit's chains that have gone. Chains leave a pile from the top, so counting them
pile by pile numbers the states without gaps. There are at most 3^8 * 2^8, for 24 chains on 16 piles.
"""

import numpy as np

from crescent_cli.engine.native.intrinsics import as_int, has_bit, pop_lowest
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.position import RANK_COUNT, Array, Record
from crescent_cli.solver.proofs.storage.room import COPIES, Room, has_room

MAX_CHAINS = COPIES * (RANK_COUNT - 1)
"""Of one suit: all its cards but the two that start its foundations."""

_CHAIN = np.dtype(
    [
        ("shows_after", np.int64),  # the suit's chains that must have gone, as a mask
        ("leaves_after", np.int64),
        ("base", np.int64),  # censuses
        ("loose", np.int64),
        ("weight", np.int64),  # what its going adds to the state's number
    ]
)
_VISIT = np.dtype([("gone", np.int64), ("number", np.int64), ("untried", np.int64)])
SUIT_SEARCH = np.dtype(
    [
        ("chains", _CHAIN, MAX_CHAINS),
        ("count", np.int64),
        ("due", np.int64),  # the chains that have to go, as a mask
        ("founded", np.int64),  # a census of the foundations
        ("states", np.int64),  # searched so far
        ("ever_gone", np.int64),  # in any of those
        ("path", _VISIT, MAX_CHAINS + 1),  # each move takes a chain
    ]
)
SuitSearch = Record


@kernel
def runs_out(search: SuitSearch, seen: Array, room: Room, most_states: int) -> bool:
    """Whether it is proved, within so many states, that the chains that are due cannot all go."""
    depth = as_int(0)
    while depth >= 0:
        visit = search.path[depth]
        if not search.due & ~visit.gone or search.states > most_states:
            return False
        if not seen[visit.number]:
            seen[visit.number], visit.untried = True, _free_to_leave(search, room, visit.gone)
            search.states += 1
            search.ever_gone |= visit.gone
        if visit.untried:
            chain, visit.untried = pop_lowest(visit.untried)
            depth += 1
            child = search.path[depth]
            child.gone, child.untried = visit.gone | (1 << chain), 0
            child.number = visit.number + search.chains[chain].weight
        else:
            depth -= 1
    return True


@inline
def _free_to_leave(search: SuitSearch, room: Room, gone: int) -> int:
    """The chains whose base can go next, as a mask."""
    moved, bases, ready, free = search.founded, as_int(0), as_int(0), as_int(0)
    for index in range(search.count):
        chain = search.chains[index]
        if has_bit(gone, index):
            moved += chain.loose + chain.base
        elif not chain.shows_after & ~gone:
            moved += chain.loose
            bases += chain.base
            ready |= (not chain.leaves_after & ~gone) << index
    while ready:
        index, ready = pop_lowest(ready)
        free |= has_room(room, moved, bases, search.chains[index].base) << index
    return free
