"""The board on a terminal."""

import os
from collections.abc import Container, Iterator
from itertools import zip_longest
from typing import TextIO

from rich.console import Console
from rich.text import Text

from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.board import Board, as_seen
from crescent_cli.game.cards import SUITS, UNSEEN, Card
from crescent_cli.game.moves import PILE_NUMBERS, RESHUFFLE, Place
from crescent_cli.game.rules import unusual_phrases
from crescent_cli.notation.words import SUIT_SYMBOLS
from crescent_cli.text import counted

_SCREEN_WIDTH = 80
_COLUMN_WIDTH = _SCREEN_WIDTH // len(PILE_NUMBERS)
_TALLEST = 15  # which leaves nine of a screen's 24 lines for the heading, the foundations and a prompt
_SHOWN_ON_TOP = 6  # of a pile that is taller
_ANCHOR_MARK = "*"
# A colour for each suit, since cards only ever go on their own. Spades keep the terminal's own.
_SUIT_COLOURS = {"C": "green", "D": "bright_blue", "H": "bright_red", "S": "default", UNSEEN.suit: "dim"}


class BoardView:
    """Draws boards on a stream: in colour and with suit symbols if it is a terminal that wants them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._symbols = self._colour and (stream.encoding or "").lower().startswith("utf")

    def draw(self, board: Board, title: str, *, whole: bool = True) -> None:
        """The foundations, and then the piles side by side. A pile's top card is the lowest, in brackets.

        Unless it must be `whole`, a pile that would not fit the screen has a count in place of its middle.
        """
        board = as_seen(board)
        picture = Text("\n").join([Text(_heading(board, title), "bold"), *self._lines(board, whole)])
        if self._colour:
            Console(file=self._stream, force_terminal=True).print(picture, soft_wrap=True)
        else:
            print(picture.plain, file=self._stream)

    def _lines(self, board: Board, whole: bool) -> Iterator[Text]:
        anchors = {(each.pile, each.height) for each in anchors_of(board).values()}
        legend = Text(f"# {_ANCHOR_MARK} marks each suit's anchor" if anchors else "", "dim")
        yield Text()
        for direction, note in (("up", Text()), ("down", legend)):
            tops = [self._column(board, direction + suit, anchors)[-1] for suit in SUITS]
            yield _row([Text(f" {direction}", "dim"), *tops, note], _COLUMN_WIDTH + 2)
        yield Text()
        yield _row([Text(f" {number:>2}", "dim") for number in PILE_NUMBERS])
        columns = [self._column(board, number, anchors) for number in PILE_NUMBERS]
        for cells in zip_longest(*(columns if whole else map(_folded, columns)), fillvalue=Text()):
            yield _row(list(cells))

    def _column(self, board: Board, place: Place, anchors: Container[tuple[Place, int]]) -> list[Text]:
        if not (cards := board.pile(place)):
            return [Text("  -", "dim")]
        *covered, top = cards
        last_move = board.history[-1] if board.history else RESHUFFLE
        emphasis = "bold reverse" if last_move.target == place else "bold"
        cells = [Text(f" {self._name(card)}", _SUIT_COLOURS[card.suit]) for card in covered]
        cells.append(Text(f"[{self._name(top)}]", f"{emphasis} {_SUIT_COLOURS[top.suit]}"))
        for height, cell in enumerate(cells):
            if (place, height) in anchors:
                cell.append(_ANCHOR_MARK)
        return cells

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


def _folded(column: list[Text]) -> list[Text]:
    if len(column) <= _TALLEST:
        return column
    lowest = _TALLEST - _SHOWN_ON_TOP - 1
    return [
        *column[:lowest],
        Text(f" +{len(column) - lowest - _SHOWN_ON_TOP}", "dim"),
        *column[-_SHOWN_ON_TOP:],
    ]


def _row(cells: list[Text], width: int = _COLUMN_WIDTH) -> Text:
    row = Text()
    for cell in cells:
        row.append_text(cell).append(" " * (width - len(cell)))
    row.rstrip()
    return row
