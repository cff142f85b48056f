"""The lines of a board file that are not piles: foundations, rule options and titles."""

import difflib
import re
from typing import Any, NamedTuple

from crescent_cli.game.cards import Card
from crescent_cli.game.rules import MAX_RESHUFFLES, SWITCHES
from crescent_cli.notation.words import Line, cards_in, join_cards, looks_like_a_card, quoted

FOUNDATION_SETTINGS = ("up", "down")
_SPELLINGS = {
    "reshuffles": r"(?:re-?shuffles?|shuffles?|re-?deals?)(?: left| remaining)?",
    **{switch.field: re.sub("[- ]", "[- _]?", switch.noun) + "s?" for switch in SWITCHES},
    "up": r"up(?: foundations?)?",
    "down": r"down(?: foundations?)?",
}
_NAME = "|".join(f"(?P<{name}>{spelling})" for name, spelling in _SPELLINGS.items())
_SETTING = re.compile(rf"(?:- )?(?:{_NAME})(?: ?(?P<sign>[:=]) ?| |$)(?P<value>.*)", re.IGNORECASE)
_RULE_IN_WORDS = re.compile(r"\b(?:no|without|\d)[ -](?:re-?shuffle|re-?deal|transfer|take-? ?back)", re.I)
_YES_OR_NO = dict.fromkeys(("yes", "y", "on", "true", "1"), True) | dict.fromkeys(
    ("no", "n", "off", "false", "0"), False
)
_SHORT_LINE_WORDS = 3
_CLOSE_SPELLING = 0.75


class Setting(NamedTuple):
    name: str
    value: Any


def read_setting(line: Line) -> Setting | None:
    """The setting on a line, or None if the line is not one."""
    match = _SETTING.fullmatch(line.text)
    if match is None:
        return None
    name = next(name for name in _SPELLINGS if match[name])
    words = join_cards(match["value"]).split()
    wordy = len(words) > (0 if name in FOUNDATION_SETTINGS else 1)
    if wordy and not match["sign"] and not any(map(looks_like_a_card, words)):
        return None  # a title, such as "Down to the wire"
    if name in FOUNDATION_SETTINGS:
        return Setting(name, _top_cards(line, name, words))
    value = " ".join(words).lower()
    if name == "reshuffles":
        if not (count := re.fullmatch(r"0*([0-9])(?:\.0*)?(?: left)?", value)):
            raise line.error(f"reshuffles must be a number from 0 to {MAX_RESHUFFLES}, not {quoted(value)}")
        return Setting(name, int(count[1]))
    if value not in _YES_OR_NO:
        raise line.error(f"{name} must be yes or no, not {quoted(value)}")
    return Setting(name, _YES_OR_NO[value])


def read_cards(line: Line, words: list[str]) -> list[Card]:
    """The cards that words name. Every word must be one."""
    cards = []
    for word in words:
        if not (named := cards_in(word)):
            remedy = "write a rank (A, 2 to 10, T, J, Q, K) and a suit (C, D, H, S), as in 7H"
            if "?" in word or "\ufffd" in word:
                remedy = "if its suit symbol was lost in saving, save as UTF-8 or write C, D, H, S"
            raise line.error(f"{quoted(word)} is not a card: {remedy}")
        cards += named
    return cards


def _top_cards(line: Line, name: str, words: list[str]) -> list[Card]:
    cards = read_cards(line, words)
    if not cards or len({card.suit for card in cards}) < len(cards):
        raise line.error(f"'{name}' takes one card of each suit, the top card of its foundation")
    return cards


def refuse_hidden_setting(line: Line) -> None:
    """Raises if a line that would be skipped as a title may be meant to change the game."""
    words = re.findall(r"[\w-]+", line.text.lower())
    misspelt = len(words) <= _SHORT_LINE_WORDS and any(
        difflib.get_close_matches(word, ("reshuffles", "transfer", "takeback"), cutoff=_CLOSE_SPELLING)
        for word in words
    )
    if misspelt or _RULE_IN_WORDS.search(line.text):
        raise line.error(
            f"{quoted(line.text)} looks like a rule: write it as 'reshuffles: 2', 'transfer: no' or "
            "'takeback: no', or start the line with # if it is a comment"
        )
