"""Writing a game to the working folder, as the usual files."""

import re
from datetime import datetime
from itertools import count
from pathlib import Path

from crescent_cli.cli.output import write_lines
from crescent_cli.cli.playing.game import Game
from crescent_cli.errors import CrescentError
from crescent_cli.notation.boards import format_board
from crescent_cli.text import shell_word

CANNOT_KEEP = "cannot keep the game in this folder"


def file_name(game: Game, kind: str) -> str:
    """Such as `crescent-42-17-moves.txt`."""
    deal = re.findall("[0-9A-Za-z]+", game.deal or "")
    return "-".join(["crescent", *deal, f"{kind}.txt"])


def write_new(name: str, text: str) -> Path:
    """Under that name with the time in it, so that it replaces nothing."""
    stem = f"{Path(name).stem}-{datetime.now():%Y%m%d-%H%M%S}"
    paths = (Path(f"{stem}-{number}.txt" if number else f"{stem}.txt") for number in count())
    path = next(path for path in paths if not path.exists())
    keep(path, text)
    return path


def keep(path: Path, text: str) -> None:
    try:
        write_lines(path, text)
    except OSError as error:
        raise CrescentError(f"{CANNOT_KEEP}: {error.strerror}") from error


def write_game(game: Game) -> str:
    """Writes the moves, and the start too unless it is a deal. Returns the command that resumes it."""
    start = game.deal or write_new(file_name(game, "start"), format_board(game.log.start))
    words = ["crescent", "play", str(start)]
    if game.record:
        words += ["--moves", str(write_new(file_name(game, "moves"), game.record))]
    words += ["--coach", "--browser"] if game.coached else ["--browser"]
    game.mark_saved()
    return " ".join(map(shell_word, words))
