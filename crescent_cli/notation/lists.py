"""Games in bulk: a command's GAMEs, and a list with a GAME on each line or in any format of `deals`."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import Rules
from crescent_cli.notation import files
from crescent_cli.notation.games import (
    MAX_GAMES,
    Dealt,
    Given,
    Series,
    is_dealt_name,
    rules_in_a_name,
    split_game,
)
from crescent_cli.notation.layouts import DELIMITERS
from crescent_cli.notation.printed import PILE_COLUMNS, board_of_row
from crescent_cli.notation.settings import FOUNDATION_SETTINGS, RULE_SETTINGS
from crescent_cli.notation.words import split_lines, visible
from crescent_cli.text import quoted

Load = Callable[..., Dealt | Given]
"""`inputs.load_games`, with the command's options."""
Row = dict[str, Any]

# Nearly every line is like this, and such a number is valid in any series.
_PLAIN = re.compile(r"((?:[0-9]{1,18}:|pysol:)?)([1-9][0-9]{0,17})(,[a-z][a-z0-9=,-]*)?")
_COMMENT = re.compile(r"#(?!ms[0-9])|sep=.$")
_COMMENT_AFTER = re.compile(r"\s#\s.*")
_AS_A_DECIMAL = re.compile(r"([0-9]+)\.0+")  # as a spreadsheet or a data frame may write a number
_BOARD_KEYS = {*RULE_SETTINGS, *FOUNDATION_SETTINGS, "unseen", "piles", "legal_moves"}
_COLUMN_NAMES = {"reshuffles_allowed": "reshuffles"}  # so that a run's rows are a list too


class GameList:
    """Games in the order given. A deal's board is made only when it is wanted."""

    def __init__(self, load: Load) -> None:
        self.items: list[Dealt | Given] = []
        self._load = load
        self._rules: dict[str | None, Rules] = {}
        """By what follows a plain name's number."""
        self._count = 0
        self._open: tuple[str, str | None] | None = None
        """The prefix and the suffix of the last item, if more numbers can join it."""
        self._numbers: list[int] = []

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Given]:
        for item in self.items:
            if isinstance(item, Given):
                yield item._replace(name=item.name or "board")
            else:
                yield from map(Given, item.names(), item.boards())

    @property
    def boards_given(self) -> list[Given]:
        return [item for item in self.items if isinstance(item, Given)]

    def add_board(self, name: str, board: Board) -> None:
        self._add(Given(name, board))

    def add(self, game: str) -> None:
        plain = _PLAIN.fullmatch(game)
        if not plain or plain[3] not in self._rules:
            self._add(item := self._load(game))
            if plain and isinstance(item, Dealt):
                self._rules[plain[3]] = item.rules
            return
        prefix, number, suffix = plain.groups()
        if self._open != (prefix, suffix):
            self._numbers = []
            series: Series = "pysol" if prefix == "pysol:" else int(prefix[:-1] or 0)
            self._add(Dealt(series, self._numbers, self._rules[suffix], prefix, suffix or ""))
            self._open = prefix, suffix
        self._numbers.append(int(number))
        self._count_more(1)

    def _add(self, item: Dealt | Given) -> None:
        self._open = None
        self.items.append(item)
        self._count_more(len(item.numbers) if isinstance(item, Dealt) else 1)

    def _count_more(self, games: int) -> None:
        self._count += games
        if self._count > MAX_GAMES:
            raise _too_many()

    def extend(self, games: Iterable[str], path: str | None) -> None:
        """Adds some GAMEs, and then those of a list if there is one. `-` is standard input."""
        for game in games:
            self.add(game)
        if path is not None:
            text = files.read_text(path, files.LIST_FILE)
            with files.naming_file(path):
                self._read_lines(_lines_that_count(text))

    def _read_lines(self, lines: list[tuple[int, str]]) -> None:
        header = _Header.of(lines[0][1]) if lines else None
        if len(lines) - bool(header) > MAX_GAMES:
            raise _too_many()
        for number, line in lines:
            try:
                if header and header.is_repeated_by(line):
                    continue
                if line.startswith("{"):
                    self._add_row(_json_row(line), _board_of_json)
                elif header and len(header.names) > 1:
                    self._add_row(header.row(line), board_of_row)
                else:
                    self._add_line(line)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None

    def _add_line(self, line: str) -> None:
        game = line if _PLAIN.fullmatch(line) else _plain_cell(_COMMENT_AFTER.sub("", line).strip(DELIMITERS))
        if game.partition(",")[0] == files.STANDARD_INPUT:
            raise InputError("a list cannot name standard input: put that board in a file")
        self.add(game)

    def _add_row(self, row: Row, as_board: Callable[[Row], str]) -> None:
        """`show` keeps a deal's name after moves have been made, so its cards count and its name does not."""
        name = str(row.get("game") or "")
        has_cards = "piles" in row or all(column in row for column in PILE_COLUMNS)
        is_as_dealt = "won_by" in row or not has_cards
        seed, deal = ("" if row.get(key) is None else _plain_cell(str(row[key])) for key in ("seed", "deal"))
        rules = tuple((key, _plain_cell(str(row[key]))) for key in RULE_SETTINGS if key in row)
        if is_as_dealt and deal:  # a spreadsheet may have turned a name such as 0:17 into a time
            self._add_line(f"{seed or 0}:{deal}{_suffix(rules)}")
        elif is_as_dealt and is_dealt_name(name):
            self._add_line(name if "=" in name else name + _suffix(rules))
        elif has_cards:
            found = self._load("its board", text=as_board(row), order=None)
            assert isinstance(found, Given)
            self.add_board("" if is_dealt_name(name) else name, found.board)
        elif name:
            self._add_line(name)
        else:
            raise InputError("it names no game")


def _too_many() -> InputError:
    return InputError(f"there are more than {MAX_GAMES:,} games, which is the limit. Split them up")


def _lines_that_count(text: str) -> list[tuple[int, str]]:
    """With their numbers. A list that is far too long is refused before it is split."""
    if text.count("\n") > 2 * MAX_GAMES:
        raise _too_many()
    lines = enumerate(map(visible, split_lines(text)), start=1)
    return [(number, line) for number, line in lines if line.strip(DELIMITERS) and not _COMMENT.match(line)]


def _plain_cell(text: str) -> str:
    text = text.strip().strip('"').strip()
    return whole[1] if (whole := _AS_A_DECIMAL.fullmatch(text)) else text


@cache
def _suffix(rules: tuple[tuple[str, str], ...]) -> str:
    """How a name would carry the rules in a row's cells."""
    return rules_in_a_name(Rules(**split_game("".join(["0", *(f",{key}={text}" for key, text in rules)]))[1]))


def _json_row(line: str) -> Row:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"{quoted(line)} is not a whole JSON object: give one on each line") from None


def _board_of_json(row: Row) -> str:
    return json.dumps({key: value for key, value in row.items() if key in _BOARD_KEYS})


class _Header:
    """The first line of a table that has a column `game` or `deal`."""

    def __init__(self, line: str, delimiter: str) -> None:
        self._line = line
        self._delimiter = delimiter
        names = [cell.lower() for cell in self._cells(line.rstrip(delimiter))]
        self.names = [_COLUMN_NAMES.get(name, name) for name in names]

    @classmethod
    def of(cls, line: str) -> "_Header | None":
        if line.startswith("{"):
            return None
        headers = (cls(line, delimiter) for delimiter in DELIMITERS)
        return next((header for header in headers if {"game", "deal"} & set(header.names)), None)

    def is_repeated_by(self, line: str) -> bool:
        """As where several tables were joined."""
        return line == self._line

    def row(self, line: str) -> Row:
        cells = self._cells(line)
        if len(cells) < len(self.names) or any(cells[len(self.names) :]):
            raise InputError(f"it has {len(cells)} cells, but the header has {len(self.names)}")
        return dict(zip(self.names, cells, strict=False))

    def _cells(self, line: str) -> list[str]:
        try:
            cells = next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True), [])
        except csv.Error:
            raise InputError(f"{quoted(line)} is not a line of a table") from None
        return [cell.strip() for cell in cells]
