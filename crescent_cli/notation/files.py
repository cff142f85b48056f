"""The text of a file that somebody saved, whichever program saved it."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from crescent_cli.errors import InputError

STANDARD_INPUT = "-"
MILLION_BYTES = 1_000_000

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DOCUMENTS = {
    b"PK\x03\x04": "a workbook, document or zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"{\\rtf": "rich text",
    b"%PDF": "a PDF",
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")  # in text captured from a terminal
_DOS_END_OF_FILE = "\x1a"


class FileKind(NamedTuple):
    """What a file should hold, and the most that it may."""

    name: str
    megabytes: int


BOARD_FILE = FileKind("board file", 1)
MOVE_FILE = FileKind("move file", 5)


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
    name, limit = source_name(path), kind.megabytes * MILLION_BYTES
    try:
        data = _read_bytes(path, limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}. Give the path of a {kind.name}") from error
    if len(data) > limit:
        raise InputError(f"{name} is too large: the limit for a {kind.name} is {kind.megabytes} MB")
    for signature, document in _DOCUMENTS.items():
        if data.startswith(signature):
            raise InputError(f"{name} is {document}: save the {kind.name} as plain text or CSV")
    text = _COLOUR_CODE.sub("", decode(data)).rstrip(_DOS_END_OF_FILE)
    if _CONTROL_CHARACTER.search(text):
        raise InputError(f"{name} is binary, not text: save the {kind.name} as plain text or CSV")
    return text


def _read_bytes(path: str, most: int) -> bytes:
    if path == STANDARD_INPUT:
        return sys.stdin.buffer.read(most) if sys.stdin else b""
    with open(os.path.expanduser(path), "rb") as file:
        return file.read(most)


def decode(data: bytes) -> str:
    """Unicode in any of its encodings, or else the Windows code page."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    # Without a mark, UTF-16 is mostly ASCII with a zero byte on one side of each character.
    if b"\0" in data and len(data) % 2 == 0:
        zeros_first = data[::2].count(0) > data[1::2].count(0)
        text = data.decode("utf-16-be" if zeros_first else "utf-16-le", "replace")
        if sum(map(str.isascii, text)) > len(text) / 2:
            return text
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # No card or move needs a letter outside ASCII, so a wrong code page can only garble a comment.
        return re.sub(
            "[\udc80-\udcff]",
            lambda byte: byte[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace"),
            data.decode("utf-8", "surrogateescape"),
        )
