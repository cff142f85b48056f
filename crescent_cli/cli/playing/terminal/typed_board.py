"""`play -` on a terminal: a board that is typed or pasted, and corrected a line at a time."""

import contextlib
import io
import re
from collections.abc import Callable

from crescent_cli.cli.playing.terminal.help import wrapped
from crescent_cli.cli.playing.terminal.streams import edit_lines
from crescent_cli.errors import InputError
from crescent_cli.game.rules import PILE_SIZE, PILES
from crescent_cli.notation.draft import MOST_LINES, new_draft
from crescent_cli.notation.files import STANDARD_INPUT, source_name
from crescent_cli.notation.words import lines_of

_INSTRUCTIONS = (
    f"Type or paste the {PILES} piles, one on each line, each from its bottom card to its top card, as in "
    "'1: 8S KC 4H QS 8S 5H'. Write ?? for a hidden card, and - for an empty pile. A part-played game also "
    "needs lines such as 'up: 3C AD AH 5S', 'down: KC QD KH KS' and 'reshuffles: 2'. End with an empty line."
)
_REMEDY = "Type a line that is missing, or replace one as in 'line 5: ...'. Ctrl-D gives up."
_BY_NUMBER = re.compile(r"\s*line\s*(?P<number>[0-9]{1,3})\b[:.]?(?P<text>.*)", re.IGNORECASE)
_LABEL = re.compile(r"\s*(?:pile\s*)?(\w+)\s*:", re.IGNORECASE)


def ask_for_board(read: Callable[[str], object]) -> str:
    """The text, once `read` takes it, or the player gives up."""
    edit_lines()
    print(wrapped(_INSTRUCTIONS))
    lines: list[str] = []
    refused = None
    last = ""
    while len(lines) < MOST_LINES:
        try:
            line = input(f"line {len(lines) + 1}> ").rstrip()
        except EOFError:
            print()
            if lines == refused or not lines:
                break
            line = last = ""
        may_be_whole = len(lines) >= PILE_SIZE or not last  # a drawing has empty lines above its piles
        if line:
            _check_alone(_add(lines, line), lines)
        elif lines and lines != refused and may_be_whole:
            if not (problem := _problem(read, lines)):
                break
            refused = lines.copy()
            print(wrapped(f"Error: {problem}. {_REMEDY}"))
        last = line
    return "\n".join(lines)


def _add(lines: list[str], line: str) -> int:
    """Returns its number. It replaces the line whose number it gives, or one with the same label."""
    if (given := _BY_NUMBER.fullmatch(line)) and 1 <= int(given["number"]) <= len(lines):
        lines[int(given["number"]) - 1] = given["text"]
        return int(given["number"])
    for at, earlier in enumerate(lines):
        if _label(line) and _label(line) == _label(earlier):
            lines[at] = line
            return at + 1
    lines.append(line)
    return len(lines)


def _label(line: str) -> str:
    return found[1].lower() if (found := _LABEL.match(line)) else ""


def _check_alone(number: int, lines: list[str]) -> None:
    """Tells of a mistyped card at once. The line keeps its place, since the next may be pasted already."""
    typed = [line._replace(number=number) for line in lines_of(lines[number - 1])]
    try:
        for line in typed:
            new_draft(typed).read(line)
    except InputError as error:
        print(wrapped(f"Error: {error}. To replace it, type 'line {number}:' and the new text."))


def _problem(read: Callable[[str], object], lines: list[str]) -> str:
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # its notes are printed when the game is loaded
            read("\n".join(lines))
    except InputError as error:
        return str(error).removeprefix(f"{source_name(STANDARD_INPUT)}: ")
    return ""
