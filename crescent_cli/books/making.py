"""Makes a book of the games that a user has named."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crescent_cli.books import shuffles
from crescent_cli.books.book import Book
from crescent_cli.books.starts import START, as_keys, fresh_deals, to_start
from crescent_cli.errors import InputError
from crescent_cli.game.board import View
from crescent_cli.game.outcomes import NULL
from crescent_cli.game.rules import SWITCHES, Rules
from crescent_cli.notation.files import STANDARD_INPUT, source_name
from crescent_cli.notation.games import Dealt, Given
from crescent_cli.text import printable

_NAME_DIGITS = 10


def book_of(items: Sequence[Dealt | Given]) -> tuple[Book, Rules]:
    """Some games, of which there must be one, and the rules for a run of them."""
    rules = _shared_rules(items)
    sizes = [len(item.numbers) if isinstance(item, Dealt) else 1 for item in items]
    starts = fresh_deals(sum(sizes))
    starts["reshuffles"] = np.repeat([_rules(item).reshuffles for item in items], sizes)
    names: list[str] = []
    dealt: dict[str, tuple[list[int], list[int]]] = {kind: ([], []) for kind in ("seeded", "pysol", "ms")}
    for item in items:
        if isinstance(item, Dealt):
            rows, numbers = dealt["seeded" if isinstance(item.series, int) else item.series]
            rows += range(len(names), len(names) + len(item.numbers))
            numbers += item.numbers
            names += item.names()
        else:
            start = _start_of(item)
            starts[len(names)] = np.frombuffer(start, START)[0]
            names.append(_name_of(item, start))
    seeds = np.repeat([_seed(item) for item in items], sizes)
    deals = np.full(len(names), NULL)
    rows, numbers = dealt.pop("seeded")
    deals[rows] = numbers
    starts["cards"][rows] = shuffles.seeded_cards(seeds[rows], deals[rows])
    for series, (rows, numbers) in dealt.items():
        starts["cards"][rows] = shuffles.pysol_cards(numbers, microsoft=series == "ms")
    book = _each_once(Book(np.arange(len(names)), np.array(names, object), starts, seeds, deals))
    return book, replace(rules, reshuffles=int(np.bincount(book.starts["reshuffles"]).argmax()))


def _rules(item: Dealt | Given) -> Rules:
    return item.rules if isinstance(item, Dealt) else item.board.rules


def _seed(item: Dealt | Given) -> int:
    return item.series if isinstance(item, Dealt) and isinstance(item.series, int) else NULL


def _shared_rules(items: Sequence[Dealt | Given]) -> Rules:
    (rules, first), *others = {_rules(item): item for item in items}.items()
    for theirs, other in others:
        for switch in SWITCHES:
            if switch.is_on(theirs) != switch.is_on(rules):
                raise InputError(
                    f"{_title(first)} has {switch.flag(rules)}, but {_title(other)} has "
                    f"{switch.flag(theirs)}. Of the rules, only the reshuffles may differ within a run"
                )
    return rules


def _title(item: Dealt | Given) -> str:
    if isinstance(item, Dealt):
        return f"the game {item._replace(numbers=item.numbers[:1]).names()[0]}"
    return source_name(item.name) if item.name else "a board"


def _start_of(game: Given) -> bytes:
    if isinstance(game.board, View) and (unseen := len(game.board.unseen_cards)):
        raise InputError(
            f"a policy's game needs every card, and {_title(game)} has {unseen} unseen (??). Fill them in"
        )
    return to_start(game.board)


def _name_of(game: Given, start: bytes) -> str:
    if game.name.partition(",")[0] in ("", STANDARD_INPUT):
        return f"board-{hashlib.sha256(start).hexdigest()[:_NAME_DIGITS]}"
    return printable(game.name)


def _each_once(book: Book) -> Book:
    """A position keeps its first name. A seed's deal comes before all, since its number seeds a plug-in."""
    keys = as_keys(book.starts)
    if len(set(keys)) < len(keys):
        by_preference = np.argsort(book.seeds == NULL, kind="stable").tolist()
        kept = {keys[row]: row for row in reversed(by_preference)}
        book = Book.empty() + book.excerpt(sorted(kept.values()))
    return book
