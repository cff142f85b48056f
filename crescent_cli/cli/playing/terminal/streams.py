"""What `play` reads and writes: the player's lines, from a terminal or a pipe, and a game's files."""

import contextlib
import io
import os
import select
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import cast

from crescent_cli.cli.output import write_lines
from crescent_cli.errors import InputError
from crescent_cli.notation.files import MILLION_BYTES, MOVE_FILE
from crescent_cli.notation.words import split_lines
from crescent_cli.text import decode, quoted

_PROMPT = "> "
_MOST_HELD = MOVE_FILE.megabytes * MILLION_BYTES


def input_lines() -> Iterator[str]:
    """Each line of standard input as it comes, with a prompt and line editing on a terminal."""
    if not sys.stdin.isatty():
        return _piped_lines()
    edit_lines()
    return iter(_typed_line, None)  # a generator would end at Ctrl-C


@cache
def edit_lines() -> None:
    """Readies the terminal for `input`. A stream that has been read from cannot be readied again."""
    with contextlib.suppress(ImportError):  # Windows has its own line editing
        import readline  # noqa: F401
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")


def waiting_lines() -> list[str]:
    """The first lines of a file or a pipe, if they can be seen without waiting. They stay unread."""
    with contextlib.suppress(OSError):  # Windows cannot ask this of a pipe
        if not sys.stdin.isatty() and (sys.stdin.seekable() or select.select([sys.stdin], [], [], 0)[0]):
            return split_lines(decode(cast(io.BufferedReader, sys.stdin.buffer).peek()))[:-1]
    return []


def return_to_terminal() -> None:
    """After a board has come down a pipe, takes input from the terminal that shows the game, if any."""
    if sys.stdout.isatty() and not sys.stdin.isatty():
        with contextlib.suppress(OSError):
            sys.stdin = open("CON" if sys.platform == "win32" else "/dev/tty")  # noqa: SIM115


def _typed_line() -> str:
    try:
        return input(_PROMPT)
    except EOFError:
        print()
        return "quit"


def _piped_lines() -> Iterator[str]:
    """Only text can be split into lines, so bytes are held until they end with a whole line."""
    held = b""
    while data := _next_bytes():
        held += data
        if len(held) > _MOST_HELD:
            raise InputError(f"the input is over {MOVE_FILE.megabytes} MB: give one command on each line")
        *lines, unfinished = split_lines(decode(held))
        if not unfinished:
            yield from lines
            held = b""
    if held:
        yield from split_lines(decode(held))


def _next_bytes() -> bytes:
    sys.stdout.flush()  # a program at the other end may be waiting for the last answer
    return cast(io.BufferedReader, sys.stdin.buffer).read1(_MOST_HELD)


class Saver:
    """Replaces a file unasked only if the same command wrote it in this game, or the game came from it."""

    def __init__(self, source: Path | None) -> None:
        self._written_by = {os.path.realpath(source): "save"} if source else {}

    def write(self, command: str, name: str, text: str, *, replace: bool) -> Path:
        """Writes the text to the file that the player named after `command`."""
        name = name.strip().strip("\"'")
        if name in ("", "-") or not name.isprintable():
            raise InputError(f"{command} needs a file's name, as in: {command} mine.txt")
        path = Path(os.path.expanduser(name))
        ours = self._written_by.get(os.path.realpath(path)) == command
        if not (replace or ours) and os.path.isfile(path) and os.path.getsize(path):
            raise InputError(f"{name} exists: choose another name, or replace it with {command}! {name}")
        if os.path.isdir(path):
            raise InputError(f"{name} is a folder: give a file's name")
        try:
            write_lines(path, text)
        except OSError as error:
            raise InputError(f"cannot write {quoted(name)}: {error.strerror}. Choose another name") from error
        self._written_by[os.path.realpath(path)] = command
        return path
