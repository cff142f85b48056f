"""Writing a game's files without losing anybody's other files."""

import os
from pathlib import Path

from crescent_cli.cli.output import results
from crescent_cli.errors import InputError
from crescent_cli.notation.words import quoted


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
            with results(path) as stream:
                print(text, file=stream)
        except (InputError, OSError) as error:
            cause = getattr(error.__cause__ or error, "strerror", error)
            raise InputError(f"cannot write {quoted(name)}: {cause}. Choose another name") from error
        self._written_by[os.path.realpath(path)] = command
        return path
