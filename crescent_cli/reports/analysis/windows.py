"""Lines up the rows of many groups and runs by deal, a window at a time, so that memory stays flat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crescent_cli.game.outcomes import NULL, OUTCOME
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.reading import Run, united

WINDOW_ROWS = 2**18
"""Rows in a window, all groups together. Small enough for the processor's cache."""

MIN_WIDTH = 2**12


@dataclass(frozen=True)
class Window:
    """Consecutive deals of one seed.

    Each of `columns` has a line for each of `groups` and a cell for each deal from `first` on. A cell is NULL
    where the value is null or the group has no such row, so `end` is NULL exactly where a row is missing.
    """

    seed: int
    first: int
    groups: list[Group]
    columns: Mapping[str, np.ndarray]


class _Cursor:
    def __init__(self, chunks: Iterator[Chunk]) -> None:
        self._chunks = chunks
        self.unread = next(chunks, None)

    def take(self, stop: int) -> Iterator[Chunk]:
        """The unread deals below `stop`."""
        while (chunk := self.unread) and chunk.first < stop:
            rest = range(stop, chunk.deals.stop)
            self.unread = chunk.only(rest) if rest else next(self._chunks, None)
            yield chunk.only(range(chunk.first, min(stop, chunk.deals.stop)))


def windows(runs: Sequence[Run], groups: Sequence[Group]) -> Iterator[Window]:
    """Every row that `runs` hold for `groups`, by seed and deal. A row held twice appears once."""
    for seed in sorted({run.seed for run in runs}):
        cursors = {
            group: _Cursor(united([run for run in runs if run.seed == seed], group)) for group in groups
        }
        while firsts := [cursor.unread.first for cursor in cursors.values() if cursor.unread]:
            stop = min(firsts) + max(MIN_WIDTH, WINDOW_ROWS // len(groups))
            taken = {group: chunks for group, cursor in cursors.items() if (chunks := [*cursor.take(stop)])}
            yield _window(seed, min(firsts), taken)


def _window(seed: int, first: int, taken: dict[Group, list[Chunk]]) -> Window:
    shape = len(taken), max(chunks[-1].deals.stop for chunks in taken.values()) - first
    columns = {name: np.full(shape, NULL, OUTCOME[name]) for name in OUTCOME.names or ()}
    for line, chunks in enumerate(taken.values()):
        for chunk in chunks:
            for name, column in columns.items():
                column[line, chunk.first - first : chunk.deals.stop - first] = chunk.outcomes[name]
    return Window(seed, first, list(taken), columns)
