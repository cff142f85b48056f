"""The spelling that boards, moves and typed commands share: lines, comments and separators."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.text import quoted

SUIT_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_OTHER_SYMBOLS = {"C": "♧", "D": "♢", "H": "♡❤", "S": "♤"}
_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_QUOTES = "\"'`\u2018\u2019\u201c\u201d\u201e«»"
# Byte order marks, zero-width spaces, soft hyphens, direction marks, and the selectors that make an emoji.
_INVISIBLE = "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\u00ad\ufe0e\ufe0f"

_PLAIN = str.maketrans(
    {symbol: SUIT_SYMBOLS[suit] for suit, symbols in _OTHER_SYMBOLS.items() for symbol in symbols}
    | dict.fromkeys(_DASHES, "-")
    | dict.fromkeys(_QUOTES + ",;|[]*•", " ")
    | dict.fromkeys(_INVISIBLE, "")
)
_NO_INVISIBLE = str.maketrans("\u00a0", " ", _INVISIBLE)
SUIT_LETTERS = str.maketrans({symbol: suit for suit, symbol in SUIT_SYMBOLS.items()})
GARBLED_SYMBOL = re.compile(r"â(?:TM|[†\x86\x99])")  # a suit or an arrow, saved in a wrong encoding
_LINE_END = re.compile(r"\r\n|[\n\r\f\v\x85\u2028\u2029]")
_COMMENT = re.compile(r"(?<!pile )#|#(?!\d)|//", re.IGNORECASE)  # "Pile #3" is a label
_RULED_LINE = re.compile(r"(?=.*(?:---|===|___))[-=_+: ]+")
_WHOLE_NUMBER = re.compile(r"^([0-9]+)\.0+(?= |$)")  # as a spreadsheet may write a row's number


class Line(NamedTuple):
    """A line that says something. Its `text` has no comment, and single spaces for all separators."""

    number: int
    text: str
    raw: str = ""
    name: str = ""  # what messages call it, if it was put together from a table or from JSON

    @property
    def place(self) -> str:
        return self.name or f"line {self.number}"

    def quoted(self) -> str:
        return quoted((self.raw or self.text).strip(), longest=100)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)


def split_comment(text: str) -> tuple[str, str]:
    """What comes before a line's comment, and the comment."""
    before, *comment = _COMMENT.split(text, maxsplit=1)
    return before, "".join(comment)


def tidy(text: str) -> str:
    """One line in its plainest spelling."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    return _WHOLE_NUMBER.sub(r"\1", " ".join(split_comment(text.translate(_PLAIN))[0].split()))


def visible(text: str) -> str:
    """Without the characters that cannot be seen, or spaces at its ends. A tab may stand for a cell."""
    return (text if text.isascii() else text.translate(_NO_INVISIBLE)).strip(" ")


def lines_of(text: str) -> Iterator[Line]:
    """Every line but the blank ones, comments and ruled lines."""
    for number, raw in enumerate(split_lines(text), start=1):
        line = tidy(raw) if raw else ""
        if line and not _RULED_LINE.fullmatch(line):
            yield Line(number, line, raw)
