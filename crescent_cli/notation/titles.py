"""Titles are skipped, and never read as English. One whose words may bear on the game is refused instead."""

import re
from collections.abc import Container, Iterable

from crescent_cli.game.rules import PILE_SIZE
from crescent_cli.notation.words import Line

# For each setting: the words that bear on it, and how to settle it. docs/boards.md has the same list.
_POINTS = {
    "order": (
        r"(?:top|bottom|upper)(?! row$)|(?!al)\w+most|outer|highest|lowest|deepest|front|exposed|playable|"
        r"visible|buried|order|revers\w+|inverted|flipped|backwards?|upside|right to left|on the left|"
        r"(?:cards?|up) (?:first|last)|(?:first|last) cards?",
        "the order of the cards: add --top-first or --bottom-first, or a line such as 'order: top-first'",
    ),
    "reshuffles": (
        r"(?:re)?shuf\w+|re ?deal\w*|shifts?|rotat\w+|pass(?:es)?",
        "the reshuffles: add --reshuffles N, or a line such as 'reshuffles: 2'",
    ),
    "transfer": (
        r"transfer\w*|between (?:the )?foundations",
        "transfers: add --transfer or --no-transfer, or a line such as 'transfer: no'",
    ),
    "takeback": (
        r"(?:tak|worr)\w+ ?backs?|(?:from|off) (?:the |a )?foundations?",
        "take-backs: add --takeback or --no-takeback, or a line such as 'takeback: no'",
    ),
    "face_down": (
        r"face ?down|hidden|unseen|concealed",
        "which cards are seen: add --face-down or --no-face-down, or a line such as 'face-down: yes'",
    ),
}


def refuse_unsettled(titles: Iterable[Line], settled: Container[str]) -> None:
    """Raises if a title has a word that bears on a setting which no line or option has `settled`."""
    for title in titles:
        words = " ".join(re.findall("[a-z]+", _lower(title.text)))
        for setting, (pattern, remedy) in _POINTS.items():
            if setting not in settled and re.search(rf"\b(?:{pattern})\b", words):
                raise title.error(f"the title {title.quoted()} may be about {remedy}")
        if "order" not in settled and _has_columns_out_of_order(title):
            raise title.error(f"the title {title.quoted()} may be about {_POINTS['order'][1]}")


def _has_columns_out_of_order(title: Line) -> bool:
    """As in `pile,c6,c5,c4,c3,c2,c1`."""
    numbers = [int(digits) for digits in re.findall("[0-9]{1,3}", title.text)]
    in_order = list(range(1, len(numbers) + 1))
    return len(numbers) >= PILE_SIZE and numbers != in_order and sorted(numbers) == in_order


def _lower(text: str) -> str:
    """`topFirst` is two words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()


# A comment may say anything, so it is refused only if one of its clauses, less its filler, is one of these.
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


def refuse_top_first(comment: Line) -> None:
    """Raises if a comment plainly says that each pile starts with its top card."""
    text = _lower(comment.text)
    text = re.sub(r"topmost|uppermost|(?:face.up|exposed|playable|visible|upper)(?= card)", "top", text)
    text = text.replace("left to right, top to bottom", "")  # the order of the piles, not of their cards
    clauses = (_FILLER.sub("", clause) for clause in [text, *_CLAUSE_END.split(text)])
    phrases = (" ".join(re.findall("([a-z]+|[0-9]+)(?:st|nd|rd|th)?", clause)) for clause in clauses)
    if any(map(_TOP_FIRST.fullmatch, phrases)) or _TOP_FIRST_ANYWHERE.search(text):
        raise comment.error(
            f"{comment.quoted()} says that the top card comes first, but piles are read from the "
            "bottom card: add --top-first, or --bottom-first if those words are wrong"
        )
