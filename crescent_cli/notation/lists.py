"""Games in bulk: a command's GAMEs, and a list with a GAME on each line or in any format of `deals`."""

import re
from collections.abc import Callable, Iterable, Iterator

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import PILES, Rules
from crescent_cli.notation import files
from crescent_cli.notation.games import (
    MAX_GAMES,
    Dealt,
    Given,
    Series,
)
from crescent_cli.notation.layouts import DELIMITERS
from crescent_cli.notation.list_rows import Header, Row, cells_of, game_in, json_row, plain_cell
from crescent_cli.notation.words import split_lines, visible

Load = Callable[..., Dealt | Given]
"""`inputs.load_games`, with the command's options."""

# Nearly every line is like this, and such a number is valid in any series.
_PLAIN = re.compile(r"((?:[0-9]{1,18}:|pysol:)?)([1-9][0-9]{0,17})(,[a-z][a-z0-9=,-]*)?")
_COMMENT = re.compile(r"#(?!ms[0-9])|// |```|sep=.$")
_COMMENT_AFTER = re.compile(r"\s#\s.*")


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
        header = Header.of(lines[0][1]) if lines else None
        if len(lines) - bool(header) > MAX_GAMES:
            raise _too_many()
        for number, line in lines:
            try:
                if header and header.is_repeated_by(line):
                    continue
                if line.startswith("{"):
                    self._add_row(json_row(line))
                elif header and len(header.names) > 1:
                    self._add_row(header.row(line))
                elif line.count(",") > PILES:  # rows of `deals`, cut from their header
                    self._add_line(cells_of(line, ",")[0])
                else:
                    self._add_line(line)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None

    def _add_line(self, line: str) -> None:
        game = line if _PLAIN.fullmatch(line) else plain_cell(_COMMENT_AFTER.sub("", line).strip(DELIMITERS))
        if game.partition(",")[0] == files.STANDARD_INPUT:
            raise InputError("a list cannot name standard input: put that board in a file")
        self.add(game)

    def _add_row(self, row: Row) -> None:
        game = game_in(row, self._read_board)
        if isinstance(game, Given):
            self._add(game)
        else:
            self._add_line(game)

    def _read_board(self, text: str) -> Board:
        found = self._load("its board", text=text, order=None)
        assert isinstance(found, Given)
        return found.board


def _too_many() -> InputError:
    return InputError(f"there are more than {MAX_GAMES:,} games, which is the limit. Split them up")


def _lines_that_count(text: str) -> list[tuple[int, str]]:
    """With their numbers. A list that is far too long is refused before it is split."""
    if text.count("\n") > 2 * MAX_GAMES:
        raise _too_many()
    lines = enumerate(map(visible, split_lines(text)), start=1)
    return [(number, line) for number, line in lines if line.strip(DELIMITERS) and not _COMMENT.match(line)]
