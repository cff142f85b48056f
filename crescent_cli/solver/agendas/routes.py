"""Real moves for one suit's part of an agenda. Once the order is fixed, the suits do not affect each other.

The suit's *script* lists what happens to it: a chain of its own shows, or leaves. Between those events, the
search tries the suit's arrangements breadth first, and it goes back to an earlier event when they run out.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.layout import LAYOUT, Layout, lay_out
from crescent_cli.engine.native.intrinsics import as_bool, as_int, copy_record
from crescent_cli.engine.native.jit import inline, inner, kernel
from crescent_cli.engine.position import MAX_LEGAL_MOVES, Position
from crescent_cli.engine.records import Array, new_record, record_type
from crescent_cli.solver.proofs.exact import arrangements
from crescent_cli.solver.proofs.exact.phase import PHASE, Phase, begin_phase, move_between, uncover
from crescent_cli.solver.proofs.exact.tables import NONE, SLOT, SLOTS_PER_ROW, find_or_add
from crescent_cli.solver.proofs.room.search import MAX_CHAINS

_ROWS = 2**14
_MOST_ROWS = _ROWS - MAX_LEGAL_MOVES
"""It gives up after this many. One arrangement adds at most a row for each legal move."""

EVENT = record_type(card=np.int64, shows=np.bool_)
"""The index in the layout of a chain's top card if it shows, or of its base if it leaves."""
_QUEUE = record_type(first=np.int64, last=np.int64)


class _Workspace(NamedTuple):
    layout: Layout
    phase: Phase
    mover: arrangements.Mover
    rows: Array  # arrangements. Each can come before just one event, since bases never return.
    slots: Array
    queues: Array  # by event, the rows still to be tried, and one more for the end of the script
    queued_next: Array  # by row


class Router:
    def __init__(self, pos: Position) -> None:
        self._space = _Workspace(
            new_record(LAYOUT),
            new_record(PHASE),
            arrangements.new_mover(pos),
            np.zeros(_ROWS, arrangements.PACKED_SUIT),
            np.empty(_ROWS * SLOTS_PER_ROW, SLOT),
            np.empty(2 * MAX_CHAINS + 1, _QUEUE),
            np.empty(_ROWS, np.int64),
        )
        lay_out(pos, self._space.layout)

    def follow(self, suit: int, script: Array) -> tuple[int, int]:
        """How many of the script's events were reached, and the work that this took."""
        self._space.slots.fill(NONE)
        self._space.queues["first"] = NONE
        return _follow(self._space, suit, script)

    def moves(self, suit: int, script: Array) -> list[list[int]]:
        """For a script that can be followed to its end, the move codes that make each chain leave."""
        self.follow(suit, script)
        rows = self._space.rows
        row = self._space.queues[len(script)]["first"]
        path = []
        while row != NONE:
            path.append(rows[row])
            row = rows[row]["parent"]
        runs: list[list[int]] = [[]]
        for before, after in pairwise(reversed(path)):
            if after["bases"] <= before["bases"]:
                runs[-1].append(move_between(self._space.phase, suit, before, after))
            if after["bases"] < before["bases"]:
                runs.append([])
        return runs[:-1]


@kernel
def _follow(space: _Workspace, suit: int, script: Array) -> tuple[int, int]:
    begin_phase(space.phase, space.layout)
    rows = space.rows
    queues = space.queues
    start = space.rows[0]
    start.chains = start.bases = 0
    start.up, start.down = space.layout.up[suit], space.layout.down[suit]
    at, furthest = as_int(0), as_int(0)
    count = _add_if_new(space, as_int(0), as_int(NONE), at)
    while 0 <= at < len(script) and count < _MOST_ROWS:
        row = queues[at].first
        if row == NONE:
            at -= 1
            continue
        queues[at].first = space.queued_next[row]
        if script[at].shows:
            copy_record(rows[count], rows[row])
            uncover(space.phase, space.layout, script[at].card, rows[count])
            count = _add_if_new(space, count, row, at + 1)
        else:
            count = _add_moves(space, count, row, at, 1 << space.phase.tag[script[at].card])
        at += queues[at + 1].first != NONE
        furthest = max(furthest, at)
    return furthest, count


@inline
def _add_moves(space: _Workspace, count: int, row: int, event: int, base: int) -> int:
    """Adds where a row's moves lead, if they take the base that is due or none. Returns the new count."""
    rows = space.rows
    mover = space.mover
    for reversible in (as_bool(True), as_bool(False)):
        arrangements.list_moves(rows[row], reversible, mover)
        for move in range(mover.count):
            taken = mover.results[move].bases ^ rows[row].bases
            if taken == 0 or taken == base:
                copy_record(rows[count], mover.results[move])
                count = _add_if_new(space, count, row, event + (taken == base))
    return count


@inner
def _add_if_new(space: _Workspace, new: int, parent: int, event: int) -> int:
    """Keeps the first free row, `new`, and queues it for an event. Returns the next free row."""
    if find_or_add(space.rows, space.slots, arrangements.PACKED_SUIT_KEY, new) != new:
        return new
    queue = space.queues[event]
    if queue.first == NONE:
        queue.first = new
    else:
        space.queued_next[queue.last] = new
    queue.last = new
    space.queued_next[new] = NONE
    space.rows[new].parent = parent
    return new + 1
