"""Titles are skipped, with a note. The few that plainly say how to read the board are refused instead."""

import re
from collections.abc import Container

from crescent_cli.game.rules import Rules
from crescent_cli.notation.settings import COUNTS, REMAINING, RESHUFFLE_WORDS
from crescent_cli.notation.words import Line

_DIGIT = r"(?<![\w.:/-])[0-9](?![\w.:-]?[0-9]|\w)"  # not a part of a date, a time or a version
_RULES_IN_WORDS = [
    ("reshuffles", rf"(\bno|\bwithout|{_DIGIT})[ -](?:more )?re-?(?:shuffle|deal)s?\b"),
    ("reshuffles", rf"\b(no|{'|'.join(COUNTS)}) (?:more )?{RESHUFFLE_WORDS} {REMAINING}\b"),
    ("reshuffles", rf"\b(?:re-?(?:\w+uf+le?|deal)s?|{RESHUFFLE_WORDS} {REMAINING}) ?[:=] ?([0-9])\b(?!:)"),
    ("transfer", r"\b(?:no|without)[ -]transfers?\b|\btran\w*fers?(?:[ :=]+off|: no)\b"),
    ("takeback", r"\b(?:no|without)[ -]take-? ?backs?\b|\btake-? ?ba?c?ks?(?:[ :=]+off|: no)\b"),
]

# A title is cut into clauses, which lose their filler words and must then be one of these as a whole.
_TOP_FIRST = re.compile(
    r"top (?:first|leftmost|(?:on|at) left|down)|(?:first|left|leftmost|starts?) (?:on )?top"
    r"|(?:left to right )?(?:from )?top (?:to )?bottom|bottom last"
    r"|(?:1 )?top(?: [2-6]){3,}|(?:(?:1 )?top|1 2)(?: [2-6])* bottom"  # column names
)
_FILLER = re.compile(r"\b(?:the|each|with|is|are|comes?|listed|written|order|true|(?:card|pile|line)s?)\b")
_CLAUSE_END = re.compile(r"[,;\t|()]|\.(?!\w)| - |:(?!\s*(?:no|false|0)\b)")
_TOP_FIRST_ANYWHERE = re.compile(
    r"(?:(?<!the )(?<!not )(?<!was )|\b(?:with|typed|wrote|entered|listed) the )\btop cards? first\b"
    r"|^pile\W+top(?: card)?[,;\t]{3}"
)


def refuse_rule_in_words(title: Line, settled: Container[str]) -> None:
    """Raises if a title gives a rule another value than its default. A `settled` rule has been given one."""
    for rule, pattern in _RULES_IN_WORDS:
        values = {COUNTS.get(word, 0) for word in re.findall(pattern, title.text.lower())}
        if rule not in settled and values - {getattr(Rules, rule)}:
            raise title.error(
                f"{title.quoted()} looks like a rule: give it a line of its own, such as '{rule}: "
                f"{2 if rule == 'reshuffles' else 'no'}', or start the line with # if it is a comment"
            )


def refuse_top_first(line: Line) -> None:
    """Raises if a title, a comment or a row of column names says that each pile starts with its top card."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", line.raw or line.text).lower()
    text = re.sub(r"topmost|(?:face.up|exposed|playable|visible)(?= card)", "top", text)
    text = text.replace("left to right, top to bottom", "")  # the order of the piles, not of their cards
    clauses = (_FILLER.sub("", clause) for clause in [text, *_CLAUSE_END.split(text)])
    phrases = (" ".join(re.findall("([a-z]+|[0-9]+)(?:st|nd|rd|th)?", clause)) for clause in clauses)
    if any(map(_TOP_FIRST.fullmatch, phrases)) or _TOP_FIRST_ANYWHERE.search(text):
        raise line.error(
            f"{line.quoted()} says that the top card comes first, but piles are read from the "
            "bottom card: add --top-first, or delete those words if they are wrong"
        )
