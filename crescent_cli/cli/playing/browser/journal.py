"""What is unsaved, kept after every change, so that a server that is killed loses nothing."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout

from crescent_cli.cli.output import warn
from crescent_cli.cli.playing.browser.keeping import CANNOT_KEEP, keep
from crescent_cli.cli.playing.game import Game
from crescent_cli.errors import CrescentError
from crescent_cli.locks import lock_for
from crescent_cli.notation.boards import format_board, parse_board
from crescent_cli.notation.log import play_written
from crescent_cli.notation.moves import parse_moves

_LEASE_SECONDS = 30


class Journal:
    """A hidden file with what is unsaved. It is locked while its server lives, and outlasts only a kill."""

    def __init__(self, command: object) -> None:
        """Only a server with the same `command` takes it over."""
        self._prefix = f".crescent-play-{hashlib.sha256(ascii(command).encode()).hexdigest()[:12]}"
        self._path = Path(f"{self._prefix}-{secrets.token_hex(4)}.json")
        self._lock: BaseFileLock | None = None
        self._written = ""

    def recover(self, *, coached: bool) -> tuple[Game | None, str]:
        """The game and the typed board that a killed server left, if any."""
        for path, lock in self._orphans():
            try:
                kept = json.loads(path.read_bytes())
                log = play_written(parse_board(kept["start"]).board, parse_moves(kept["moves"]).moves)
                game, typed = Game(log, kept["name"], coached=coached), str(kept["typed"])
            except (OSError, ValueError, LookupError, TypeError):
                warn(f"{path} is damaged, so its game was not resumed.")
                lock.release()
                continue
            self._path, self._lock = path, lock
            if kept.get("unsaved"):
                game.mark_unsaved()
            return game, typed
        return None, ""

    def _orphans(self) -> Iterator[tuple[Path, BaseFileLock]]:
        for path in sorted(Path().glob(f"{self._prefix}-*.json")):
            with suppress(Timeout, OSError):
                yield path, _locked(path)

    def note(self, game: Game, typed: str) -> None:
        if not (game.is_unsaved or typed):
            self.clear()
            return
        kept = {"name": game.name, "start": format_board(game.log.start), "moves": game.record}
        text = json.dumps(kept | {"unsaved": game.is_unsaved, "typed": typed})
        if text == self._written:
            return
        try:
            self._lock = self._lock or _locked(self._path)
        except OSError as error:
            raise CrescentError(f"{CANNOT_KEEP}: {error.strerror}") from error
        keep(self._path, text)
        self._written = text

    def clear(self) -> None:
        if lock := self._lock:
            self._lock, self._written = None, ""
            with suppress(OSError):
                self._path.unlink(missing_ok=True)
                lock.release()
                self._path.with_suffix(".lock").unlink(missing_ok=True)


def _locked(path: Path) -> BaseFileLock:
    lock = lock_for(path.with_suffix(".lock"), path.with_suffix(".lease"), _LEASE_SECONDS)
    lock.acquire(blocking=False)
    return lock
