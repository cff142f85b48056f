"""A command's workers, on this machine or on a cluster. They start only when there is work for them."""

import logging
import pickle
from collections.abc import Sequence
from contextlib import ExitStack, closing

from crescent_cli.background import in_background
from crescent_cli.engine.compiling import COMPILING
from crescent_cli.policies.players import Player
from crescent_cli.runs.logs import say
from crescent_cli.runs.signals import Signals
from crescent_cli.runs.workers.batches import Examiner, InHand
from crescent_cli.runs.workers.pools import LocalPool, Pool, default_workers
from crescent_cli.runs.workers.preparing import prepare

log = logging.getLogger(__name__)


class Crew:
    """`memory` is what a worker needs beyond the usual. The workers end with the `stack`."""

    def __init__(
        self, workers: int | None, scheduler: str | None, memory: int, signals: Signals, stack: ExitStack
    ) -> None:
        self._workers = workers
        self._scheduler = scheduler
        self._memory = memory
        self._signals = signals
        self._stack = stack
        self._pool: Pool | None = None
        self._is_prepared = False

    def pool(self) -> Pool:
        if self._pool is None:
            self._pool = self._join_cluster(self._scheduler) if self._scheduler else self._new_local_pool()
        return self._pool

    def in_hand(self) -> list[InHand]:
        """What the workers are playing, longest first."""
        return sorted(self._pool.in_hand(), key=lambda held: -held.seconds) if self._pool else []

    def prepare(self, players: Sequence[Player | Examiner], rows: int) -> None:
        """Starts this machine's workers, and compiles for them. Only the first call does anything."""
        pool = self.pool()
        if isinstance(pool, LocalPool) and not self._is_prepared:
            self._is_prepared = True
            workers = min(pool.slots()[0], rows)
            log.info("Starting %d workers.", workers)
            pool.warm_up(workers, pickle.dumps(players[0]))
            in_background(lambda: prepare(players, lambda: say(COMPILING)))

    def _join_cluster(self, address: str) -> Pool:
        from crescent_cli.runs.workers.cluster import ClusterPool

        with self._signals.allowed():
            cluster = ClusterPool(address, self._workers, say)
            self._stack.enter_context(closing(cluster)).check()
        return cluster

    def _new_local_pool(self) -> Pool:
        return self._stack.enter_context(closing(LocalPool(self._workers or default_workers(self._memory))))
