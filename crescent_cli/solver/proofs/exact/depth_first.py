"""The exact search's compiled core: depth first over *nodes*, each a phase and one family per suit.

All the positions of a node share a verdict. A node's children are each exit of each family, and the
reshuffle from every combination of the four families' arrangements. The search is a loop of small units
of work with all its state in records, so it can stop after any unit and go on later.
"""

import numpy as np

from crescent_cli.engine.cards import ALL_SUITS, SUIT_COUNT, suit_of
from crescent_cli.engine.layout import (
    LAYOUT,
    Layout,
    arrange_ideally,
    reshuffle,
    unfinishable_among,
    unfinishable_suits,
)
from crescent_cli.engine.native.intrinsics import as_int, copy_record, lowest_bit, pop_lowest
from crescent_cli.engine.native.jit import inline, inner, kernel, pasted
from crescent_cli.engine.records import Array, Record, record_type
from crescent_cli.game.rules import PILES
from crescent_cli.solver.proofs.exact.families import grow_family, list_exits, locate
from crescent_cli.solver.proofs.exact.phase import Phase, begin_phase, compose, uncover
from crescent_cli.solver.proofs.exact.tables import NONE, SearchState, Tables, find_or_add, key_words

SEARCHING, WIN_FOUND, EXHAUSTED = range(3)

NODE = record_type(
    layout=np.int32,  # the phase's first
    focus=np.int32,  # the only suit that may move, or NONE
    families=(np.int32, SUIT_COUNT),
)
NODE_KEY = key_words(NODE)
LAYOUT_KEY = key_words(LAYOUT)

FRAME = record_type(
    node=NODE,
    arrived=(np.int32, SUIT_COUNT),  # the arrangements in which the node was reached
    suit=np.int32,  # whose exits are being tried; SUIT_COUNT for the reshuffles
    exit=np.int32,  # the last one tried
    chosen=(np.int32, SUIT_COUNT),  # the arrangements last reshuffled from
)
"""A node on the path from the start."""
Frame = Record


@kernel
def search_on(search: SearchState, tables: Tables, work: int, capacity: SearchState) -> None:
    """Goes on until there is a verdict, `search.work` reaches `work`, or a count passes `capacity`."""
    while search.status == SEARCHING and search.work < work and _is_within(search, capacity):
        search.work += 1
        if search.grown < search.arrangements:
            grow_family(search, tables)
        elif search.new_layout:
            _enter_layout(search, tables)
        elif search.unlocated:
            _locate_pending(search, tables)
        elif search.new_frame:
            _enter_node(search, tables)
        elif search.frames == 0:
            search.status = EXHAUSTED
        elif tables.frames[search.frames - 1].suit < SUIT_COUNT:
            _try_exit(search, tables)
        else:
            _try_reshuffle(search, tables)


@inline
def _is_within(search: SearchState, capacity: SearchState) -> bool:
    return (
        (search.arrangements <= capacity.arrangements)
        & (search.families <= capacity.families)
        & (search.exits <= capacity.exits)
        & (search.nodes <= capacity.nodes)
        & (search.layouts <= capacity.layouts)
    )


@pasted
def _enter_layout(search: SearchState, tables: Tables) -> None:
    """Begins a phase with the new layout, unless that is lost or has been seen."""
    search.new_layout = False
    new = search.layouts
    layout = tables.layouts[new]
    if _fails(search, tables, layout):
        return
    if find_or_add(tables.layouts, tables.layout_slots, as_int(LAYOUT_KEY), new) != new:
        return
    search.layouts += 1
    phase = tables.phases[layout.reshuffles]
    begin_phase(phase, layout)
    for suit in range(SUIT_COUNT):
        arrangement = tables.pending[suit]
        arrangement.chains = arrangement.bases = 0
        arrangement.up, arrangement.down = layout.up[suit], layout.down[suit]
    for pile in range(PILES):
        top = layout.start[pile + 1] - 1
        if top >= layout.start[pile]:
            uncover(phase, layout, top, tables.pending[suit_of(layout.faces[top])])
    frame = tables.frames[search.frames]
    frame.node.layout = new
    frame.node.focus = NONE
    search.new_frame = True
    search.unlocated = ALL_SUITS


@inline
def _fails(search: SearchState, tables: Tables, layout: Layout) -> bool:
    """Whether it fails the finisher rule. The phase notes which suits did, to explain a loss."""
    failing = unfinishable_suits(layout)
    phase = tables.phases[layout.reshuffles]
    if failing and search.blaming:
        _blame(phase, layout, failing)
    else:
        phase.failed_together |= failing
    return failing != 0


@inner
def _blame(phase: Phase, layout: Layout, failing: int) -> None:
    """Leaves out the suits that only wait for others."""
    alone = 0
    knot = failing
    for suit in range(SUIT_COUNT):
        alone |= unfinishable_among(layout, failing & (1 << suit))
        knot = unfinishable_among(layout, knot & ~(1 << suit)) or knot
    if alone:
        phase.failed_alone |= 1 << alone
    else:
        phase.failed_together |= knot


@pasted
def _locate_pending(search: SearchState, tables: Tables) -> None:
    suit, search.unlocated = pop_lowest(search.unlocated)
    copy_record(tables.arrangements[search.arrangements], tables.pending[suit])
    tables.frames[search.frames].arrived[suit] = locate(search, tables, as_int(NONE))


@pasted
def _enter_node(search: SearchState, tables: Tables) -> None:
    """Adds the new frame to the path, unless its node has been seen or is lost."""
    search.new_frame = False
    frame = tables.frames[search.frames]
    bases = 0
    for suit in range(SUIT_COUNT):
        arrangement = tables.arrangements[frame.arrived[suit]]
        frame.node.families[suit] = arrangement.family
        bases |= arrangement.bases
    copy_record(tables.nodes[search.nodes], frame.node)
    if find_or_add(tables.nodes, tables.node_slots, as_int(NODE_KEY), search.nodes) != search.nodes:
        return
    search.nodes += 1
    layout = tables.layouts[frame.node.layout]
    position = tables.layouts[search.layouts]
    compose(tables.phases[layout.reshuffles], layout, tables.arrangements, frame.arrived, position)
    if _fails(search, tables, position):
        return
    frame.suit = max(frame.node.focus, 0)
    frame.exit = NONE
    frame.chosen[0] = NONE
    search.frames += 1
    if not bases:
        search.status = WIN_FOUND


@pasted
def _try_exit(search: SearchState, tables: Tables) -> None:
    frame = tables.frames[search.frames - 1]
    number = frame.node.families[frame.suit]
    family = tables.families[number]
    following = family.first_exit if frame.exit == NONE else tables.exits[frame.exit].next
    if following != NONE:
        frame.exit = following
        _take_exit(search, tables, frame)
    elif family.listed < family.end:
        list_exits(search, tables, number)
    else:
        frame.suit = frame.suit + 1 if frame.node.focus == NONE else SUIT_COUNT
        frame.exit = NONE


@inline
def _take_exit(search: SearchState, tables: Tables, frame: Frame) -> None:
    """Prepares the frame that `frame.exit` leads to."""
    child = tables.frames[search.frames]
    taken = tables.exits[frame.exit]
    layout = tables.layouts[frame.node.layout]
    search.new_frame = True
    child.node.layout = frame.node.layout
    child.node.focus = NONE
    for suit in range(SUIT_COUNT):
        child.arrived[suit] = tables.families[frame.node.families[suit]].first
    child.arrived[frame.suit] = tables.families[tables.arrangements[taken.after].family].first
    moved_base = tables.arrangements[taken.before].bases ^ tables.arrangements[taken.after].bases
    if not moved_base:
        # Nothing was uncovered. With no reshuffle to come, this move can wait until its suit's next one.
        if not layout.reshuffles:
            child.node.focus = frame.suit
        return
    phase = tables.phases[layout.reshuffles]
    index = phase.index[frame.suit, lowest_bit(moved_base)]
    if index > layout.start[phase.pile[index]]:
        suit = suit_of(layout.faces[index - 1])
        copy_record(tables.pending[suit], tables.arrangements[child.arrived[suit]])
        uncover(phase, layout, index - 1, tables.pending[suit])
        search.unlocated = 1 << suit


@pasted
def _try_reshuffle(search: SearchState, tables: Tables) -> None:
    frame = tables.frames[search.frames - 1]
    layout = tables.layouts[frame.node.layout]
    position = tables.layouts[search.layouts]
    if layout.reshuffles and _may_reshuffle(search, tables, frame) and _choose_next(frame, tables.families):
        compose(tables.phases[layout.reshuffles], layout, tables.arrangements, frame.chosen, position)
        reshuffle(position)
        search.new_layout = True
    else:
        search.frames -= 1


@inline
def _may_reshuffle(search: SearchState, tables: Tables, frame: Frame) -> bool:
    """One test, before the first combination of arrangements, often shows that all would fail."""
    if frame.chosen[0] != NONE:
        return True
    layout = tables.layouts[frame.node.layout]
    ideal = tables.layouts[search.layouts]
    compose(tables.phases[layout.reshuffles], layout, tables.arrangements, frame.arrived, ideal)
    arrange_ideally(ideal)
    reshuffle(ideal)
    return not _fails(search, tables, ideal)


@inline
def _choose_next(frame: Frame, families: Array) -> bool:
    """Turns `frame.chosen` like an odometer. False once every combination has had its turn."""
    starting = frame.chosen[0] == NONE
    for suit in range(SUIT_COUNT):
        family = families[frame.node.families[suit]]
        if not starting and frame.chosen[suit] + 1 < family.end:
            frame.chosen[suit] += 1
            return True
        frame.chosen[suit] = family.first
    return starting
