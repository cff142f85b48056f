"""The text of a file that somebody saved, whichever program saved it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.text import decode

STANDARD_INPUT = "-"
MILLION_BYTES = 1_000_000

_DOCUMENTS = {
    b"PK\x03\x04": "a workbook, document or zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"{\\rtf": "rich text",
    b"%PDF": "a PDF",
}
# A pickle's start, in any protocol, and then its first string. It is never unpickled: that would run code.
_PYSOLFC_SAVE = re.compile(
    rb"(?s)(?:\x80.(?:\x95.{8})?)?(?:[U\x8c]\x07|X\x07\0\0\0|V|S')PySolFC|PySolFC.?[\0-\x08\x80]"
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")  # in text captured from a terminal
_DOS_END_OF_FILE = "\x1a"


class FileKind(NamedTuple):
    """What a file should hold, and the most that it may."""

    name: str
    megabytes: int


BOARD_FILE = FileKind("board file", 1)
MOVE_FILE = FileKind("move file", 5)
LIST_FILE = FileKind("list of games", 1000)  # `deals` writes about 800 bytes of JSON for a game


def source_name(path: str) -> str:
    """What messages call a file, on one line."""
    if path == STANDARD_INPUT:
        return "standard input"
    return path if path and path.isprintable() else repr(path)


@contextmanager
def naming_file(path: str) -> Iterator[None]:
    """Puts the file's name before any complaint about its contents."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(path)}: {error}") from None


def read_text(path: str, kind: FileKind) -> str:
    """The text of a file, or of standard input for `-`. Never reads past the limit for its kind."""
    name = source_name(path)
    limit = kind.megabytes * MILLION_BYTES
    try:
        data = _read_bytes(path, limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}. Give the path of a {kind.name}") from error
    if len(data) > limit:
        raise InputError(f"{name} is too large: the limit for a {kind.name} is {kind.megabytes:,} MB")
    if _PYSOLFC_SAVE.match(data):
        raise InputError(f"{name} is a PySolFC saved game, which is not read: give its deal as pysol:NUMBER")
    for signature, document in _DOCUMENTS.items():
        if data.startswith(signature):
            raise InputError(f"{name} is {document}: save the {kind.name} as plain text or CSV")
    text = without_control_codes(decode(data))
    if _CONTROL_CHARACTER.search(text):
        raise InputError(f"{name} is binary, not text: save the {kind.name} as plain text or CSV")
    return text


def without_control_codes(text: str) -> str:
    return _COLOUR_CODE.sub("", text).rstrip(_DOS_END_OF_FILE)


def _read_bytes(path: str, most: int) -> bytes:
    if path == STANDARD_INPUT:
        return sys.stdin.buffer.read(most) if sys.stdin else b""
    with open(os.path.expanduser(path), "rb") as file:
        return file.read(most)
