"""Keeps a pool busy: with a scheduler's batches until they are all played, or with a list of other work."""

import logging
import math
import pickle
import queue
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from crescent_cli.background import TICK_SECONDS
from crescent_cli.books.book import Book, Source, only
from crescent_cli.books.names import in_words
from crescent_cli.errors import CrescentError
from crescent_cli.policies.players import Player
from crescent_cli.policies.plugins.loaded import Observed, UnrepeatableError
from crescent_cli.runs import logs, ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.signals import Signals
from crescent_cli.runs.storage.journal import Chunk, in_chunks
from crescent_cli.runs.workers.batches import (
    BATCH_SECONDS,
    Batch,
    Call,
    Examiner,
    InHand,
    Purpose,
    Result,
    Scheduler,
)
from crescent_cli.runs.workers.pools import LocalPool, Pool

GRACE_SECONDS = 5 * BATCH_SECONDS
"""After a failure, how long the batches that are being played get to finish."""
SLOW_SECONDS = 10.0
SLOW_FACTOR = 100
"""A plug-in's deal gets a warning once it has taken both that long and this many times the usual."""

log = logging.getLogger(__name__)


class PlayerError(CrescentError):
    """A group's player failed, and would fail again."""

    def __init__(self, message: str, group: Group | None = None, deal: int = 0) -> None:
        super().__init__(message)
        self.group = group
        self.deal = deal


Keep = Callable[[Group, list[Chunk], Result], None]
"""Takes finished deals, and the result that they came in."""
Skip = Callable[[Group, int, str], None]
"""Takes a deal that is given up, and how its last worker died."""
Note = Callable[[Group, list[Observed]], None]
"""Takes what a group's plug-ins were seen to do, before the deals on which they did it."""


class _SlowWatch:
    """Warns of a plug-in that may never finish its deal."""

    def __init__(self, pool: Pool, usual_seconds: Callable[[Group], float] = lambda _: math.inf) -> None:
        self._pool = pool
        self._usual_seconds = usual_seconds
        self._next_look = time.monotonic() + SLOW_SECONDS
        self._warned: set[tuple[Group, str]] = set()

    def look_at(self, plugins: set[Group]) -> None:
        if not plugins or time.monotonic() < self._next_look:
            return
        held_by_plugins = [held for held in self._pool.in_hand() if held.group in plugins and held.may_hang]
        for held in held_by_plugins:
            self._warn_of(held)
        # Asking a cluster has its cost, and nothing can become slow before this.
        longest = max((held.seconds for held in held_by_plugins), default=0.0)
        self._next_look = time.monotonic() + max(SLOW_SECONDS - longest, SLOW_SECONDS / 10)

    def _warn_of(self, held: InHand) -> None:
        usual = self._usual_seconds(held.group)
        limit = SLOW_SECONDS if usual == math.inf else max(SLOW_SECONDS, SLOW_FACTOR * usual)
        if held.seconds >= limit and (held.group, held.games) not in self._warned:
            self._warned.add((held.group, held.games))
            log.warning(
                "A plug-in is taking far longer than usual, and may be in an endless loop: %s. "
                "Ctrl-C stops it, and finished deals are kept.",
                held,
            )


def results_of(work: Sequence[Batch | Call], pool: Pool, signals: Signals, at_once: float) -> list[Result]:
    """Has workers check or try some plug-ins, no more than so many `at_once`. Nothing is tried twice."""
    waiting = list(enumerate(work))[::-1]
    results = [Result()] * len(work)
    out: dict[Any, int] = {}
    done: queue.SimpleQueue[Any] = queue.SimpleQueue()
    watch = _SlowWatch(pool)
    groups = {each.group for each in work if isinstance(each, Batch)}
    while waiting or out:
        with signals.allowed():
            slots, _ = pool.slots()
        while waiting and len(out) < min(slots, at_once):
            place, each = waiting.pop()
            out[ticket := pool.submit(each)] = place
            ticket.add_done_callback(done.put)
        watch.look_at(groups)
        try:
            ticket = done.get(timeout=TICK_SECONDS)
        except queue.Empty:
            continue
        with signals.allowed():
            results[out.pop(ticket)] = pool.result(ticket)
    return results


class Dispatcher:
    """The scheduler cuts ranges. A book's missing entries may be scattered, so it is given their places."""

    def __init__(
        self,
        source: Source,
        pool: Pool,
        signals: Signals,
        keep: Keep,
        skip: Skip,
        note: Note,
        purpose: Purpose = "rows",
    ) -> None:
        self._source = source
        self._pool = pool
        self._signals = signals
        self._keep = keep
        self._skip = skip
        self._note = note
        self._purpose = purpose
        self._scheduler = Scheduler()
        self._players: dict[Group, bytes] = {}
        self._with_plugins: set[Group] = set()
        self._entries: dict[Group, np.ndarray] = {}
        self._out: dict[Any, tuple[Group, range]] = {}
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._failures: list[PlayerError] = []
        self._watch = _SlowWatch(pool, self._scheduler.seconds_per_deal)

    def play(
        self,
        players: Mapping[Group, Player | Examiner],
        missing: dict[Group, Ranges],
        meanwhile: Callable[[], None],
    ) -> None:
        """`meanwhile` is called whenever the workers have been given work."""
        self._players = {group: pickle.dumps(players[group]) for group in missing}
        self._with_plugins = {group for group in missing if players[group].has_plugin}
        if isinstance(self._source, Book):
            self._entries = {group: ranges.to_deals(entries) for group, entries in missing.items()}
            missing = {group: [range(len(entries))] for group, entries in self._entries.items()}
        self._scheduler.add(missing)
        while (self._out or self._scheduler.waiting) and not self._failures:
            if self._done.empty():  # what has finished is stored before a signal is heeded
                self._fill()
                self._warn_if_slow()
                meanwhile()
            self._settle_next()
        deadline = time.monotonic() + GRACE_SECONDS
        while self._out and time.monotonic() < deadline:
            self._settle_next()
        if self._failures:
            raise min(self._failures, key=lambda failure: failure.deal)

    def _fill(self) -> None:
        with self._signals.allowed():
            slots, capacity = self._pool.slots()
            level = logs.worker_level()
        while len(self._out) < capacity and self._scheduler.waiting:
            group, scheduled = self._scheduler.take(slots)
            deals = self._deals(group, scheduled)
            prepared = isinstance(self._pool, LocalPool)
            source = only(self._source, deals)
            batch = Batch(self._players[group], source, group, deals, level, prepared, self._purpose)
            self._out[ticket := self._pool.submit(batch)] = group, scheduled
            ticket.add_done_callback(self._done.put)

    def _deals(self, group: Group, scheduled: range) -> Sequence[int]:
        return self._entries[group][scheduled.start : scheduled.stop].tolist() if self._entries else scheduled

    def _warn_if_slow(self) -> None:
        self._watch.look_at({group for group, _ in self._out.values()} & self._with_plugins)

    def _settle_next(self) -> None:
        try:
            ticket = self._done.get(timeout=TICK_SECONDS)
        except queue.Empty:
            return
        group, scheduled = self._out.pop(ticket)
        deals = self._deals(group, scheduled)
        with self._signals.allowed(anew=True):  # a cluster may be slow to hand it over
            result = self._pool.result(ticket)
        logs.replay(result.records)
        if result.death:
            span = in_words(self._source, deals)
            skipped = self._scheduler.lost(group, scheduled, f"{span} ({result.death})")
            remedy = "Retrying" if skipped is None else "Skipping it"
            log.warning("A worker died (%s) on %s of %s. %s.", result.death, span, group, remedy)
            if skipped is not None:
                self._skip(group, deals[0], result.death)
            return
        self._note(group, result.observed)
        if result.refused:
            raise UnrepeatableError(result.failure)
        if result.failure:
            self._failures.append(PlayerError(result.failure, group, scheduled.start + len(result.outcomes)))
        else:
            self._scheduler.finished(group, scheduled, len(result.outcomes), result.seconds)
        if played := deals[: len(result.outcomes)]:
            self._keep(group, _chunks(played, result.outcomes), result)


def _chunks(deals: Sequence[int], outcomes: np.ndarray) -> list[Chunk]:
    return [Chunk(deals[0], outcomes)] if isinstance(deals, range) else in_chunks(np.array(deals), outcomes)
