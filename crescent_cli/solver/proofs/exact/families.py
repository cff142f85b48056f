"""Families: all the arrangements of a suit that reversible moves connect, and the ways out of them.

A family's arrangements are consecutive rows of one table. Each is worked out once, whatever the other
suits are doing, and the four suits share the table.
"""

import numpy as np

from crescent_cli.engine.native.intrinsics import as_bool, as_int, copy_record
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.records import Record, record_type
from crescent_cli.solver.proofs.exact.arrangements import PACKED_SUIT_KEY, list_moves
from crescent_cli.solver.proofs.exact.tables import NONE, SearchState, Tables, find_or_add

FAMILY = record_type(
    first=np.int32,  # arrangements
    end=np.int32,
    listed=np.int32,  # the exits of the arrangements before this one are in the list
    first_exit=np.int32,
    last_exit=np.int32,
    entered_from=np.int32,  # the family that last listed an exit to this one
)
EXIT = record_type(before=np.int32, after=np.int32, next=np.int32)
"""An irreversible move between two arrangements. One for each pair of families is enough."""
Family = Record


@inner
def locate(search: SearchState, tables: Tables, parent: int) -> int:
    """The number of the arrangement in the table's first free row, which is kept if it is new.

    A new one joins the family of `parent`. With no parent it founds a family, and `grow_family` must
    complete that before anything else is located.
    """
    new = search.arrangements
    number = find_or_add(tables.arrangements, tables.arrangement_slots, as_int(PACKED_SUIT_KEY), new)
    if number != new:
        return number
    search.arrangements += 1
    if parent == NONE:
        family = tables.families[search.families]
        family.first = family.listed = new
        family.first_exit = family.last_exit = family.entered_from = NONE
        search.families += 1
    tables.arrangements[new].parent = parent
    tables.arrangements[new].family = search.families - 1
    tables.families[search.families - 1].end = new + 1
    return new


@inline
def grow_family(search: SearchState, tables: Tables) -> None:
    """Tries every reversible move from the next arrangement of the newest family."""
    mover = tables.mover
    list_moves(tables.arrangements[search.grown], as_bool(True), mover)
    for move in range(mover.count):
        copy_record(tables.arrangements[search.arrangements], mover.results[move])
        locate(search, tables, search.grown)
    search.grown += 1


@inline
def list_exits(search: SearchState, tables: Tables, number: int) -> None:
    """Adds to a family's list the exits of its next arrangement.

    One that leads to a new family ends the call. The next call starts that arrangement again.
    """
    family = tables.families[number]
    mover = tables.mover
    list_moves(tables.arrangements[family.listed], as_bool(False), mover)
    for move in range(mover.count):
        copy_record(tables.arrangements[search.arrangements], mover.results[move])
        after = locate(search, tables, as_int(NONE))
        reached = tables.families[tables.arrangements[after].family]
        if reached.entered_from != number:
            reached.entered_from = number
            _append_exit(search, tables, family, after)
        if search.grown < search.arrangements:
            return
    family.listed += 1


@inline
def _append_exit(search: SearchState, tables: Tables, family: Family, after: int) -> None:
    new = tables.exits[search.exits]
    new.before = family.listed
    new.after = after
    new.next = NONE
    if family.last_exit == NONE:
        family.first_exit = search.exits
    else:
        tables.exits[family.last_exit].next = search.exits
    family.last_exit = search.exits
    search.exits += 1
