"""Running totals for groups and pairs of groups. Rows are read a window at a time, so memory stays flat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crescent_cli.game.outcomes import ENDS, NULL, OUTCOME, UNKNOWN, WON
from crescent_cli.game.rules import PILE_SIZE, PILES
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
    columns = {name: np.full(shape, NULL, np.dtype(OUTCOME)[name]) for name in OUTCOME["names"]}
    for line, chunks in enumerate(taken.values()):
        for chunk in chunks:
            for name, column in columns.items():
                column[line, chunk.first - first : chunk.deals.stop - first] = chunk.outcomes[name]
    return Window(seed, first, list(taken), columns)


MOST_CARDS = PILES * PILE_SIZE
AVERAGED = ("cards_left", "moves", "reshuffles_used", "nodes")


class Pair(NamedTuple):
    """Two groups' totals over the deals that they share."""

    deals: int
    undecided: int
    only_a: int
    only_b: int
    cards_known: int
    """The deals for which both groups have a number of cards left."""
    cards_total: int
    """The sum over those of a's cards minus b's."""
    cards_squares: int

    @property
    def difference(self) -> float:
        return (self.only_a - self.only_b) / self.deals


class PairedTotals:
    """Counts by group, and square tables by pair. A group's place is its place in `groups`."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self._places = {group: place for place, group in enumerate(groups)}
        size = len(groups)
        self._ends = np.zeros((size, len(ENDS)), np.int64)
        self._cards = np.zeros((size, MOST_CARDS + 1), np.int64)
        self._sums = {name: np.zeros(size) for name in AVERAGED}
        self._known = {name: np.zeros(size, np.int64) for name in AVERAGED}
        self._products = {factors: np.zeros((size, size), np.int64) for factors in _PRODUCTS}

    def add(self, window: Window) -> None:
        places = [self._places[group] for group in window.groups]
        for line, place in enumerate(places):
            self._ends[place] += _histogram(window.columns["end"][line], len(ENDS))
            self._cards[place] += _histogram(window.columns["cards_left"][line], MOST_CARDS + 1)
        for name in AVERAGED:
            column = window.columns[name]
            nulls = np.count_nonzero(column == NULL, axis=1)
            self._known[name][places] += column.shape[1] - nulls
            self._sums[name][places] += column.sum(axis=1, dtype=np.int64) - NULL * nulls
        if len(places) > 1:
            factors = _factors(window)
            for (left, right), totals in self._products.items():
                totals[np.ix_(places, places)] += _product(factors[left], factors[right])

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

    def pair(self, group_a: Group, group_b: Group) -> Pair:
        a, b = self._places[group_a], self._places[group_b]

        def total(left: str, right: str) -> int:
            return int(self._products[left, right][a, b])

        def mirrored(left: str, right: str) -> int:
            return int(self._products[left, right][b, a])

        return Pair(
            deals=total("played", "played"),
            undecided=total("played", "played") - total("decided", "decided"),
            only_a=total("won", "decided") - total("won", "won"),
            only_b=mirrored("won", "decided") - total("won", "won"),
            cards_known=total("known", "known"),
            cards_total=total("cards", "known") - mirrored("cards", "known"),
            cards_squares=(
                total("squares", "known") - 2 * total("cards", "cards") + mirrored("squares", "known")
            ),
        )


# A sum over shared deals is a sum of products, so one matrix product gives it for every pair at once.
_PRODUCTS = (
    ("played", "played"),
    ("decided", "decided"),
    ("won", "decided"),
    ("won", "won"),
    ("known", "known"),
    ("cards", "known"),
    ("cards", "cards"),
    ("squares", "known"),
)


def _factors(window: Window) -> dict[str, np.ndarray]:
    end, cards = window.columns["end"], window.columns["cards_left"]
    known_cards = np.maximum(cards, 0).astype(np.int16)
    return {
        "played": end != NULL,
        "decided": (end != NULL) & (end != UNKNOWN),
        "won": end == WON,
        "known": cards != NULL,
        "cards": known_cards,
        "squares": known_cards * known_cards,
    }


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right.T`, exactly. Only floats multiply fast, and a window's sums are far below 2^53."""
    # Most groups have played and decided every deal of a window, and against those a plain sum will do.
    partial = ~(right == 1).all(axis=1)
    product = np.empty((len(left), len(right)), np.int64)
    if not partial.all():
        product[:, ~partial] = left.sum(axis=1, dtype=np.int64, keepdims=True)
    if partial.any():
        product[:, partial] = left.astype(np.float64) @ right[partial].astype(np.float64).T
    return product


def _histogram(values: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(values[values != NULL], minlength=size)
