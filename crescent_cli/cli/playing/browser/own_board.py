"""A board that is typed or pasted into the page."""

import re
from typing import Any

from crescent_cli.cli.playing.browser.cues import sentence
from crescent_cli.cli.playing.game import Game
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import StatedRules
from crescent_cli.notation.boards import BoardFile, parse_board
from crescent_cli.notation.draft import MiscountError, Surplus
from crescent_cli.notation.files import STANDARD_INPUT, without_control_codes
from crescent_cli.notation.log import Log
from crescent_cli.notation.settings import Order
from crescent_cli.text import counted

_OPTIONS_OR_A_LINE = re.compile(r"add --[^,]*, or (?=a line)")
_ORDER_OPTION = re.compile(r"--((?:top|bottom)-first)")


class OwnBoard:
    """The text so far, which outlives a reload."""

    def __init__(self, order: Order | None, rules: StatedRules) -> None:
        """These are the command's options. They settle only what the text leaves open."""
        self.text = ""
        self._played = ""  # the text that a game holds
        self._order = order
        self._rules = rules

    @property
    def unplayed(self) -> str:
        """The text, if it is work that no game holds."""
        return self.text if self.text.strip() and self.text != self._played else ""

    def copy(self, board: Board) -> None:
        """To be corrected. Until it is, the game on the table holds it."""
        self.text = self._played = str(board)

    def _read(self) -> BoardFile:
        text = without_control_codes(self.text)
        stated = parse_board(text, self._order, **self._rules).rules
        return parse_board(text, self._order, **self._rules | stated)

    def game(self, *, coached: bool) -> Game:
        game = Game(Log(self._read().board), STANDARD_INPUT, coached=coached)
        self._played = self.text
        return game

    def findings(self) -> dict[str, Any]:
        """What is wrong with it, or else how it was read."""
        findings: dict[str, Any] = {"text": self.text, "isWhole": False, "missing": [], "surplus": []}
        try:
            return findings | {"isWhole": True, "message": _as_read(self._read())}
        except InputError as error:
            if isinstance(error, MiscountError):
                findings["missing"] = list(map(str, error.missing))
                findings["surplus"] = list(map(_surplus, error.surplus))
            return findings | {"message": sentence(_without_options(str(error)))}


def _without_options(message: str) -> str:
    """On the page, a setting can be given only as a line."""
    return _ORDER_OPTION.sub(r"the line 'order: \1'", _OPTIONS_OR_A_LINE.sub("add ", message))


def _surplus(surplus: Surplus) -> dict[str, Any]:
    """A pile that was put together from a table has a name, and no line of its own to go to."""
    piles = [
        {"pile": pile, "line": None if line.name else line.number} for pile, line in surplus.lines.items()
    ]
    return {"name": str(surplus.card), "copies": surplus.copies, "piles": piles}


def _as_read(found: BoardFile) -> str:
    facts = [counted(found.board.cards_left, "card"), *found.reading]
    skipped = "".join(f" Skipped the title on {title.place}." for title in found.titles)
    return f"The board adds up: {', '.join(facts)}.{skipped}"
