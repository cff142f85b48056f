"""Lines up the rows of many groups and runs by deal, a window at a time, so that memory stays flat."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crescent_cli.errors import CrescentError
from crescent_cli.game.ends import ENDS
from crescent_cli.game.outcomes import NULL, OUTCOME
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.reading import Run

WINDOW_ROWS = 2**18
"""Rows in a window, all groups together. Small enough for the processor's cache."""

MIN_WIDTH = 2**12
TABLES_HELD = 16
"""Tables of a scan that are in memory at once, all groups together. Each group has at least one."""

FIELDS = tuple(OUTCOME.names or ())
_END_NAMES = pa.array(ENDS)

Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Window:
    """Consecutive deals of one seed.

    Each of `columns` has a line for each of `groups` and a cell for each deal from `first` on. A cell is NULL
    where the value is null or the group has no such row, so `end` is NULL exactly where a row is missing.
    """

    seed: int
    first: int
    groups: list[Group]
    columns: Columns


class _Piece(NamedTuple):
    """The outcomes of consecutive deals, for one group of one run."""

    run: Run
    group: Group
    deals: range
    columns: Columns

    def only(self, deals: range) -> "_Piece":
        rows = slice(deals.start - self.deals.start, deals.stop - self.deals.start)
        return self._replace(deals=deals, columns={name: self.columns[name][rows] for name in FIELDS})


class _Cursor:
    """Reads one group of one run, in the order of its deals. It holds no rows until they are due."""

    def __init__(self, run: Run, group: Group, tables_held: int) -> None:
        self._run, self._group, self._tables_held = run, group, tables_held
        self._held: _Piece | None = None
        self.unread = deque(run.counted(group))

    def take(self, stop: int) -> Iterator[_Piece]:
        """The unread deals below `stop`."""
        while self.unread and self.unread[0].start < stop:
            stretch = self.unread.popleft()
            held = self._held or self._load(stretch)
            taken = range(stretch.start, min(stop, held.deals.stop))
            self._held = held if taken.stop < held.deals.stop else None
            if rest := stretch[len(taken) :]:
                self.unread.appendleft(rest)
            yield held.only(taken)

    def _load(self, deals: range) -> _Piece:
        # A scan that stayed open would keep its rows in Arrow's form too, at twice the size.
        table = pa.concat_tables(islice(self._run.scan(self._group, FIELDS, within=deals), self._tables_held))
        numbers = {name: table[name] for name in FIELDS}
        numbers["end"] = pc.index_in(table["end"], value_set=_END_NAMES)
        columns = {name: numbers[name].fill_null(NULL).to_numpy().astype(OUTCOME[name]) for name in FIELDS}
        return _Piece(self._run, self._group, deals[: table.num_rows], columns)


def windows(runs: Sequence[Run], groups: Sequence[Group]) -> Iterator[Window]:
    """Every row that `runs` hold for `groups`, by seed and deal. A row held twice appears once."""
    for seed in sorted({run.seed for run in runs}):
        sources = [
            (run, group) for group in groups for run in runs if run.seed == seed and group in run.groups
        ]
        cursors = [_Cursor(run, group, max(1, TABLES_HELD // len(sources))) for run, group in sources]
        while cursors := [cursor for cursor in cursors if cursor.unread]:
            first = min(cursor.unread[0].start for cursor in cursors)
            stop = first + max(MIN_WIDTH, WINDOW_ROWS // len(groups))
            yield _window(seed, first, [piece for cursor in cursors for piece in cursor.take(stop)])


def _window(seed: int, first: int, pieces: list[_Piece]) -> Window:
    by_group = defaultdict(list)
    for piece in pieces:
        by_group[piece.group].append(piece)
    shape = len(by_group), max(piece.deals.stop for piece in pieces) - first
    columns = {name: np.full(shape, NULL, OUTCOME[name]) for name in FIELDS}
    for line, own in enumerate(by_group.values()):
        _check_overlaps(own)
        for piece in own:
            for name in FIELDS:
                columns[name][line, piece.deals.start - first : piece.deals.stop - first] = piece.columns[
                    name
                ]
    return Window(seed, first, list(by_group), columns)


def _check_overlaps(pieces: list[_Piece]) -> None:
    """Where several runs hold a deal of one group, their rows must be the same."""
    furthest, *others = sorted(pieces, key=lambda piece: piece.deals.start)
    for piece in others:
        if shared := range(piece.deals.start, min(piece.deals.stop, furthest.deals.stop)):
            ours, theirs = furthest.only(shared).columns, piece.only(shared).columns
            differs = np.any([ours[name] != theirs[name] for name in FIELDS], axis=0)
            if differs.any():
                raise CrescentError(
                    f"{furthest.run.path} and {piece.run.path} disagree on deal "
                    f"{piece.run.seed}:{shared[differs.argmax()]} of group {piece.group.id} ({piece.group}), "
                    "so its play does not repeat itself. Report them one at a time, or simulate them afresh"
                )
        furthest = max(furthest, piece, key=lambda piece: piece.deals.stop)
