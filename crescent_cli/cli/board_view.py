"""The board on a terminal."""

import os
from collections.abc import Iterator
from itertools import zip_longest
from typing import TextIO

from rich.console import Console
from rich.text import Text

from crescent_cli.game.board import Board, as_seen
from crescent_cli.game.cards import SUITS, UNSEEN, Card
from crescent_cli.game.moves import PILE_NUMBERS, RESHUFFLE, Place
from crescent_cli.game.rules import unusual_phrases
from crescent_cli.notation.words import SUIT_SYMBOLS
from crescent_cli.text import counted

_PILES_PER_ROW = 8
_COLUMN_WIDTH = 9
_SCREEN_WIDTH = 80
# A colour for each suit, since cards only ever go on their own. Spades keep the terminal's own.
_SUIT_COLOURS = {"C": "green", "D": "bright_blue", "H": "bright_red", "S": "default", UNSEEN.suit: "dim"}


class BoardView:
    """Draws boards on a stream: in colour and with suit symbols if it is a terminal that wants them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._symbols = self._colour and (stream.encoding or "").lower().startswith("utf")

    def draw(self, board: Board, title: str) -> None:
        """The foundations, then the piles in two rows. A pile's top card is the lowest, in brackets."""
        board = as_seen(board)
        picture = Text("\n").join([Text(_heading(board, title), "bold"), *self._lines(board)])
        if self._colour:
            Console(file=self._stream, force_terminal=True).print(picture, soft_wrap=True)
        else:
            print(picture.plain, file=self._stream)

    def _lines(self, board: Board) -> Iterator[Text]:
        yield Text()
        for direction in ("up", "down"):
            tops = [self._column(board, direction + suit)[-1] for suit in SUITS]
            yield _row([Text(f" {direction}", "dim"), *tops])
        for first in range(0, len(PILE_NUMBERS), _PILES_PER_ROW):
            numbers = PILE_NUMBERS[first : first + _PILES_PER_ROW]
            yield Text()
            yield _row([Text(f" {number:>2}", "dim") for number in numbers])
            for cells in zip_longest(*(self._column(board, number) for number in numbers), fillvalue=Text()):
                yield _row(list(cells))

    def _column(self, board: Board, place: Place) -> list[Text]:
        if not (cards := board.pile(place)):
            return [Text("  -", "dim")]
        *covered, top = cards
        last_move = board.history[-1] if board.history else RESHUFFLE
        emphasis = "bold reverse" if last_move.target == place else "bold"
        return [
            *(Text(f" {self._name(card)}", _SUIT_COLOURS[card.suit]) for card in covered),
            Text(f"[{self._name(top)}]", f"{emphasis} {_SUIT_COLOURS[top.suit]}"),
        ]

    def _name(self, card: Card) -> str:
        if not self._symbols or card == UNSEEN:
            return str(card)
        return str(card)[0].replace("T", "10") + SUIT_SYMBOLS[card.suit]


def _heading(board: Board, title: str) -> str:
    if not title.isprintable():
        title = ascii(title)
    if len(title) > _SCREEN_WIDTH:
        title = "..." + title[len("...") - _SCREEN_WIDTH :]
    cards = "won" if board.won else f"{counted(board.cards_left, 'card')} left"
    status = ", ".join(
        [cards, f"{counted(board.reshuffles, 'reshuffle')} left", *unusual_phrases(board.rules)]
    )
    return f"{title}: {status}" if len(f"{title}: {status}") <= _SCREEN_WIDTH else f"{title}\n{status}"


def _row(cells: list[Text]) -> Text:
    row = Text()
    for cell in cells:
        row.append_text(cell).append(" " * (_COLUMN_WIDTH - len(cell)))
    row.rstrip()
    return row
