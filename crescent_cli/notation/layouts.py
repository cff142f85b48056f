"""Boards that do not have a pile on each line, rewritten as lines that do: JSON, and piles in columns."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.moves import PILE_NUMBERS
from crescent_cli.game.rules import PILE_SIZE, PILES
from crescent_cli.notation.cards import NO_CARD, cards_in, looks_like_a_card, read_cards, respell_cards
from crescent_cli.notation.settings import read_settings
from crescent_cli.notation.words import Line, split_comment, tidy
from crescent_cli.text import quoted

_JSON_START = re.compile(r'(?:[\s\ufeff]|(?:#|//|```).*)*+(?=\{\s*"|\[\s*\[)')
_PILES_KEY = re.compile(r"(?:tableau[ _-]?)?(?:piles|columns|stacks)|tableau", re.IGNORECASE)
# Keys that name the game or its result, as the other commands' JSON has them.
_NAMING_KEYS = (
    *("game", "seed", "deal", "index", "id", "version"),
    *("legal_moves", "won", "weakest", "won_by", "won_by_labels", "ends"),
)
DELIMITERS = "\t,;|"
_NOTES = re.compile(r"(?:note|comment|remark)s?", re.IGNORECASE)
_EMPTY_LIST = re.compile(r"\[ *\]")
_FEWEST_COLUMNS = 4
_TALLEST_COLUMN = 13  # with no heading, more rows than this are piles, with some left out


# ---- JSON


def json_length(text: str) -> int:
    """How much of the text is a board in JSON: 0 if it starts in another way."""
    if not (start := _JSON_START.match(text)):
        return 0
    try:
        return json.JSONDecoder().raw_decode(text, start.end())[1]
    except (ValueError, RecursionError) as error:
        if text[start.end()] == "[":
            return 0  # brackets may also be mere separators
        if isinstance(error, json.JSONDecodeError):
            raise InputError(f"line {error.lineno}: this is not valid JSON: {error.msg}") from None
        raise InputError("this JSON is nested too deeply, or has too long a number, to be a board") from None


def json_document(text: str) -> Any:
    return json.loads(_JSON_START.sub("", text, count=1))


def json_lines(text: str) -> list[Line]:
    """The lines that say what a JSON object does, or a list of piles."""
    document = json_document(text)
    fields = document if isinstance(document, dict) else {"piles": document}
    for key in ("rules", "board", "position", "foundations"):
        if isinstance(fields.get(key), dict):
            fields |= fields.pop(key)
    piles = next((fields.pop(key) for key in list(fields) if _PILES_KEY.fullmatch(key)), None)
    if isinstance(piles, list):
        piles = dict(enumerate(piles, start=1))
    if not isinstance(piles, dict) or len(piles) != PILES:
        raise InputError(f'a board in JSON needs "piles": {PILES} lists of cards, each from the bottom')
    if fields.get("face_down") is True and "legal_moves" in fields:
        fields.setdefault("unseen", [0] * PILES)  # `show` names only cards that have been seen
    lines = [
        Line(0, tidy(f"{key}: {_words(value)}"), name=f"key {quoted(key)}")
        for key, value in fields.items()
        if key not in _NAMING_KEYS
    ]
    # Any other key is a title, which must not be taken for a pile because it lists cards.
    lines = [line for line in lines if read_settings(line) or not any(map(cards_in, line.text.split()))]
    for label, pile in piles.items():
        line = Line(0, "", name=f"pile {label}" if str(label).isdecimal() else f"key {quoted(label)}")
        words = respell_cards(tidy(_words(pile))).split()
        read_cards(line, [word for word in words if not NO_CARD.fullmatch(word)])
        lines.append(line._replace(text=f"{tidy(str(label))}: {' '.join(words) or '-'}"))
    return lines


def _words(value: Any) -> str:
    items = value if isinstance(value, list) else [value]
    return " ".join(item if isinstance(item, str) else json.dumps(item) for item in items)


# ---- Tables


class _Cell(NamedTuple):
    """Where it lies across its line: in characters, or in cells if the line has delimiters."""

    start: int
    end: int
    text: str


def _delimiter(line: Line) -> str | None:
    commonest = max(DELIMITERS, key=line.raw.count)
    return commonest if commonest in line.raw else None


def _cells(line: Line, delimiter: str | None) -> list[_Cell]:
    text = split_comment(line.raw)[0]
    if len(text) > csv.field_size_limit():
        raise line.error("this is too long for a row of a table")
    if delimiter:
        cells = [_Cell(at, at + 1, cell) for at, cell in enumerate(*csv.reader([text], delimiter=delimiter))]
    else:
        cells = [_Cell(*word.span(), word[0]) for word in re.finditer(r"(?i:pile )?\S[^\s\[]*", text)]
    return [cell._replace(text=plain) for cell in cells if (plain := respell_cards(tidy(cell.text)))]


def without_notes(line: Line, column_names: Line | None) -> Line:
    """A row of a spreadsheet, less any cell that is in a column of notes."""
    if not (column_names and _NOTES.search(column_names.text) and (delimiter := _delimiter(column_names))):
        return line
    notes = {cell.start for cell in _cells(column_names, delimiter) if _NOTES.fullmatch(cell.text)}
    cells = _cells(line, delimiter)
    kept = [cell.text for cell in cells if cell.start not in notes or cards_in(cell.text)]
    return line._replace(text=" ".join(kept)) if 0 < len(kept) < len(cells) else line


class _Block(NamedTuple):
    """Some piles side by side."""

    labels: Sequence[int]
    heading: Line | None
    rows: list[Line]


def column_lines(lines: list[Line]) -> list[Line] | None:
    """The lines of a board whose piles are columns, as they lie on a table. None for any other."""
    others: list[Line] = []
    blocks: list[_Block] = []
    for line in map(_with_gaps_marked, lines):
        if read_settings(line):
            others.append(line)
        elif labels := _pile_numbers(line):
            blocks.append(_Block(labels, line, []))
        elif blocks:
            blocks[-1].rows.append(without_notes(line, blocks[-1].heading))
        elif len(_split_row(line)[1]) == PILES:
            blocks.append(_Block(PILE_NUMBERS, None, [line]))
        else:
            others.append(line)
    if not blocks:
        blocks = _two_rows_of_piles(others)
        others = [line for line in others if not any(line in block.rows for block in blocks)]
    if sum(len(block.labels) for block in blocks) != PILES or not all(block.rows for block in blocks):
        return None
    rows = blocks[0].rows
    is_too_tall = len(rows) > _TALLEST_COLUMN and not blocks[0].heading
    if len(blocks) == 1 and (is_too_tall or len(_split_row(rows[0])[1]) <= PILES // 2):
        return None
    # Names before the rows, such as Top and Bottom, may say which way the piles run.
    names = " ".join(word for row in rows for word in _split_row(row)[0])
    if re.search("[a-z]", names, re.IGNORECASE):
        others.append(Line(rows[0].number, f"Pile {names}"))
    return others + [pile for block in blocks for pile in _transposed(block)]


def _with_gaps_marked(row: Line) -> Line:
    """A row with a cell for each pile, or for half of them, with `-` in each that is blank or holds `[]`."""
    if not row.raw or len(row.raw) > csv.field_size_limit():
        return row
    text = _EMPTY_LIST.sub(lambda gap: "-".ljust(len(gap[0])), split_comment(row.raw)[0])
    if delimiter := _delimiter(row):
        cells = next(csv.reader([text], delimiter=delimiter))
        is_of_a_pile = [_is_card_or_gap(respell_cards(tidy(cell) or "-")) for cell in cells]
        names = [] if all(is_of_a_pile[:1]) else cells[:1]
        piles = cells[len(names) :]
        if len(piles) in (PILES, PILES // 2) and all(is_of_a_pile[len(names) :]):
            text = delimiter.join([*names, *(tidy(cell) or "-" for cell in piles)])
    return row._replace(text=tidy(text), raw=text) if tidy(text) != row.text else row


def _is_card_or_gap(word: str) -> bool:
    return bool(looks_like_a_card(word) or NO_CARD.fullmatch(word))


def _two_rows_of_piles(lines: list[Line]) -> list[_Block]:
    """Eight columns above eight more, with no numbers. They part at the widest gap, or else half way."""
    half = PILES // 2
    rows = [line for line in lines if not _split_row(line)[0]]
    gaps = [later.number - row.number for row, later in pairwise(rows)]
    if gaps and gaps.count(max(gaps)) == 1:
        cut = gaps.index(max(gaps)) + 1
    elif len(set(gaps)) == 1 and len(rows) == 2 * PILE_SIZE:
        cut = PILE_SIZE
    else:
        return []
    blocks = [_Block(PILE_NUMBERS[:half], None, rows[:cut]), _Block(PILE_NUMBERS[half:], None, rows[cut:])]
    widths = [[len(_split_row(row)[1]) for row in block.rows] for block in blocks]
    # Columns hang from a full first row. Lines that are piles would be ragged.
    return blocks if all(each[0] == half and each == sorted(each, reverse=True) for each in widths) else []


def _pile_numbers(line: Line) -> list[int]:
    """The numbers of a line such as `Pile 1, Pile 2, ...`."""
    numbers = [int(number) for number in re.findall(r"[0-9]{1,2}", line.text)]
    names_piles = _FEWEST_COLUMNS <= len(numbers) == len(set(numbers)) and max(numbers) <= PILES
    return numbers if names_piles and not any(map(cards_in, line.text.split())) else []


def _split_row(row: Line) -> tuple[list[str], list[str]]:
    """The words that name a row, and the rest."""
    words = respell_cards(row.text).split()
    cards = (at for at, word in enumerate(words) if _is_card_or_gap(word))
    first = next(cards, len(words))
    return words[:first], words[first:]


def _transposed(block: _Block) -> Iterator[Line]:
    width = len(block.labels)
    guide = next((row for row in block.rows if len(_split_row(row)[1]) == width), block.heading)
    assert guide is not None  # a block with no heading starts with a full row
    piles: list[list[str]] = [[] for _ in block.labels]
    for row in block.rows:
        words = _split_row(row)[1]
        for column, word in enumerate(words) if len(words) == width else _placed(row, guide, width):
            if not NO_CARD.fullmatch(word):
                piles[column] += map(str, read_cards(row, [word]))
    for label, pile in zip(block.labels, piles, strict=True):
        yield Line(guide.number, f"{label}: {' '.join(pile) or '-'}", name=f"column {label}")


def _placed(row: Line, guide: Line, width: int) -> Iterator[tuple[int, str]]:
    """The cards of a row with gaps, each with the column that it lies under in the guide."""
    delimiter = _delimiter(guide)
    columns = _cells(guide, delimiter)[-width:]
    last = -1
    for cell in _cells(row, delimiter):
        if cell.end <= columns[0].start and not looks_like_a_card(cell.text):
            continue  # the row's name
        under = [at for at, each in enumerate(columns) if each.start < cell.end and cell.start < each.end]
        if len(under) != 1 or under[0] == last or len(columns) < width:
            raise row.error(f"{quoted(cell.text)} is not under one pile: line it up, or write - for each gap")
        last = under[0]
        yield last, cell.text
