"""The games that a simulation is asked to play. The run that it goes on with may hold them already."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from crescent_cli.books.book import Book, board_of
from crescent_cli.books.making import book_of
from crescent_cli.books.names import NameIndex
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.board import under
from crescent_cli.game.rules import Rules, StatedRules
from crescent_cli.notation.games import Dealt, Given, UnknownGameError
from crescent_cli.notation.inputs import load_games
from crescent_cli.notation.lists import GameList
from crescent_cli.notation.settings import Order, require_agreement
from crescent_cli.runs.storage.books import read_book
from crescent_cli.runs.storage.manifest import read_manifest


class Chosen(NamedTuple):
    """Games, and how they were named: as words of a command, or as Python."""

    book: Book
    rules: Rules
    words: list[str] | None
    """None if no command could name them."""
    as_python: list[str]


class Choosing:
    """Collects `games` for the run `out`. `rules` are those that the user gave."""

    def __init__(self, out: Path | None, rules: StatedRules, order: Order | None = None) -> None:
        self._out = out or Path()
        self._given = rules
        self._order = order
        self._run_rules: Rules | None = None
        with suppress(CrescentError):  # opening the run will say what is wrong
            if out and (manifest := read_manifest(out)).seed is None:
                self._run_rules = manifest.rules
        self.games = GameList(self._load)

    def chosen(self, words: list[str] | None, as_python: str) -> Chosen:
        """Each game has its own reshuffles. A run that is there already keeps the number in its groups."""
        if not self.games:
            raise InputError("there is no game to play: the list is empty")
        book, rules = book_of(self.games.items)
        if self._run_rules:
            rules = replace(rules, reshuffles=self._run_rules.reshuffles)
        return Chosen(book, rules, words, [f"games={as_python}"])

    def all_of_the_run(self) -> Chosen | None:
        """What a command means if it names no games and no deals."""
        if not self._run_rules:
            return None
        require_agreement(self._given, "the command", vars(self._run_rules), f"the run {self._out}")
        return Chosen(self._book, self._run_rules, [], [])

    @cached_property
    def _book(self) -> Book:
        return read_book(self._out)

    @cached_property
    def _names(self) -> NameIndex:
        return NameIndex(self._book, self._run_rules or Rules())

    def _load(self, game: str, **options: Any) -> Dealt | Given:
        """A name whose file has gone still stands for the position that the run has."""
        try:
            return load_games(game, **{"order": self._order, **self._given, **options})
        except UnknownGameError:
            if not self._run_rules or (entry := self._names.entry(game)) is None:
                raise
        return Given(game, under(self._given, board_of(self._book, entry, self._run_rules)))
