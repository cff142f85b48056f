"""The lines of a board file that are not piles: foundations, rules, the order, and what has been seen."""

import re
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, Literal

from crescent_cli.errors import InputError
from crescent_cli.game.cards import CARDS_BY_NAME, UNSEEN, Card
from crescent_cli.game.rules import MAX_RESHUFFLES, PILES, SWITCHES, Rules, StatedRules, spelled_rules
from crescent_cli.notation.cards import NUMBER_WORDS, join_cards, looks_like_a_card, read_cards, respell_cards
from crescent_cli.notation.words import Line
from crescent_cli.text import SWITCH_WORDS, quoted

Order = Literal["top-first", "bottom-first"]
"""Which end of each pile is written first."""

FOUNDATION_SETTINGS = ("up", "down")
RULE_SETTINGS = tuple(field.name for field in fields(Rules))
_RESHUFFLE_WORDS = r"(?:(?:re-?)?shuffle|re-?deal|shift|rotation|rotate)s?"
_REMAINING = "(?:left|remaining|allowed|available)"
_COUNTS = {"none": 0} | {name: at for at in range(MAX_RESHUFFLES + 1) for name in (NUMBER_WORDS[at], str(at))}
_COUNT = rf"0*({'|'.join(_COUNTS)})(?:\.0*)?(?: {_REMAINING})?"
_YES_OR_NO = SWITCH_WORDS | {"y": True, "n": False}
# A name that could also start a title, as in "Shift: night", is a setting only with a value that fits.
_SPELLINGS = {
    "reshuffles": rf"(?:(?:re-?)?shuffle|re-?deal)s?(?: {_REMAINING})?(?=$| ?[:=]| (?!{_REMAINING}))"
    rf"|(?:(?:{_REMAINING}|number of)[ _-])?{_RESHUFFLE_WORDS}(?:[ _-]?{_REMAINING})?(?=[ :=]+{_COUNT}$)",
    "transfer": "transfers?",
    "takeback": "take[- _]?backs?",
    "face_down": rf"face[- _]?downs?(?=$|[ :=]+(?:{'|'.join(_YES_OR_NO)})$)",
    "up": r"up(?: foundations?)?",
    "down": r"down(?: foundations?)?",
    "order": r"order(?=[ :=]+(?:top|bottom)[ _-]?(?:cards?[ _-]?)?first$)",
    "unseen": "unseen(?=[ :=]+[0-9]+ [0-9 ]+$)",
    "sealed": "sealed(?=[ :=]+[0-3][0-9a-f ]+$)",
}
_NAME = "|".join(f"(?P<{name}>{spelling})" for name, spelling in _SPELLINGS.items())
_SETTING = re.compile(rf"(?:- )?(?:{_NAME})(?: ?(?P<sign>[:=]) ?| |$)(?P<value>.*)", re.IGNORECASE)
# The heading of a drawing, which ends with the rules that are not the usual ones.
_STATUS = re.compile(r"(?:^|: )(?:won|[0-9]+ cards? left), ([0-9]) reshuffles? left((?:, [a-z -]++)*+)\s*+$")
SWITCH_PHRASES = {
    switch.phrase(Rules(**{switch.field: on})): (switch.field, on)
    for switch in SWITCHES
    for on in (True, False)
}
_SEALED_CARDS = tuple(CARDS_BY_NAME.values())


def read_settings(line: Line) -> list[tuple[str, Any]]:
    """The names and values on a line: none, one, or all the rules in the heading of a drawing."""
    if status := _STATUS.search(line.raw):
        phrases = status[2].strip().split(", ")[1:]
        if all(phrase in SWITCH_PHRASES for phrase in phrases):
            settings = [("reshuffles", int(status[1])), *(SWITCH_PHRASES[each] for each in phrases)]
            # A drawing has `??` for each unseen card, so any that it names has been seen.
            return [*settings, ("unseen", [0] * PILES)] if ("face_down", True) in settings else settings
    if not (match := _SETTING.fullmatch(line.text)):
        return []
    name = next(name for name in _SPELLINGS if match[name])
    if name == "order":
        return [(name, "top-first" if match["value"].lower().startswith("top") else "bottom-first")]
    if name in ("unseen", "sealed"):
        return [(name, (_unseen_counts if name == "unseen" else _unseal)(line, match["value"]))]
    words = join_cards(match["value"] or ("yes" if name == "face_down" else "")).split()
    value = " ".join(words).lower()
    may_be_a_title = not match["sign"] and not any(looks_like_a_card(word.strip("?")) for word in words)
    if name in FOUNDATION_SETTINGS:
        words = respell_cards(match["value"]).split()
        if may_be_a_title and not all(looks_like_a_card(word.strip("?")) for word in words):
            return []  # "Down to the wire"
        return [(name, _top_cards(line, name, words))]
    wordy = len(words) > 1 or (name == "reshuffles" and value.isalpha() and value not in _COUNTS)
    if may_be_a_title and wordy:
        return []  # "Shuffle practice"
    if name == "reshuffles":
        return [(name, _reshuffles(line, value))]
    if value not in _YES_OR_NO:
        raise line.error(f"{name} must be yes or no, not {quoted(value)}")
    return [(name, _YES_OR_NO[value])]


def read_rule(line: Line) -> StatedRules:
    """The rule that a line sets, if it sets one."""
    match = _SETTING.fullmatch(line.text)
    if match and any(match[name] for name in RULE_SETTINGS):
        return dict(read_settings(line))
    return {}


def add_settings(known: dict[str, Any], line: Line, settings: Iterable[tuple[str, Any]]) -> None:
    """Adds a line's settings to those of the lines before it."""
    for name, value in settings:
        if known.setdefault(name, value) != value:
            raise line.error(f"'{name}' was already given another value: keep one of the two")


def require_agreement(rules: StatedRules, source: str, others: StatedRules, other_source: str) -> None:
    """Raises if two sources give a rule different values."""
    for name in rules:
        if name in others and rules[name] != others[name]:
            (ours,), (theirs,) = spelled_rules({name: rules[name]}), spelled_rules({name: others[name]})
            raise InputError(f"{source} has '{ours}', but {other_source} has '{theirs}': change one of them")


def _reshuffles(line: Line, value: str) -> int:
    if not (count := re.fullmatch(_COUNT, value)):
        raise line.error(f"reshuffles must be a number from 0 to {MAX_RESHUFFLES}, not {quoted(value)}")
    return _COUNTS[count[1]]


def _top_cards(line: Line, name: str, words: list[str]) -> list[Card]:
    cards = read_cards(line, words)
    if not cards or UNSEEN in cards or len({card.suit for card in cards}) < len(cards):
        raise line.error(f"'{name}' takes one card of each suit, the top card of its foundation")
    return cards


def _unseen_counts(line: Line, value: str) -> list[int]:
    if not re.fullmatch(rf"(?:[0-9]{{1,2}}(?: |$)){{{PILES}}}", value):
        raise line.error(f"'unseen' takes {PILES} numbers: the cards at the bottom of each pile not yet seen")
    return list(map(int, value.split()))


def sealed_line(cards: list[Card]) -> str:
    """Cards in a form that the eye cannot read by accident."""
    return f"sealed: {bytes(map(_SEALED_CARDS.index, cards)).hex()}"


def _unseal(line: Line, value: str) -> list[Card]:
    try:
        return [_SEALED_CARDS[number] for number in bytes.fromhex(value)]
    except (ValueError, IndexError):
        raise line.error("the sealed cards are damaged: delete the line, and name them as you play") from None
