"""The spelling that boards, moves and typed commands share: lines, comments, separators and cards."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.cards import CARDS_BY_NAME, Card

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
SUIT_LETTERS = str.maketrans({symbol: suit for suit, symbol in SUIT_SYMBOLS.items()})

_LINE_END = re.compile(r"\r\n|[\n\r\f\v\x85\u2028\u2029]")
_COMMENT = re.compile(r"(?<!pile )#|#(?!\d)|//", re.IGNORECASE)  # "Pile #3" is a label
_RULED_LINE = re.compile(r"(?=.*(?:---|===|___))[-=_+: ]+")
_RANK = "(?:10|[2-9ATJQK])"
_CARD = re.compile(f"{_RANK}[CDHS]")
_SUIT_FIRST = re.compile(f"([♣♦♥♠])({_RANK})")
_SPACED_CARD = re.compile(rf"\b({_RANK}) ([CDHS♣♦♥♠])(?!\w)", re.IGNORECASE)
_MISTYPED_CARD = re.compile(r"[0-9]{1,2}[^0-9]{1,2}|[ATJQK](?:[^\w]{1,2}|[A-Z])")
_WHOLE_NUMBER = re.compile(r"^([0-9]+)\.0+(?= |$)")  # as a spreadsheet may write a row's number
_LONGEST_QUOTE = 30


class Line(NamedTuple):
    """A line that says something, without its comment and with single spaces for all separators."""

    number: int
    text: str

    def error(self, problem: str) -> InputError:
        return InputError(f"line {self.number}: {problem}")


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)


def tidy(text: str) -> str:
    """One line in its plainest spelling."""
    plain = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return _WHOLE_NUMBER.sub(r"\1", " ".join(_COMMENT.split(plain, maxsplit=1)[0].split()))


def lines_of(text: str) -> Iterator[Line]:
    """Every line but the blank ones, comments and ruled lines."""
    for number, raw in enumerate(split_lines(text), start=1):
        line = tidy(raw) if raw else ""
        if line and not _RULED_LINE.fullmatch(line):
            yield Line(number, line)


def join_cards(text: str) -> str:
    """Closes the gap in cards typed as `7 ♥` or `10 H`."""
    return _SPACED_CARD.sub(r"\1\2", text)


def cards_in(word: str) -> list[Card]:
    """The card that a word names, or the several of `7♥8♠`. Empty if it is anything else."""
    word = word.upper()
    if suit_first := _SUIT_FIRST.fullmatch(word):
        word = suit_first[2] + suit_first[1]
    word = word.translate(SUIT_LETTERS)
    names = _CARD.findall(word)
    return [CARDS_BY_NAME[name.replace("10", "T")] for name in names] if "".join(names) == word else []


def looks_like_a_card(word: str) -> bool:
    """A card, or a mistyped one such as `7X`, `1H` or `K?`."""
    return bool(cards_in(word) or _MISTYPED_CARD.fullmatch(word))


def quoted(text: str) -> str:
    """Somebody's text, made short and safe for a message."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def counted(number: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
