"""The thread that advice is worked out on, so that no request waits for the engine."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from crescent_cli.background import imported, stopped_by
from crescent_cli.errors import CrescentError

Answer = TypeVar("Answer")
_log = logging.getLogger(__name__)


class Thinker:
    """Does one job at a time, in order, because an adviser remembers what it has been asked."""

    def __init__(self, lock: threading.RLock, complain: Callable[[CrescentError], None]) -> None:
        """Answers and complaints are delivered under `lock`, which callers must hold too."""
        self.is_compiling = False
        self._lock = lock
        self._complain = complain
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._jobs: set[threading.Event] = set()

    @property
    def is_busy(self) -> bool:
        return any(not stop.is_set() for stop in self._jobs)

    def start(self, work: Callable[[], Answer], deliver: Callable[[Answer], None]) -> threading.Event:
        """Setting the event cancels the job. Nothing is delivered after that."""
        stop = threading.Event()
        self._jobs.add(stop)
        self._thread.submit(self._do, work, deliver, stop)
        return stop

    def cancel_all(self) -> None:
        for stop in self._jobs:
            stop.set()

    def _do(
        self, work: Callable[[], Answer], deliver: Callable[[Answer], None], stop: threading.Event
    ) -> None:
        try:
            with stopped_by(stop):
                events = imported("crescent_cli.engine.native.events")
                with events.when_compiling(self._note_compiling):
                    self._finish(stop, deliver, work())
        except CancelledError:
            self._finish(stop, lambda _: None, None)
        except CrescentError as error:
            self._finish(stop, self._complain, error)
        except Exception as error:  # an executor would swallow it, and the page would wait for ever
            _log.exception("The engine failed")
            self._finish(stop, self._complain, CrescentError(f"the engine failed: {error!r}"))

    def _note_compiling(self) -> None:
        self.is_compiling = True

    def _finish(self, stop: threading.Event, deliver: Callable[[Answer], None], answer: Answer) -> None:
        with self._lock:
            self._jobs.discard(stop)
            self.is_compiling = False
            if not stop.is_set():
                deliver(answer)
