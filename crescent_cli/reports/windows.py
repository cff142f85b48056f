"""Lines up the rows of many groups and runs by deal, a window at a time, so that memory stays flat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crescent_cli.errors import CrescentError
from crescent_cli.game.ends import ENDS
from crescent_cli.game.outcomes import NULL, OUTCOME
from crescent_cli.runs.columns import to_numbers
from crescent_cli.runs.groups import Group
from crescent_cli.runs.reading import Run

WINDOW_ROWS = 2**18
"""Rows in a window, all groups together. Small enough for the processor's cache."""

MIN_WIDTH = 2**12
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


class _Cursor:
    """Reads one group of one run, in the order of its deals. It holds no rows until they are due."""

    def __init__(self, run: Run, group: Group) -> None:
        self.run = run
        self.group = group
        counted = run.counted(group)
        self.next_deal = counted[0].start if counted else None
        self._tables = run.scan(group, ["deal", *FIELDS])
        self._table: pa.Table = None

    def take(self, last: int) -> Iterator[tuple[np.ndarray, Columns]]:
        """The deals up to `last` that are still unread, with their outcomes."""
        if self._table is None:
            self._move_to(next(self._tables))
        while self.next_deal is not None and self.next_deal <= last:
            deals = to_numbers(self._table["deal"].chunk(0))
            rows = int(np.searchsorted(deals, last, side="right"))
            yield deals[:rows], _outcomes(self._table.slice(0, rows))
            self._move_to(self._table.slice(rows) if rows < len(self._table) else next(self._tables, None))

    def _move_to(self, table: pa.Table | None) -> None:
        self._table = table
        self.next_deal = None if table is None else table["deal"][0].as_py()


def _outcomes(table: pa.Table) -> Columns:
    numbers = {name: table[name] for name in FIELDS}
    numbers["end"] = pc.index_in(table["end"], value_set=_END_NAMES)
    return {name: column.fill_null(NULL).to_numpy() for name, column in numbers.items()}


def windows(runs: Sequence[Run], groups: Sequence[Group]) -> Iterator[Window]:
    """Every row that `runs` hold for `groups`, by seed and deal. A row held twice appears once."""
    width = max(MIN_WIDTH, WINDOW_ROWS // max(1, len(groups)))
    for seed in sorted({run.seed for run in runs}):
        cursors = [
            _Cursor(run, group)
            for group in groups
            for run in runs
            if run.seed == seed and group in run.groups
        ]
        while upcoming := [(cursor, deal) for cursor in cursors if (deal := cursor.next_deal) is not None]:
            first = min(deal for _, deal in upcoming)
            last = min(first + width - 1, np.iinfo(np.int64).max)
            yield _window(seed, first, last, [cursor for cursor, deal in upcoming if deal <= last])


def _window(seed: int, first: int, last: int, cursors: list[_Cursor]) -> Window:
    pieces = [(cursor, deals - first, rows) for cursor in cursors for deals, rows in cursor.take(last)]
    lines = {group: line for line, group in enumerate(dict.fromkeys(cursor.group for cursor in cursors))}
    shape = len(lines), max(int(cells[-1]) for _, cells, _ in pieces) + 1
    columns = {name: np.full(shape, NULL, OUTCOME[name]) for name in FIELDS}
    for cursor, cells, rows in pieces:
        line = {name: column[lines[cursor.group]] for name, column in columns.items()}
        if (cell := _store(line, cells, rows)) is not None:
            earlier = next(other for other, held, _ in pieces if other.group == cursor.group and cell in held)
            raise CrescentError(
                f"{earlier.run.path} and {cursor.run.path} disagree on deal {seed}:{first + cell} of group "
                f"{cursor.group.id} ({cursor.group.policy}). One was edited, or the policy does not repeat "
                "itself: report them one at a time, or simulate them afresh"
            )
    return Window(seed, first, list(lines), columns)


def _store(line: Columns, cells: np.ndarray, rows: Columns) -> int | None:
    """Writes `rows` into `cells` of a group's line, or returns a cell that already holds something else."""
    unbroken = cells[-1] - cells[0] + 1 == len(cells)
    place = slice(cells[0], cells[-1] + 1) if unbroken else cells
    held = line["end"][place] != NULL
    if held.any():
        differs = held & np.any([line[name][place] != rows[name] for name in FIELDS], axis=0)
        if differs.any():
            return int(cells[differs.argmax()])
    for name in FIELDS:
        line[name][place] = rows[name]
    return None
