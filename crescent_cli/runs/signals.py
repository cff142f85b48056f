"""Ctrl-C and SIGTERM, held back until it is safe to stop."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crescent_cli.text import listed


class Interrupted(KeyboardInterrupt):
    """Long work was stopped by a signal. The message says what is stored and how to go on."""

    @classmethod
    def with_work_stored(cls, held: Sequence[object], folder: Path) -> "Interrupted":
        """`held` is what the workers were playing."""
        in_hand = f" In hand: {listed(held, '; ')}." if held else ""
        return cls(
            f"Interrupted.{in_hand} Every finished deal is stored in {folder}. "
            "Run the same command again to go on."
        )


class Signals:
    """While this is entered, a signal raises `KeyboardInterrupt` only in `check` or within `allowed`."""

    def __init__(self) -> None:
        self._received = self._allowed = False
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> "Signals":
        if threading.current_thread() is threading.main_thread():
            numbers = [signal.SIGINT, signal.SIGTERM]
            if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
                numbers.append(signal.SIGHUP)  # unless under nohup
            self._previous = {number: signal.signal(number, self._handle) for number in numbers}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def check(self) -> None:
        if self._received:
            raise KeyboardInterrupt

    @contextmanager
    def allowed(self, *, anew: bool = False) -> Iterator[None]:
        """For long work that can be dropped at any point. With `anew`, an earlier signal goes on waiting."""
        before = self._allowed
        self._allowed = True
        try:
            if not anew:
                self.check()
            yield
        finally:
            self._allowed = before and self._allowed

    def _handle(self, *_: object) -> None:
        self._received = True
        if self._allowed:
            self._allowed = False
            raise KeyboardInterrupt
