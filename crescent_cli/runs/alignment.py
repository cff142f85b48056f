"""Lines up runs by position, where some have chosen games.

Every chosen position gets one number. A numbered run's deal that is among them counts under that number, and
no longer under its seed.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crescent_cli.books import shuffles
from crescent_cli.books.book import Book
from crescent_cli.books.starts import are_fresh_deals, as_keys
from crescent_cli.game.outcomes import NULL, OUTCOME
from crescent_cli.notation.games import is_dealt_name
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.contents import disagreement
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.reading import Run, united

_DEALT_AT_ONCE = 1 << 16


class _Places(NamedTuple):
    """A run's deals or entries that are chosen positions, ascending, and the positions' numbers."""

    deals: np.ndarray
    numbers: np.ndarray


class Rows(NamedTuple):
    """Some of one group's rows in one run."""

    run: Run
    deals: np.ndarray
    numbers: np.ndarray
    outcomes: np.ndarray


class Alignment:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = sorted(runs, key=lambda run: run.book is not None)
        books = {run: run.book for run in runs if run.book is not None}
        # Where each run's games all have its own reshuffles, those are a rule, which a report can price.
        self._by_cards = all(book.all_have(run.rules.reshuffles) for run, book in books.items())
        self._every = sum(books.values(), Book.empty())
        starts = self._every.starts.copy()
        if self._by_cards:
            starts["reshuffles"] = 0
        known: dict[bytes, int] = {}
        self._numbers = np.array([known.setdefault(key, len(known)) for key in as_keys(starts)], np.int64)
        self.size = len(known)
        self._places = {run: self._among_deals(run) for run in runs if run not in books}
        first = 0
        for run, book in books.items():
            self._places[run] = _Places(book.entries, self._numbers[first : first + len(book)])
            first += len(book)

    def chosen_deals(self, runs: Sequence[Run], group: Group) -> np.ndarray:
        """Those of a group's deals in some numbered runs that count as chosen positions."""
        own = [self._places[run].deals for run in runs if group in run.groups]
        return np.concatenate([np.zeros(0, np.int64), *own])

    def rows(self, group: Group) -> Iterator[Rows]:
        """A group's rows of chosen positions, each from the first run that has it. Numbered runs lead."""
        outcomes = np.zeros(self.size, OUTCOME)
        owners = np.full(self.size, NULL)
        by_number = np.zeros(self.size, bool)
        for index, run in enumerate(self._runs):
            if group not in run.groups:
                continue
            own = self._rows_in(run, group)
            is_numbered = run.book is None or run.book.seeds[own.deals] != NULL
            is_new = owners[own.numbers] == NULL
            # A plug-in that draws at random is seeded otherwise by a deal's number than by its cards.
            is_alike = ~is_new & (by_number[own.numbers] == is_numbered)
            if (differs := is_alike & (outcomes[own.numbers] != own.outcomes)).any():
                number = own.numbers[differs.argmax()]
                raise self._disagreement(self._runs[owners[number]].path, run.path, number, group)
            new = Rows(run, own.deals[is_new], own.numbers[is_new], own.outcomes[is_new])
            outcomes[new.numbers] = new.outcomes
            owners[new.numbers] = index
            by_number[new.numbers] = np.broadcast_to(is_numbered, is_new.shape)[is_new]
            yield new

    def chunk(self, group: Group) -> Chunk:
        """The same as one chunk of all the positions, with NULL where the group has no row."""
        outcomes = np.full(self.size, NULL, OUTCOME)
        for rows in self.rows(group):
            outcomes[rows.numbers] = rows.outcomes
        return Chunk(0, outcomes)

    def _rows_in(self, run: Run, group: Group) -> Rows:
        deals, numbers = self._places[run]
        outcomes = np.full(len(deals), NULL, OUTCOME)
        for chunk in united([run], group) if len(deals) else ():
            held = slice(deals.searchsorted(chunk.first), deals.searchsorted(chunk.deals[-1], "right"))
            outcomes[held] = chunk.outcomes[deals[held] - chunk.first]
        played = outcomes["end"] != NULL
        return Rows(run, deals[played], numbers[played], outcomes[played])

    def _among_deals(self, run: Run) -> _Places:
        every = self._every
        fits = self._by_cards | (every.starts["reshuffles"] == run.rules.reshuffles)
        named = fits & (every.seeds == run.seed)
        found = dict(zip(every.deals[named].tolist(), self._numbers[named].tolist(), strict=True))
        unnamed = np.flatnonzero(fits & (every.seeds == NULL) & are_fresh_deals(every.starts)).tolist()
        if boards := [row for row in unnamed if not is_dealt_name(every.names[row])]:
            cards = as_keys(every.starts["cards"][boards])
            found |= _dealt_among(run, dict(zip(cards, self._numbers[boards].tolist(), strict=True)))
        deals = sorted(found)
        return _Places(np.array(deals, np.int64), np.array([found[deal] for deal in deals], np.int64))

    def _disagreement(self, first: Path, second: Path, number: int, group: Group) -> Exception:
        name = self._every.names[(self._numbers == number).argmax()]
        return disagreement(first, second, f"game {name}", group)


def _dealt_among(run: Run, wanted: dict[bytes, int]) -> dict[int, int]:
    """Deals a numbered run's games, to find those that were given as boards. `wanted` is by their cards."""
    found: dict[int, int] = {}
    for stretch in ranges.merged(deals for group in run.groups for deals in run.counted(group)):
        for first in range(0, len(stretch), _DEALT_AT_ONCE):
            deals = ranges.to_deals([stretch[first : first + _DEALT_AT_ONCE]])
            keys = as_keys(shuffles.seeded_cards(np.full(len(deals), run.seed), deals))
            found |= {
                deal: wanted[key] for deal, key in zip(deals.tolist(), keys, strict=True) if key in wanted
            }
    return found
