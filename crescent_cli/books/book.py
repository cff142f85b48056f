"""A book of chosen games, each position once. Where a seed has its deals' indices, a book has *entries*."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from crescent_cli.books.starts import START, are_fresh_deals, as_keys, to_board
from crescent_cli.game.board import Board
from crescent_cli.game.outcomes import NULL
from crescent_cli.game.rules import Rules


@dataclass(frozen=True, eq=False)
class Book:
    """The arrays have a cell for each game, by ascending entry."""

    entries: np.ndarray
    """From 0 with no gap, unless this is an excerpt."""
    names: np.ndarray
    starts: np.ndarray
    seeds: np.ndarray
    deals: np.ndarray
    """Both are NULL unless the game was named as a seed's deal."""
    editions: tuple[str, ...] = ()
    """For a run's book, a checksum of it after each time that games were added."""

    @classmethod
    def empty(cls) -> "Book":
        none = np.zeros(0, np.int64)
        return cls(none, np.zeros(0, object), np.zeros(0, START), none, none)

    def __len__(self) -> int:
        return len(self.entries)

    def excerpt(self, entries: Sequence[int] | np.ndarray) -> "Book":
        """Some of the games, which must ascend."""
        rows = self.rows(entries)
        return Book(
            self.entries[rows], self.names[rows], self.starts[rows], self.seeds[rows], self.deals[rows]
        )

    def rows(self, entries: Sequence[int] | np.ndarray) -> np.ndarray:
        """Where some entries are in the arrays."""
        return np.searchsorted(self.entries, entries)

    def row(self, entry: int) -> int:
        return int(self.entries.searchsorted(entry))

    def __add__(self, more: "Book") -> "Book":
        """The other's games follow these, under new entries."""
        fields = ("names", "starts", "seeds", "deals")
        joined: Any = {name: np.concatenate([getattr(self, name), getattr(more, name)]) for name in fields}
        return Book(np.arange(len(self) + len(more)), **joined)

    def by_position(self) -> dict[bytes, int]:
        """The entry for each start's bytes."""
        return dict(zip(as_keys(self.starts), self.entries.tolist(), strict=True))

    def find(self, other: "Book") -> np.ndarray:
        """The entry that has each of another book's positions, or NULL."""
        if not len(self):
            return np.full(len(other), NULL)
        known = self.by_position()
        return np.array([known.get(key, NULL) for key in as_keys(other.starts)], np.int64)

    def named_apart_from(self, taken: Iterable[str]) -> "Book":
        """A name that stands for another position already, as an edited file's does, gets a number."""
        used = set(taken)
        names = self.names.tolist()
        if used.isdisjoint(names) and len(set(names)) == len(names):
            return self
        for row, name in enumerate(names):
            if name in used:
                names[row] = next(other for copy in count(2) if (other := f"{name}#{copy}") not in used)
            used.add(names[row])
        return replace(self, names=np.array(names, object))

    @property
    def dealt_with(self) -> int | None:
        """The reshuffles of its games, if all are fresh deals with the same number."""
        numbers = np.flatnonzero(np.bincount(self.starts["reshuffles"]))
        return int(numbers[0]) if len(numbers) == 1 and are_fresh_deals(self.starts).all() else None

    def all_have(self, reshuffles: int) -> bool:
        return bool((self.starts["reshuffles"] == reshuffles).all())


Source = int | Book
"""Where games come from by their numbers: a seed, or a book."""


def seed_of(source: Source) -> int | None:
    return None if isinstance(source, Book) else source


def board_of(source: Source, number: int, rules: Rules) -> Board:
    if isinstance(source, Book):
        return to_board(source.starts[source.row(number)], rules)
    return Board.deal(number, seed=source, rules=rules)


def rules_of(source: Source, number: int, rules: Rules) -> Rules:
    """A chosen game has its own number of reshuffles."""
    if isinstance(source, Book):
        return replace(rules, reshuffles=int(source.starts["reshuffles"][source.row(number)]))
    return rules


def seed_and_deal(source: Source, number: int) -> tuple[int, int] | None:
    if not isinstance(source, Book):
        return source, number
    row = source.row(number)
    return None if source.seeds[row] == NULL else (int(source.seeds[row]), int(source.deals[row]))


def only(source: Source, numbers: Sequence[int]) -> Source:
    """All that a worker needs for some games."""
    return source.excerpt(numbers) if isinstance(source, Book) else source
