"""What the commands print, read back: the board file or the move file that lies inside each format.

Lines that are left out are blanked, so that an error still gives the number of the line in the file.
"""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.game.cards import SUITS
from crescent_cli.game.moves import PILE_NUMBERS
from crescent_cli.game.rules import PILE_SIZE, PILES, Rules, rule_lines, spelled_rules
from crescent_cli.notation.cards import cards_in
from crescent_cli.notation.draft import LONGEST_LINE, MOST_LINES
from crescent_cli.notation.layouts import DELIMITERS, json_document, json_length
from crescent_cli.notation.settings import FOUNDATION_SETTINGS, RULE_SETTINGS, SWITCH_PHRASES
from crescent_cli.notation.words import lines_of, split_lines

_PAGE_DATA = '<script id="games" type="application/json">'
_SOLVED = re.compile(r"Game .* is (?:winnable|unwinnable|unknown): ")
_SEARCH_TOOK = re.compile("The search took ")
_ROW_AGREES = re.compile("# This (?:verdict )?is what the run's row says")
_FINAL_POSITION = re.compile("Final position: ")
_AFTER_THE_DRAWING = re.compile("Never seen, |Review$")
_POSITION = re.compile(r"The position .*, with each pile from bottom to top:")
_WIN = re.compile("A win from there:")
_STATUS_ALONE = re.compile(r"(?:won|[0-9]+ cards? left), [0-9] reshuffles? left(?:, [a-z -]+)*$")
_DEAL_COLUMNS = ("game", "seed", "deal")
_RESULT_COLUMNS = ("weakest", "won_by", "won_by_labels")
PILE_COLUMNS = tuple(f"pile_{number}" for number in PILE_NUMBERS)


def board_part(text: str) -> str:
    """The board in a page, a row of `deals`, or the text of `review` or `replay`. Other text stays whole."""
    if _PAGE_DATA in text:
        with _reading("page"):
            return _board_of_page(_game_of_page(text))
    lines = split_lines(text)
    if row := _row_of_deals(lines):
        return board_of_row(row)
    if (heading := _find(_POSITION, lines)) is not None:
        return _only(lines, heading + 1, _find(_WIN, lines))
    if _find(_ROW_AGREES, lines) is not None and (heading := _find(_FINAL_POSITION, lines)):
        return _only(lines, heading, _find(_AFTER_THE_DRAWING, lines))
    if (status := _find(_STATUS_ALONE, lines)) and lines[status - 1].startswith(("Game ", "...")):
        lines[status - 1] = ""  # a drawing's title, which has a line of its own if the game's name is long
        return "\n".join(lines)
    return text


def board_of_row(row: Mapping[str, str]) -> str:
    """The board file that a row of `deals` stands for."""
    names = (*RULE_SETTINGS, *FOUNDATION_SETTINGS, "unseen")
    settings = [f"{name}: {row[name]}" for name in names if row.get(name)]
    piles = [f"{number}: {row[name] or '-'}" for number, name in zip(PILE_NUMBERS, PILE_COLUMNS, strict=True)]
    return "\n".join([*settings, *piles])


def moves_part(text: str) -> str:
    """The moves in a page, or in JSON or text from `solve`, `review` or `replay`. Any other text is kept."""
    if _PAGE_DATA in text:
        with _reading("page"):
            game = _game_of_page(text)
            return "\n".join([*rule_lines(_rules_of_page(game)), *game["lines"][0]["moves"]])
    if length := json_length(text):
        if any(lines_of(text[length:])):
            raise InputError("there is more after the JSON: give one game's moves in a file")
        if text[length - 1] == "}":
            with _reading("JSON"):
                return _moves_of_json(json_document(text[:length]))
    lines = split_lines(text)
    if (last := _find(_ROW_AGREES, lines)) is not None and _has_more_than_moves(lines[last:]):
        return _only(lines, 0, last)
    if (heading := _find(_WIN, lines)) is not None:
        return _only(lines, heading + 1, None)
    if _find(_SOLVED, lines[:1]) is not None and (last := _find(_SEARCH_TOOK, lines)):
        return _only(lines, last + 1, None)
    return text


def _has_more_than_moves(lines: list[str]) -> bool:
    return any(_find(heading, lines) is not None for heading in (_FINAL_POSITION, _AFTER_THE_DRAWING))


def _find(start: re.Pattern[str], lines: list[str]) -> int | None:
    """The index of the first line that starts in this way."""
    for index, line in enumerate(lines):
        if line and start.match(line[:LONGEST_LINE].replace("\u00a0", " ").strip("\ufeff \t")):
            return index
    return None


def _only(lines: list[str], first: int, stop: int | None) -> str:
    return "\n" * first + "\n".join(lines[first:stop])


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"this {kind} is not as `solve`, `review` or `replay` writes it") from None


def _moves_of_json(fields: dict[str, Any]) -> str:
    rules = {name: fields[name] for name in RULE_SETTINGS if name in fields}
    # A review's win starts from the last winnable position.
    before = fields["moves_before"] if fields.get("last_winnable") else []
    return "\n".join([*spelled_rules(rules), *before + fields["moves"]])


def _game_of_page(text: str) -> dict[str, Any]:
    games, _ = json.JSONDecoder().raw_decode(text.partition(_PAGE_DATA)[2])
    if len(games) != 1:
        raise InputError(f"this page has {len(games)} games: give one game in a file")
    return games[0]


def _rules_of_page(game: dict[str, Any]) -> Rules:
    """The page names the switches that are not at their defaults, as a drawing's heading does."""
    switches = dict(SWITCH_PHRASES[phrase] for phrase in game["rules"])
    return Rules(game["reshuffles"], **switches)


def _board_of_page(game: dict[str, Any]) -> str:
    places = game["places"]
    rules = _rules_of_page(game)
    board = {"piles": [places[str(number)] for number in PILE_NUMBERS], **vars(rules)}
    for direction in ("up", "down"):
        board[direction] = [places[direction + suit][-1] for suit in SUITS]
    if rules.face_down:
        board["unseen"] = game["unseen"]
    return json.dumps(board)


def _row_of_deals(lines: list[str]) -> dict[str, str] | None:
    """The cells by name of the one row of `deals --format csv`, with its header or without."""
    for delimiter in DELIMITERS:
        wide = [line for line in lines[:MOST_LINES] if line[:LONGEST_LINE].count(delimiter) > PILES]
        table = [next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter)) for line in wide]
        table = [[cell.strip("\ufeff ").lower() for cell in cells] for cells in table]
        header = next((cells for cells in table if set(PILE_COLUMNS) <= set(cells)), None)
        if header and set(FOUNDATION_SETTINGS) <= set(header):  # the games may be part-played
            rows = [cells for cells in table if cells != header and any(cells)]
        else:
            rows = [cells for cells in table if sum(map(_is_dealt_pile, cells)) == PILES]
        if len(rows) > 1:
            raise InputError("this table has a row for each of several deals: give one board in a file")
        if rows:
            return _named(rows[0], header)
    return None


def _is_dealt_pile(cell: str) -> bool:
    return len(words := cell.split()) == PILE_SIZE and all(map(cards_in, words))


def _named(cells: list[str], header: list[str] | None) -> dict[str, str] | None:
    if header and len(cells) > max(map(header.index, PILE_COLUMNS)):
        return dict(zip(header, cells, strict=False))
    while not cells[-1]:
        cells.pop()
    for rules in (RULE_SETTINGS, RULE_SETTINGS[:-1]):  # only a face-down run has a column for that rule
        if len(names := (*_DEAL_COLUMNS, *rules, *_RESULT_COLUMNS, *PILE_COLUMNS)) == len(cells):
            return dict(zip(names, cells, strict=True))
    return None
