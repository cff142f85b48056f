"""What a simulation tells the user while it works: notes, the progress bar, `-v` and `--log-file`.

Workers return their log records with each batch. The parent replays them, with its own, through
multiprocessing-logging's handler, which writes them one at a time from a thread of its own.
"""

import logging
import multiprocessing
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from crescent_cli.errors import InputError

# The user has seen these lines already. This logger is for the log file's copy.
notes = logging.getLogger("crescent_cli.notes")
notes.propagate = False
notes.setLevel(logging.INFO)
notes.addHandler(logging.NullHandler())


def say(text: str) -> None:
    notes.info("%s", text)
    write(text)


def write(text: str) -> None:
    """Prints a line above the bar. A terminal that has gone is no reason to stop."""
    with suppress(OSError):
        Bar.write(text, file=sys.stderr)


class Bar(tqdm):
    """Deals played, the rate, the time left and the wins so far. It shows on a terminal or in a notebook."""

    monitor_interval = 0

    def __init__(self, total: int) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        super().__init__(
            total=total,
            file=sys.stderr,
            disable=not watched,
            unit=" deals",
            unit_scale=total >= 1000,
            smoothing=0.05,
            miniters=0,
            leave=False,
            dynamic_ncols=True,
            bar_format="{l_bar}{bar}| {n_fmt}/{total_fmt} [{rate_noinv_fmt}, {remaining} left{postfix}]",
        )

    def advance(self, deals: int, wins: int) -> None:
        self.set_postfix_str(f"{wins:,} wins", refresh=False)
        self.update(deals)


# tqdm's own lock is a multiprocessing one, which starts a helper process and leaks when this one is killed.
Bar.set_lock(threading.RLock())


_FORMAT = logging.Formatter("%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s")
_LEVELS = (logging.WARNING, logging.INFO, logging.DEBUG)
_CHATTY_LIBRARIES = ("numba", "filelock", "asyncio", "distributed")


class _AboveBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        write(self.format(record))


class _LogFile(logging.FileHandler):
    """A log that cannot be written, as on a full disk, is given up with one line."""

    failed = False

    def handleError(self, record: logging.LogRecord) -> None:
        if not self.failed:
            self.failed = True
            write(f"Cannot write to the log file {self.baseFilename}, so it is incomplete.")

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class _LocalQueue(queue.Queue[logging.LogRecord]):
    """Only this process writes. The handler's own queue cannot tell on macOS whether lines are waiting."""

    def close(self) -> None:
        pass

    def join_thread(self) -> None:
        pass


@contextmanager
def logging_to(verbosity: int, log_file: Path | None) -> Iterator[None]:
    """Standard error gets warnings, or more for each `-v`. The file gets at least what `-v` shows."""
    root = logging.getLogger()
    level = _LEVELS[min(verbosity, len(_LEVELS) - 1)]
    with ExitStack() as stack:
        stack.callback(root.setLevel, root.level)
        root.setLevel(min(level, logging.INFO) if log_file else level)
        for name in _CHATTY_LIBRARIES:
            logging.getLogger(name).setLevel(logging.WARNING)
        if log_file:
            _attach(stack, _serialised(_open(log_file), root.level), root, notes)
        console = _AboveBar(level)
        _attach(stack, _serialised(console, level) if verbosity else console, root)
        yield


def replay(records: list[logging.LogRecord]) -> None:
    """Passes a worker's records to the handlers that this process has for them."""
    for record in records:
        logger = logging.getLogger(record.name)
        if logger.isEnabledFor(record.levelno):
            logger.handle(record)


def worker_level() -> int:
    return min(logging.getLogger().level, logging.getLogger("crescent_cli").getEffectiveLevel())


def _open(path: Path) -> logging.Handler:
    try:
        return _LogFile(path, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another --log-file") from error


def _serialised(handler: logging.Handler, level: int) -> logging.Handler:
    # `install_mp_handler` insists on the fork start method; the handler itself works under any.
    from multiprocessing_logging import MultiProcessingHandler

    handler.setLevel(level)
    handler.setFormatter(_FORMAT)
    # It makes its queue as it starts, and that kind needs shared memory, which may be read-only.
    library: Any = multiprocessing
    usual = library.Queue
    library.Queue = _LocalQueue
    try:
        return MultiProcessingHandler("crescent-log", handler)
    finally:
        library.Queue = usual


def _attach(stack: ExitStack, handler: logging.Handler, *loggers: logging.Logger) -> None:
    stack.callback(handler.close)
    for logger in loggers:
        logger.addHandler(handler)
        stack.callback(logger.removeHandler, handler)
