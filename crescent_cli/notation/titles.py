"""The titles of a board file are skipped, so none may say anything that would change the game."""

import difflib
import re

from crescent_cli.game.rules import SWITCHES
from crescent_cli.notation.cards import NUMBER_WORDS
from crescent_cli.notation.settings import RESHUFFLE_WORDS
from crescent_cli.notation.words import Line, quoted

_RULE_NAMES = ("reshuffles", "rotations", *(switch.option.replace("-", "") for switch in SWITCHES))
_SHORT_LINE_WORDS = 3
_CLOSE_SPELLING = 0.75
_SMALL = r"(?<![\w.])0?[0-9](?:\.0+)?(?![\w.:/-]?[0-9]|\w)"  # not a part of a date, a time or a version
_COUNT = rf"(?:{_SMALL}|\b(?:no|none|without|{'|'.join(NUMBER_WORDS)})\b)"
_LEFT = "(?:left(?! to right)|remain(?:ing|s)?|used|allowed|to go)"
_RULE_IN_WORDS = re.compile(
    "|".join(
        (
            r"\b(?:no|without|[0-9])[ -](?:re-?shuffle|re-?deal|transfer|take-? ?back)",
            rf"{_COUNT}[ -](?:more )?{RESHUFFLE_WORDS}\b",
            rf"\b{RESHUFFLE_WORDS}(?:[ _]{_LEFT})?[ :=(-]+(?:{_COUNT}|[0-9]/[0-9]\b)",
            rf"{_COUNT} (?!cards?\b)\w+ {_LEFT}\b",
            # Any other name with a small number: after a sign, or after a word that counts something.
            rf"[^\W\d]\)? ?[:=] ?{_SMALL}(?: ?\)?\.?$| {_LEFT}| of | \w[\w ]*[:=])",
            rf"(?<!cards )\b(?:\w\w+s|{_LEFT})[ :=(-]+(?:{_SMALL}|[0-9]/[0-9])\)?\.?$",
        )
    ),
    re.IGNORECASE,
)
_TWO_CELLS = re.compile(rf"[^\d,;\t|]+[,;\t|][\s\"']*{_SMALL}\W*")

_TOP = (
    r"top(?:most)?(?![ -](?:rows?|left|right|scores?|games?|deals?|half|ten|[0-9]+ [a-z]+s)\b)"
    r"|uppermost|exposed|playable|(?:face[ -]?up|visible|open|uncovered) card"
)
_BOTTOM = r"bottom(?:most)?(?![ -](?:rows?|left|right|half)\b)|lowest|deepest|buried"
_END = re.compile(rf"\b(?:(?P<top>{_TOP})|{_BOTTOM})\b")
_SIDE = re.compile(
    r"\b(?:(?P<first>first|1st|leftmost|start\w*|begin\w*|front|(?<!cards )left)"
    r"|last|rightmost|right|ends?)\b"
)
_DOWN_FROM_THE_TOP = re.compile(r"\btop(?: card)?[ -]?down|\bfrom (?:the|its|their) top\b(?! (?:left|row))")
_DENIAL = re.compile(r"\bnot (?:\w+ )?top|first ?[:=]? ?(?:no|false|0)$")
_COLUMN_NAME = re.compile(
    r"(?:card|c)?[0-9]*(?:st|nd|rd|th)?|cards|piles?|column|stack|no|number|first|second|third|fourth|fifth"
    r"|sixth|next|under|below|beneath|middle|notes?|comments?|(?P<end>top|bottom)"
)
_NO_PLACE_IN_A_PILE = re.compile(r"piles?|column|stack|no|number|card|notes?|comments?")


def refuse_hidden_setting(line: Line) -> None:
    """Raises if a line that would be skipped may be meant to set a rule."""
    words = re.findall(r"[\w-]+", line.text.lower())
    misspelt = len(words) <= _SHORT_LINE_WORDS and any(
        difflib.get_close_matches(word, _RULE_NAMES, cutoff=_CLOSE_SPELLING) for word in words
    )
    if misspelt or _RULE_IN_WORDS.search(line.text) or _TWO_CELLS.fullmatch(line.raw):
        switches = ", ".join(f"'{switch.option}: no'" for switch in SWITCHES)
        raise line.error(
            f"{quoted(line.text)} looks like a rule: write it like 'reshuffles: 2', {switches}, "
            "or start the line with # if it is a comment"
        )


def refuse_top_first(line: Line) -> None:
    """Raises if a title, a comment or a row of column names says that each pile starts with its top card."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.sub(r"(?<!\S)\S+\.[a-z]{3,4}\b", "", line.text)).lower()
    if _says_top_first(text):
        raise line.error(
            f"{quoted(line.text)} says that the top card comes first, but piles are read from the bottom "
            "card: add --top-first, or delete those words if they are wrong"
        )


def _says_top_first(text: str) -> bool:
    ends = [bool(end["top"]) for end in _END.finditer(text)]
    if not ends or _DENIAL.search(text):
        return False
    words = re.findall(r"\w+", text)
    if len(ends) == 1 and all(map(_COLUMN_NAME.fullmatch, words)):
        names = [word for word in words if not _NO_PLACE_IN_A_PILE.fullmatch(word)]
        if len(names) > 2:  # column names, of which only one is an end
            return ("top" in names[:2]) if ends[0] else ("bottom" in names[-2:])
        if names == ["top"]:
            return True
    if side := _SIDE.search(text):
        return ends[0] == bool(side["first"])
    return ends[0] and (not all(ends) or bool(_DOWN_FROM_THE_TOP.search(text)))
