"""The game in one row of a list that is a table or lines of JSON, as `deals` and `show` write them."""

import csv
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import Rules
from crescent_cli.notation.games import Given, is_dealt_name, rules_in_a_name, split_game
from crescent_cli.notation.layouts import DELIMITERS
from crescent_cli.notation.printed import PILE_COLUMNS, board_of_row
from crescent_cli.notation.settings import FOUNDATION_SETTINGS, RULE_SETTINGS
from crescent_cli.text import quoted

Row = dict[str, Any]

_AS_A_DECIMAL = re.compile(r"([0-9]+)\.0+")  # as a spreadsheet or a data frame may write a number
_BOARD_KEYS = {*RULE_SETTINGS, *FOUNDATION_SETTINGS, "unseen", "piles", "legal_moves"}
_COLUMN_NAMES = {"reshuffles_allowed": "reshuffles"}  # so that a run's rows are a list too


def game_in(row: Row, read_board: Callable[[str], Board]) -> str | Given:
    """A GAME if the row's name can be believed, and otherwise its cards.

    `show` keeps a deal's name after moves have been made. A spreadsheet may take the name 0:75 for a time, or
    round a long seed.
    """
    name = str(row.get("game") or "")
    dealt = _dealt_name(row)
    if "piles" not in row and PILE_COLUMNS[-1] not in row:
        if not (game := dealt or name):
            raise InputError("it names no game")
        return _with_rules(game, row)
    is_from_deals = "won_by" in row and is_dealt_name(name)
    if is_from_deals and dealt in ("", name.partition(",")[0]):
        return _with_rules(name, row)
    board = read_board(_board_text(row))
    with suppress(ValueError):
        seed, deal = map(int, dealt.split(":"))
        if board == Board.deal(deal, seed=seed, rules=board.rules):
            return _with_rules(dealt, row)
    return Given("" if is_dealt_name(name) else name, board)


def _dealt_name(row: Row) -> str:
    seed, deal = row.get("seed", 0), row.get("deal")
    if seed in (None, "") or deal in (None, ""):
        return ""
    return f"{plain_cell(str(seed))}:{plain_cell(str(deal))}"


def _with_rules(name: str, row: Row) -> str:
    if "=" in name:
        return name
    return name + _suffix(tuple(str(row.get(key, "")) for key in RULE_SETTINGS))


@cache
def _suffix(cells: tuple[str, ...]) -> str:
    """How a name would carry the rules in a row's cells."""
    given = [f",{key}={plain_cell(text)}" for key, text in zip(RULE_SETTINGS, cells, strict=True) if text]
    _, rules = split_game("".join(["0", *given]))
    return rules_in_a_name(Rules(**rules))


def _board_text(row: Row) -> str:
    if "piles" in row:
        return json.dumps({key: value for key, value in row.items() if key in _BOARD_KEYS})
    if missing := [column for column in PILE_COLUMNS if column not in row]:
        raise InputError(f"the table has no column {missing[0]}")
    return board_of_row({key: str(value) for key, value in row.items()})


def plain_cell(text: str) -> str:
    text = text.strip().strip('"').strip()
    return whole[1] if (whole := _AS_A_DECIMAL.fullmatch(text)) else text


def json_row(line: str) -> Row:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"{quoted(line)} is not a whole JSON object: give one on each line") from None


class Header:
    """The first line of a table that has a column `game` or `deal`."""

    def __init__(self, line: str, delimiter: str) -> None:
        self._line = line
        self._delimiter = delimiter
        names = [cell.lower() for cell in cells_of(line.rstrip(delimiter), delimiter)]
        self.names = [_COLUMN_NAMES.get(name, name) for name in names]

    @classmethod
    def of(cls, line: str) -> "Header | None":
        if line.startswith("{"):
            return None
        headers = (cls(line, delimiter) for delimiter in DELIMITERS)
        return next((header for header in headers if {"game", "deal"} & set(header.names)), None)

    def is_repeated_by(self, line: str) -> bool:
        """As where several tables were joined."""
        return line == self._line

    def row(self, line: str) -> Row:
        cells = cells_of(line, self._delimiter)
        if len(cells) < len(self.names) or any(cells[len(self.names) :]):
            raise InputError(f"it has {len(cells)} cells, but the header has {len(self.names)}")
        return dict(zip(self.names, cells, strict=False))


def cells_of(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        raise InputError(f"{quoted(line)} is not a line of a table") from None
    return [cell.strip() for cell in cells]
