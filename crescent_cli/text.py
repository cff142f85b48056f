"""Other people's text: reading it from bytes, and putting it in messages with counts and lists."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Sequence

Say = Callable[[str], None]
"""Tells the user something."""
SWITCH_WORDS = dict.fromkeys(("true", "on", "yes", "1"), True)
SWITCH_WORDS |= dict.fromkeys(("false", "off", "no", "0"), False)
_MOST_LISTED = 10


def decode(data: bytes) -> str:
    """Unicode in any encoding that Windows saves, or else Windows-1252. Latin-1 takes whatever is left."""
    from charset_normalizer import from_bytes  # slow to import

    encodings = [json.detect_encoding(data).removesuffix("-sig"), "cp1252", "latin_1"]
    # With no sample to judge by, it takes the first that fits. Given one, it misjudges some valid UTF-8.
    return str(from_bytes(data, cp_isolation=encodings, steps=1, chunk_size=0).best())


def counted(number: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object], separator: str = ", ") -> str:
    """The first few items, and how many more there are."""
    more = [f"and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return separator.join([*map(str, items[:_MOST_LISTED]), *more])


def joined(phrases: Iterable[str], joint: str = "and") -> str:
    """`a, b and c`."""
    *others, last = phrases
    return f"{', '.join(others)} {joint} {last}" if others else last


def spelled(items: Iterable[object]) -> str:
    """Cards or moves, with spaces between them."""
    return " ".join(map(str, items))


def quoted(value: object, longest: int = 40) -> str:
    """Somebody's text or other value, made short and safe for a message."""
    text = value if isinstance(value, str) else repr(value)
    short = text if len(text) <= longest else text[:longest] + "..."
    return repr(short) if isinstance(value, str) else short


def printable(text: str) -> str:
    """A user's text on one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def typed(path: object) -> str:
    """A path as a word of a command that a user may copy."""
    text = str(path)
    return shell_word(f"./{text}" if text.startswith(("-", "~")) else text)


def shell_word(text: str) -> str:
    """Quoted for a shell, on one line. What cannot be printed is given by its bytes."""
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(map(_escaped, text)) + "'"


def _escaped(char: str) -> str:
    if char.isprintable() and char not in "\\'":
        return char
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(char))
