"""Running totals for groups and pairs of groups. Rows are read a window at a time, so memory stays flat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from crescent_cli.game.outcomes import ENDS, NULL, OUTCOME
from crescent_cli.game.rules import CARDS
from crescent_cli.reports.analysis.comparisons import Evidence
from crescent_cli.runs.alignment import Alignment
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.pairs import PairCounts, paired_sums
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.reading import Run, united

WINDOW_ROWS = 2**18
"""Rows in a window, all groups together. Small enough for the processor's cache."""

MIN_WIDTH = 2**12


@dataclass(frozen=True)
class Window:
    """Consecutive deals of one seed, or consecutive chosen games.

    Each of `columns` has a line for each of `groups` and a cell for each deal from `first` on. A cell is NULL
    where the value is null or the group has no such row, so `end` is NULL exactly where a row is missing.
    """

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
    """Every row that `runs` hold for `groups`, by source and deal. A row held twice appears once."""
    numbered = [run for run in runs if run.book is None]
    if len(runs) == 1 or len(numbered) == len(runs):
        yield from _by_source(runs, groups)
        return
    aligned = Alignment(runs)
    for seed in dict.fromkeys(run.seed for run in numbered):
        holders = [run for run in numbered if run.seed == seed]
        chosen = {group: aligned.chosen_deals(holders, group) for group in groups}
        yield from (_without(window, chosen) for window in _by_source(holders, groups))
    yield from _windows_of({group: iter([aligned.chunk(group)]) for group in groups})


def _by_source(runs: Sequence[Run], groups: Sequence[Group]) -> Iterator[Window]:
    for seed in dict.fromkeys(run.seed for run in runs):
        holders = [run for run in runs if run.seed == seed]
        yield from _windows_of({group: united(holders, group) for group in groups})


def _windows_of(chunks: dict[Group, Iterator[Chunk]]) -> Iterator[Window]:
    cursors = {group: _Cursor(own) for group, own in chunks.items()}
    while firsts := [cursor.unread.first for cursor in cursors.values() if cursor.unread]:
        stop = min(firsts) + max(MIN_WIDTH, WINDOW_ROWS // len(cursors))
        taken = {group: own for group, cursor in cursors.items() if (own := [*cursor.take(stop)])}
        yield _window(min(firsts), taken)


def _without(window: Window, deals: dict[Group, np.ndarray]) -> Window:
    for line, group in enumerate(window.groups):
        cells = deals[group] - window.first
        cells = cells[(cells >= 0) & (cells < window.columns["end"].shape[1])]
        for column in window.columns.values():
            column[line, cells] = NULL
    return window


def _window(first: int, taken: dict[Group, list[Chunk]]) -> Window:
    shape = len(taken), max(chunks[-1].deals.stop for chunks in taken.values()) - first
    columns = {name: np.full(shape, NULL, np.dtype(OUTCOME)[name]) for name in OUTCOME["names"]}
    for line, chunks in enumerate(taken.values()):
        for chunk in chunks:
            for name, column in columns.items():
                column[line, chunk.first - first : chunk.deals.stop - first] = chunk.outcomes[name]
    return Window(first, list(taken), columns)


AVERAGED = ("cards_left", "moves", "reshuffles_used", "nodes")


class PairedTotals:
    """Counts by group, and square tables by pair. A group's place is its place in `groups`."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.counts = PairCounts(groups)
        self._places = self.counts.places
        size = len(groups)
        self._ends = np.zeros((size, len(ENDS)), np.int64)
        self._cards = np.zeros((size, CARDS + 1), np.int64)
        self._sums = {name: np.zeros(size) for name in AVERAGED}
        self._known = {name: np.zeros(size, np.int64) for name in AVERAGED}
        self._products = {factors: np.zeros((size, size), np.int64) for factors in _PRODUCTS}

    def add(self, window: Window) -> None:
        places = [self._places[group] for group in window.groups]
        for line, place in enumerate(places):
            self._ends[place] += _histogram(window.columns["end"][line], len(ENDS))
            self._cards[place] += _histogram(window.columns["cards_left"][line], CARDS + 1)
        for name in AVERAGED:
            column = window.columns[name]
            nulls = np.count_nonzero(column == NULL, axis=1)
            self._known[name][places] += column.shape[1] - nulls
            self._sums[name][places] += column.sum(axis=1, dtype=np.int64) - NULL * nulls
        self.counts.add(window.groups, window.columns["end"])
        if len(places) > 1:
            left = window.columns["cards_left"]
            cards = np.maximum(left, 0).astype(np.int16)
            factors = {"known": left != NULL, "cards": cards, "squares": cards * cards}
            for (one, other), totals in self._products.items():
                totals[np.ix_(places, places)] += paired_sums(factors[one], factors[other])

    def ends(self, group: Group) -> dict[str, int]:
        """How many games ended in each way."""
        return dict(zip(ENDS, self._ends[self._places[group]].tolist(), strict=True))

    def cards_left(self, group: Group) -> np.ndarray:
        """How many games ended with each number of cards left."""
        return self._cards[self._places[group]]

    def mean(self, group: Group, column: str) -> float:
        """A column's mean over the rows where it is not null, or NaN."""
        place = self._places[group]
        known = self._known[column][place]
        return float(self._sums[column][place] / known) if known else np.nan

    def cards_apart(self, group_a: Group, group_b: Group) -> tuple[int, int, int]:
        """As `Evidence` asks for them."""
        a, b = self._places[group_a], self._places[group_b]
        known, cards, products, squares = self._products.values()
        spread = squares[a, b] - 2 * products[a, b] + squares[b, a]
        return int(cards[a, b] - cards[b, a]), int(spread), int(known[a, b])


# A sum over shared deals is a sum of products, so one matrix product gives it for every pair at once.
_PRODUCTS = (("known", "known"), ("cards", "known"), ("cards", "cards"), ("squares", "known"))


def _histogram(values: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(values[values != NULL], minlength=size)


def tally(
    runs: list[Run], groups: list[Group], labels: Labels, progress: bool
) -> tuple[PairedTotals, Evidence]:
    """The groups must have played. `progress` shows a bar on a terminal."""
    totals = PairedTotals(groups)
    rows = sum(len(deals) for run in runs for group in run.groups for deals in run.counted(group))
    hidden = None if progress else True  # None hides it off a terminal
    with tqdm(total=rows, unit=" rows", unit_scale=True, delay=1, leave=False, disable=hidden) as bar:
        for window in windows(runs, groups):
            totals.add(window)
            bar.update(int((window.columns["end"] != NULL).sum()))
    stopped = {group for run in runs for group in run.stopped}.intersection(groups)
    cards = {group: totals.mean(group, "cards_left") for group in groups}
    return totals, Evidence(totals.counts, labels, stopped, cards, totals.cards_apart)
