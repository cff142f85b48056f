"""What a game of a seed or of a book is called: in its run, by other commands, and in a message."""

import io
import os
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress
from functools import cached_property

from crescent_cli.books.book import Book, Source, board_of, rules_of, seed_and_deal
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import Rules
from crescent_cli.notation.games import game_name, is_dealt_name, rules_in_a_name, split_game
from crescent_cli.text import printable

_FIRST_COPY = "#1"
"""Ends the name of a file's first position in a run, once the file has another."""


def short_name(source: Source, number: int) -> int | str:
    """What stands for a game within its run."""
    return source.names[source.row(number)] if isinstance(source, Book) else number


def full_name(source: Source, number: int, rules: Rules) -> str:
    """A GAME with its rules, which no command can take for another position."""
    suffix = rules_in_a_name(rules_of(source, number, rules))
    if dealt := seed_and_deal(source, number):
        return f"{dealt[0]}:{dealt[1]}{suffix}"
    name = _without_rules(str(short_name(source, number)))
    is_a_path = not is_dealt_name(name) and os.path.lexists(os.path.expanduser(name))
    if is_a_path and _board_in(name, suffix) != board_of(source, number, rules):
        return name + _FIRST_COPY + suffix
    return name + suffix


def _board_in(path: str, rules: str) -> Board | None:
    from crescent_cli.notation.inputs import load_game  # a run of numbered deals needs no parser

    with suppress(InputError), redirect_stderr(io.StringIO()):  # where its titles would be noted
        if os.path.isfile(os.path.expanduser(path)):  # a pipe might never end
            return load_game(path + rules)
    return None


def shortest_name(source: Source, number: int, rules: Rules) -> str:
    """The same, without a seed of 0."""
    dealt = seed_and_deal(source, number)
    return game_name(*dealt, rules_of(source, number, rules)) if dealt else full_name(source, number, rules)


def in_words(source: Source, numbers: Sequence[int], *, with_seed: bool = False) -> str:
    """Such as `deal 17`, `deals 3 to 9` or `game mine.txt`."""
    noun = "game" if isinstance(source, Book) else "deal"
    first, last = (printable(str(short_name(source, number))) for number in (numbers[0], numbers[-1]))
    if len(numbers) > 1:
        return f"{noun}s {first} to {last}"
    return f"deal {source}:{first}" if with_seed and noun == "deal" else f"{noun} {first}"


def _without_rules(name: str) -> str:
    with suppress(InputError):  # what looks like rules may be part of the name of a file that has gone
        return split_game(name)[0]
    return name


class NameIndex:
    """Finds a book's entries by their names in its run, or by their full names."""

    def __init__(self, book: Book, rules: Rules) -> None:
        self._book = book
        self._rules = rules
        self._entries = dict(zip(book.names.tolist(), book.entries.tolist(), strict=True))

    @cached_property
    def _full_names(self) -> dict[str, int]:
        """Of the games that were given as boards, whether their files are there or not."""
        found: dict[str, int] = {}
        for name, entry in self._entries.items():
            if not is_dealt_name(name):
                suffix = rules_in_a_name(rules_of(self._book, entry, self._rules))
                for ending in (suffix, _FIRST_COPY + suffix):
                    found.setdefault(_without_rules(name) + ending, entry)
        return found

    def entry(self, name: str) -> int | None:
        return self._entries[name] if name in self._entries else self._full_names.get(name)
