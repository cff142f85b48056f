"""The worker process. It reads pickled batches from standard input and answers on standard output.

It is a plain subprocess: multiprocessing would import the user's script again, which fails in a notebook
and in a script without a `__main__` guard.
"""

import ctypes
import importlib
import logging
import logging.handlers
import math
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO, cast

import numpy as np

from crescent_cli.books.names import in_words
from crescent_cli.engine.garbage import collect_less_at_first
from crescent_cli.errors import CrescentError
from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.policies.players import Player
from crescent_cli.policies.plugins.failures import PluginError, plugin_place
from crescent_cli.policies.plugins.loaded import UnrepeatableError
from crescent_cli.runs.workers.batches import BATCH_SECONDS, Batch, Call, Examiner, InHand, Result
from crescent_cli.runs.workers.preparing import (
    load_if_compiled,
    prepared_player,
)

SLICES = 8
"""A batch is played in slices, with a look at the clock after each."""
REPEATED_ONE_IN = 100
"""So few of a plug-in's deals are played for a second time, as a check."""
MAX_RECORDS = 10_000
WATCH_SECONDS = 0.25
_PR_SET_PDEATHSIG = 1

log = logging.getLogger(__name__)


class _Collector(logging.handlers.QueueHandler):
    """Keeps log records to send with the batch. A queue shared with the parent could be wedged by a kill."""

    def __init__(self) -> None:
        super().__init__(queue.SimpleQueue())
        self.records: list[logging.LogRecord] = []

    def enqueue(self, record: logging.LogRecord) -> None:
        # A plug-in's `extra` fields might not survive pickling.
        fields = {name: value for name, value in vars(record).items() if isinstance(value, str | int | float)}
        self.records.append(logging.makeLogRecord({**fields, "args": None}))


class _Reporter:
    """Answers the parent, and keeps it told what is being played, in case that never ends."""

    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._lock = threading.Lock()
        self._batch: Batch | None = None
        self._deal: tuple[int, float] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def playing(self, batch: Batch, deals: Sequence[int], may_hang: bool = True) -> None:
        with self._lock:
            self._batch = batch
            self._deal = None
            games = in_words(batch.source, deals, with_seed=True)
            self._write(InHand(batch.group, games, may_hang=may_hang))

    def answer(self, result: Result) -> None:
        with self._lock:
            self._batch = None
            self._write(result)

    def starting(self, deal: int) -> None:
        """A message for each of a plug-in's deals would slow it, so `_watch` sends one for a long deal."""
        self._deal = deal, time.monotonic()

    def _watch(self) -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            with self._lock:
                if not self._batch or not self._deal:
                    continue
                deal, began = self._deal
                if (seconds := time.monotonic() - began) > WATCH_SECONDS:
                    frame = sys._current_frames()[threading.main_thread().ident or 0]
                    place = plugin_place(reversed(list(traceback.walk_stack(frame))))
                    game = in_words(self._batch.source, [deal], with_seed=True)
                    self._write(InHand(self._batch.group, game, seconds, place))

    def _write(self, message: InHand | Result) -> None:
        try:
            pickle.dump(message, self._replies, pickle.HIGHEST_PROTOCOL)
            self._replies.flush()
        except OSError:
            os._exit(0)


def main(imports: list[str]) -> None:
    """`imports` are modules that the first batch is likely to need."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _die_with_parent()
    collect_less_at_first()
    requests, replies = _take_over_pipes()
    inbox: queue.SimpleQueue[Batch | Call | bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    reporter = _Reporter(replies)
    collector = _Collector()
    logging.getLogger().addHandler(collector)
    logging.getLogger("numba").setLevel(logging.WARNING)
    with suppress(Exception):  # the first batch will meet it again, and report it
        for name in imports:
            importlib.import_module(name)
    while True:
        message = inbox.get()
        if isinstance(message, bytes):
            with suppress(BaseException):  # the first batch will meet it again, and report it
                load_if_compiled(pickle.loads(message))
            continue
        if isinstance(message, Batch):
            logging.getLogger().setLevel(message.log_level)
        result = play(message, collector.records, reporter)
        result.records = collector.records
        collector.records = []
        sys.stdout.flush()
        reporter.answer(result)


def play(batch: Batch | Call, records: list[logging.LogRecord], reporter: _Reporter) -> Result:
    """Plays a batch, or its start if that takes too long or logs too much. Or else makes a call."""
    result = Result()
    played: list[bytes] = []
    if isinstance(batch, Call):
        with _noting_failure(result, played):
            began = time.perf_counter()
            result.value = pickle.loads(batch.function)()
            result.seconds = time.perf_counter() - began
        return result
    if batch.purpose == "findings":
        return _examine(batch, records, reporter)
    player = None
    with _noting_failure(result, played):
        player = prepared_player(batch.player, batch.prepared)
        began = time.perf_counter()
        for deals in _slices(batch):
            played.append(_play_slice(player, batch, deals, reporter).tobytes())
            result.seconds = time.perf_counter() - began
            if _has_run_long(result, records):
                break
        if player.has_plugin:
            _require_repeats(player, batch, np.frombuffer(b"".join(played), OUTCOME), reporter)
    if not result.refused:
        result.outcomes = np.frombuffer(b"".join(played), OUTCOME)
    if player:
        result.observed = [plugin.observed() for plugin in player.plugins]
    if batch.purpose == "rows" and (done := batch.deals[: len(result.outcomes)]):
        log.info("Played %s of %s in %.3f s.", in_words(batch.source, done), batch.group, result.seconds)
    return result


def _has_run_long(result: Result, records: list[logging.LogRecord]) -> bool:
    return result.seconds > 2 * BATCH_SECONDS or len(records) > MAX_RECORDS


def _examine(batch: Batch, records: list[logging.LogRecord], reporter: _Reporter) -> Result:
    def begins(deal: int, is_a_plugin: bool) -> None:
        reporter.playing(batch, [deal], may_hang=is_a_plugin)
        if is_a_plugin:
            reporter.starting(deal)

    result = Result(value=[])
    outcomes = []
    with _noting_failure(result, []):
        examiner = cast(Examiner, prepared_player(batch.player, batch.prepared))
        began = time.perf_counter()
        for deal in batch.deals:
            outcome, findings = examiner.examine(batch.source, deal, partial(begins, deal))
            outcomes.append(outcome)
            result.value.append(findings)
            result.seconds = time.perf_counter() - began
            if _has_run_long(result, records):
                break
        games = in_words(batch.source, batch.deals[: len(outcomes)])
        log.info("Examined %s of %s in %.3f s.", games, batch.group, result.seconds)
    result.outcomes = np.array(outcomes, OUTCOME)
    return result


def _slices(batch: Batch) -> Iterator[Sequence[int]]:
    """Nothing is known of a plug-in's pace before it is checked, so those slices start small."""
    deals = batch.deals
    size = math.ceil(len(batch.deals) / SLICES) if batch.purpose == "rows" else 1
    while deals:
        yield deals[:size]
        deals = deals[size:]
        if batch.purpose != "rows":
            size *= 4


def _play_slice(player: Player, batch: Batch, deals: Sequence[int], reporter: _Reporter) -> np.ndarray:
    reporter.playing(batch, deals)
    return player.play(batch.source, deals, batch.group.rules, reporter.starting)


def _require_repeats(player: Player, batch: Batch, outcomes: np.ndarray, reporter: _Reporter) -> None:
    """Plays some deals again, in another order. That catches what no look at a plug-in's variables can."""
    count = len(outcomes) if batch.purpose == "trial" else len(outcomes) // REPEATED_ONE_IN
    if batch.purpose == "check" or not count:
        return
    deals = batch.deals[:count]
    try:
        differs = _play_slice(player, batch, deals[::-1], reporter)[::-1] != outcomes[:count]
        deal = deals[differs.argmax()] if differs.any() else None
    except PluginError as error:
        deal = error.deal
    if deal is not None:
        game = in_words(batch.source, [deal], with_seed=True)
        raise UnrepeatableError(
            f"{batch.group} played {game} twice, with different results. So it depends on "
            "earlier deals, on the clock or on a random generator of its own. Keep what it remembers on "
            "`self`, and draw from the `rng` that a policy is given, or a strategy's `self.rng`"
        )


@contextmanager
def _noting_failure(result: Result, played: list[bytes]) -> Iterator[None]:
    try:
        yield
    except PluginError as error:
        played.append(np.asarray(error.finished, OUTCOME).tobytes() if len(error.finished) else b"")
        result.failure = str(error)
    except CrescentError as error:
        result.failure = str(error)
        result.refused = isinstance(error, UnrepeatableError)
    except BaseException as error:  # this process ignores Ctrl-C, so even that is a failure
        result.failure = f"a worker failed with {error!r}. Run again with -v to see where"
        log.info("The worker's traceback:", exc_info=error)


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes out of a plug-in's reach: its prints go to standard error, and it reads nothing."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[Batch | Call | bytes]") -> None:
    """The pipe closes when the parent dies, however it dies, and that ends this process too."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _die_with_parent() -> None:
    """`_listen` needs the GIL, which a plug-in may hold for ever. Linux can do the job without it."""
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
