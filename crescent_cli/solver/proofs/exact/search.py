"""Runs the search's compiled core, grows its tables, and reads a win back from them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import ALL_FACES, ALL_SUITS, SUIT_COUNT
from crescent_cli.engine.layout import LAYOUT, Layout, lay_out
from crescent_cli.engine.position import MAX_LEGAL_MOVES, MOVE, RESHUFFLE_CODE, Moves, Position
from crescent_cli.engine.records import new_record
from crescent_cli.game.cards import SUITS
from crescent_cli.game.rules import CARDS
from crescent_cli.solver.proofs.exact import arrangements, depth_first
from crescent_cli.solver.proofs.exact.arrangements import PACKED_SUIT
from crescent_cli.solver.proofs.exact.depth_first import FRAME, NODE, Frame, search_on
from crescent_cli.solver.proofs.exact.families import EXIT, FAMILY
from crescent_cli.solver.proofs.exact.phase import PHASE, move_between
from crescent_cli.solver.proofs.exact.tables import (
    NONE,
    SEARCH_STATE,
    SLOT,
    SLOTS_PER_ROW,
    Tables,
    index_rows,
)

WORK_PER_NODE = 128
"""The units of work that count as one node. They take about as long as a beam's node."""

# The tables that grow, by their name in `Tables` and `SEARCH_STATE`; and those with an index.
_ROWS = {"arrangements": PACKED_SUIT, "families": FAMILY, "exits": EXIT, "nodes": NODE, "layouts": LAYOUT}
_INDEXES = {
    "arrangements": ("arrangement_slots", arrangements.PACKED_SUIT_KEY),
    "nodes": ("node_slots", depth_first.NODE_KEY),
    "layouts": ("layout_slots", depth_first.LAYOUT_KEY),
}
_FAILURES = "failed_alone", "failed_together"
_FIRST_ROWS = 512
_MOST_ROWS = 2**30  # rows are numbered in 32 bits
_SPARE_ROWS = MAX_LEGAL_MOVES + 1  # a unit of work fills at most a row for each move, and tries one more
_FRAMES_PER_PHASE = 2 * CARDS + 2
"""An exit moves a base or, without take-back, puts a card on a foundation, and each card does either once
in a phase. The phase's first node and the frame being prepared make two more."""


class Exhausted(NamedTuple):
    """Every line gets stuck, or fails the finisher rule."""

    suits: str
    """Every line leaves one of these without a finisher. Empty if some line keeps them to the last phase."""
    kept: list[int]
    """By pile, the faces that no line moves from it before the next reshuffle, as a mask."""
    cut_short: bool
    """Whether some lines failed the finisher rule before that reshuffle, and so may go on to move them."""
    by_cases: bool = False
    """Whether the positions after that reshuffle were each proved lost on their own."""


class ExactSearch:
    """The search of one position. Tables start small and double, so an easy position costs little."""

    def __init__(self, pos: Position, memory: int, *, blaming: bool = False) -> None:
        self.full = False
        """Whether the search has stopped for want of memory."""
        self._memory = memory
        self._search, self._capacity = new_record(SEARCH_STATE), new_record(SEARCH_STATE)
        phases = int(pos["reshuffles"]) + 1
        self._tables = Tables(
            **{name: np.zeros(_FIRST_ROWS, row) for name, row in _ROWS.items()},
            **{slots: np.full(_FIRST_ROWS * SLOTS_PER_ROW, NONE, SLOT) for slots, _ in _INDEXES.values()},
            frames=np.empty(phases * _FRAMES_PER_PHASE, FRAME),
            phases=np.zeros(phases, PHASE),
            pending=np.zeros(SUIT_COUNT, PACKED_SUIT),
            mover=arrangements.new_mover(pos),
        )
        for name in _ROWS:
            self._capacity[name] = _FIRST_ROWS - _SPARE_ROWS
        self._tables.phases["kept"] = ALL_FACES
        lay_out(pos, self._tables.layouts[0])
        self._search["new_layout"] = True
        self._search["blaming"] = blaming

    @property
    def work(self) -> int:
        """Units of work done. One is about one arrangement or one node expanded."""
        return int(self._search["work"])

    @property
    def won(self) -> bool:
        return bool(self._search["status"] == depth_first.WIN_FOUND)

    @property
    def lost(self) -> bool:
        return bool(self._search["status"] == depth_first.EXHAUSTED)

    @property
    def over(self) -> bool:
        """Whether it can go no further."""
        return self.full or bool(self._search["status"] != depth_first.SEARCHING)

    @property
    def memory(self) -> int:
        """Bytes in use."""
        return sum(array.nbytes for array in self._tables)

    def advance(self, work: int) -> None:
        """Searches on for this many units of work. Where it pauses makes no difference to the result."""
        goal = self.work + work
        while not self.over and self.work < goal and self._make_room():
            search_on(self._search, self._tables, goal, self._capacity)

    def advance_in_phase(self, work: int) -> Layout | None:
        """Like `advance`, but stops at each new position after a reshuffle, and gives it.

        It never enters the next phase, so `lost` then only means that no such position is left.
        """
        search = self._search
        goal = self.work + work
        known = max(int(search["layouts"]), 1)  # the first is the start
        while not self.over and self.work < goal and self._make_room():
            capacity = self._capacity.copy()
            capacity["layouts"] = known  # so that it pauses at the next one
            search_on(search, self._tables, goal, capacity)
            if search["layouts"] > known:
                search["new_frame"] = False  # drops the new phase's first node
                search["unlocated"] = 0
                return self._tables.layouts[known].copy()
        return None

    def _make_room(self) -> bool:
        self.full = not all(self._double(name) for name in _ROWS if self._search[name] > self._capacity[name])
        return not self.full

    def _double(self, name: str) -> bool:
        rows = getattr(self._tables, name)
        index_size = SLOTS_PER_ROW * SLOT.itemsize if name in _INDEXES else 0
        more = len(rows) * (rows.itemsize + index_size)
        if self.memory + more > self._memory or len(rows) >= _MOST_ROWS:
            return False
        # In place, so that the old and the new table are not held at once. Nothing keeps a view of them.
        rows.resize(2 * len(rows), refcheck=False)
        self._capacity[name] = len(rows) - _SPARE_ROWS
        if name in _INDEXES:
            slots_name, key = _INDEXES[name]
            slots = getattr(self._tables, slots_name)
            slots.resize(2 * len(slots), refcheck=False)
            slots.fill(NONE)
            index_rows(rows, slots, key, int(self._search[name]))
        return True

    def proof(self) -> Exhausted:
        """What a search that has lost saw."""
        phases = self._tables.phases
        suits = ""
        if self._tables.layouts["reshuffles"][: self._search["layouts"]].all():
            alone, together = (int(np.bitwise_or.reduce(phases[name])) for name in _FAILURES)
            masks = sorted(range(ALL_SUITS + 1), key=int.bit_count)
            failures = [mask for mask in masks if alone & (1 << mask)]
            fewest = next(mask | together for mask in masks if all((mask | together) & f for f in failures))
            suits = "".join(suit for number, suit in enumerate(SUITS) if fewest & (1 << number))
        return Exhausted(suits, phases[-1]["kept"].tolist(), any(phases[-1][name] for name in _FAILURES))

    def line(self) -> Moves:
        """The move codes of the win, or else of the way to the position that `advance_in_phase` gave.

        It returns to each family's first arrangement often.
        """
        frames = self._search["frames"] - 1 if self.won else self._search["frames"]
        return np.fromiter(self._moves(frames), MOVE)

    def _moves(self, frames: int) -> Iterator[int]:
        tables = self._tables
        for frame in tables.frames[:frames]:
            phase = tables.phases[tables.layouts[frame["node"]["layout"]]["reshuffles"]]
            for suit, path in self._paths(frame):
                rows = (tables.arrangements[number] for number in path)
                yield from (move_between(phase, suit, before, after) for before, after in pairwise(rows))
            if frame["suit"] == SUIT_COUNT:
                yield RESHUFFLE_CODE

    def _paths(self, frame: Frame) -> Iterator[tuple[int, list[int]]]:
        """The arrangements that suits pass through, from reaching a frame to leaving it."""
        for suit in range(SUIT_COUNT):
            yield suit, self._way_back(frame["arrived"][suit])
        if frame["suit"] == SUIT_COUNT:
            for suit in range(SUIT_COUNT):
                yield suit, self._way_back(frame["chosen"][suit])[::-1]
        else:
            taken = self._tables.exits[frame["exit"]]
            yield int(frame["suit"]), self._way_back(taken["before"])[::-1] + self._way_back(taken["after"])

    def _way_back(self, number: int) -> list[int]:
        path = [number]
        while (parent := self._tables.arrangements[path[-1]]["parent"]) != NONE:
            path.append(parent)
        return path
