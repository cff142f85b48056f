"""Counts, lists and other people's text, as messages put them."""

from collections.abc import Iterable, Sequence

_MOST_LISTED = 10
_LONGEST_ECHO = 40


def counted(number: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object], separator: str = ", ") -> str:
    """The first few items, and how many more there are."""
    more = [f"and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return separator.join([*map(str, items[:_MOST_LISTED]), *more])


def joined(phrases: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def quoted(text: str, longest: int = 30) -> str:
    """Somebody's text, made short and safe for a message."""
    return repr(text if len(text) <= longest else text[:longest] + "...")


def echo(value: object) -> str:
    """As `quoted`, for any value that the user gave."""
    text = repr(value)
    return text if len(text) <= _LONGEST_ECHO else text[:_LONGEST_ECHO] + "..."


def printable(text: str) -> str:
    """A user's text on one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
