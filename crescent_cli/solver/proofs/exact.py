"""The exact search: it drops no real option, so it either wins or proves a loss, given time and memory."""

import sys
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from crescent_cli.engine.convert import new_record
from crescent_cli.engine.deals import CARDS
from crescent_cli.engine.layout import LAYOUT, lay_out
from crescent_cli.engine.position import (
    DOWN,
    MAX_LEGAL_MOVES,
    MOVE,
    PLACE_BITS,
    RESHUFFLE_CODE,
    SUIT_COUNT,
    UP,
    Array,
    Record,
)
from crescent_cli.solver.proofs.arrangements import (
    BASE,
    CODE_BITS,
    CODE_MASK,
    MOVER,
    PACKED_SUIT,
    PACKED_SUIT_KEY,
    TAGS,
)
from crescent_cli.solver.proofs.depth_first import (
    EXHAUSTED,
    FRAME,
    LAYOUT_KEY,
    NODE,
    NODE_KEY,
    SEARCH,
    SEARCHING,
    WIN_FOUND,
    Tables,
    search_on,
)
from crescent_cli.solver.proofs.families import EXIT, FAMILY
from crescent_cli.solver.proofs.phase import PHASE
from crescent_cli.solver.proofs.tables import NONE, SLOT, SLOTS_PER_ROW, index_rows

# The tables that grow, by their name in `Tables` and `SEARCH`; and those with an index.
_ROWS = {"arrangements": PACKED_SUIT, "families": FAMILY, "exits": EXIT, "nodes": NODE, "layouts": LAYOUT}
_INDEXES = {
    "arrangements": ("arrangement_slots", PACKED_SUIT_KEY),
    "nodes": ("node_slots", NODE_KEY),
    "layouts": ("layout_slots", LAYOUT_KEY),
}
_FIRST_ROWS = 512
_MOST_ROWS = 2**30  # rows are numbered in 32 bits
_SPARE_ROWS = MAX_LEGAL_MOVES + 1  # more than one unit of work can fill


class ExactSearch:
    """The search of one position. Tables start small and double, so an easy position costs little."""

    def __init__(self, pos: Record, memory: int) -> None:
        self.full = False
        """Whether the search has stopped for want of memory."""
        self._memory = memory
        self._search, self._room = new_record(SEARCH), new_record(SEARCH)
        phases = int(pos["reshuffles"]) + 1
        self._store = Tables(
            **{name: np.zeros(_FIRST_ROWS, row) for name, row in _ROWS.items()},
            **{slots: np.full(_FIRST_ROWS * SLOTS_PER_ROW, NONE, SLOT) for slots, _ in _INDEXES.values()},
            # Within a phase, each exit removes a chain or a card for good.
            frames=np.empty(phases * (2 * CARDS + 2), FRAME),
            phases=np.zeros(phases, PHASE),
            pending=np.zeros(SUIT_COUNT, PACKED_SUIT),
            movers=np.zeros(1, MOVER),
        )
        for name in _ROWS:
            self._room[name] = _FIRST_ROWS - _SPARE_ROWS
        for rule in ("transfer", "takeback"):
            self._store.movers[rule] = pos[rule]
        lay_out(pos, self._store.layouts[0])
        self._search["new_layout"] = True

    @classmethod
    def compile(cls, pos: Record) -> None:
        """Compiles or loads the kernels, those for growing the tables too."""
        search = cls(pos, memory=sys.maxsize)
        search.advance(1)
        for name in _INDEXES:
            search._double(name)

    @property
    def work(self) -> int:
        """Units of work done. One is about one arrangement or one node expanded."""
        return int(self._search["work"])

    @property
    def won(self) -> bool:
        return bool(self._search["status"] == WIN_FOUND)

    @property
    def lost(self) -> bool:
        return bool(self._search["status"] == EXHAUSTED)

    @property
    def over(self) -> bool:
        """Whether it can go no further."""
        return self.full or bool(self._search["status"] != SEARCHING)

    @property
    def memory(self) -> int:
        """Bytes in use."""
        return sum(array.nbytes for array in self._store)

    def advance(self, work: int) -> None:
        """Searches on for this many units of work. Where it pauses makes no difference to the result."""
        goal = self.work + work
        while not self.over and self.work < goal:
            for name in _ROWS:
                if self._search[name] > self._room[name] and not self._double(name):
                    self.full = True
                    return
            search_on(self._search, self._store, goal, self._room)

    def _double(self, name: str) -> bool:
        rows = getattr(self._store, name)
        more = len(rows) * (rows.itemsize + (name in _INDEXES) * SLOTS_PER_ROW * SLOT.itemsize)
        if self.memory + more > self._memory or len(rows) >= _MOST_ROWS:
            return False
        # In place, so that the old and the new table are not held at once. Nothing keeps a view of them.
        rows.resize(2 * len(rows), refcheck=False)
        self._room[name] = len(rows) - _SPARE_ROWS
        if name in _INDEXES:
            slots_name, key = _INDEXES[name]
            slots = getattr(self._store, slots_name)
            slots.resize(2 * len(slots), refcheck=False)
            slots.fill(NONE)
            index_rows(rows, slots, key, int(self._search[name]))
        return True

    def line(self) -> Array:
        """The move codes of the win that was found. It returns to each family's first arrangement often."""
        return np.array(list(self._moves()), MOVE)

    def _moves(self) -> Iterator[int]:
        store = self._store
        for frame in store.frames[: self._search["frames"] - 1]:
            phase = store.phases[store.layouts[frame["layout"]]["reshuffles"]]
            for suit, path in self._paths(frame):
                piles = phase["pile"][phase["index"][suit]].tolist()
                heights = [_heights(store.arrangements[number], suit, piles) for number in path]
                yield from (_move_between(before, after) for before, after in pairwise(heights))
            if frame["suit"] == SUIT_COUNT:
                yield RESHUFFLE_CODE

    def _paths(self, frame: Record) -> Iterator[tuple[int, list[int]]]:
        """The arrangements that suits pass through, from reaching a frame to leaving it."""
        for suit in range(SUIT_COUNT):
            yield suit, self._way_back(frame["arrived"][suit])
        if frame["suit"] == SUIT_COUNT:
            for suit in range(SUIT_COUNT):
                yield suit, self._way_back(frame["chosen"][suit])[::-1]
        else:
            taken = self._store.exits[frame["exit"]]
            yield int(frame["suit"]), self._way_back(taken["before"])[::-1] + self._way_back(taken["after"])

    def _way_back(self, number: int) -> list[int]:
        path = [number]
        while (parent := self._store.arrangements[path[-1]]["parent"]) != NONE:
            path.append(parent)
        return path


def _heights(arrangement: Record, suit: int, piles: list[int]) -> dict[int, int]:
    """For each of a suit's places, a number that grows by one with each card that it takes."""
    heights = {UP + suit: int(arrangement["up"]), DOWN + suit: -int(arrangement["down"])}
    bases, chains = int(arrangement["bases"]), int(arrangement["chains"])
    for tag in range(TAGS):
        if bases >> tag & 1:
            heights[piles[tag]] = 1
            while (chains := chains >> CODE_BITS) & CODE_MASK > BASE:
                heights[piles[tag]] += 1
    return heights


def _move_between(before: dict[int, int], after: dict[int, int]) -> int:
    changes = {after.get(place, 0) - height: place for place, height in before.items()}
    return changes[-1] << PLACE_BITS | changes[1]
