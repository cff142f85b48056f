"""Where batches are played: the interface, and the pool of this machine's processes."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from crescent_cli.runs import MAX_WORKERS
from crescent_cli.runs.workers.batches import Batch, InHand, Result
from crescent_cli.runs.workers.crew import Crew

WORKER_MEMORY = 250 << 20
"""What a worker needs before its policy asks for more."""


class Ticket(Protocol):
    """The part of a future that local and Dask futures share."""

    def add_done_callback(self, callback: Callable[[Any], None], /) -> None: ...


class Pool(Protocol):
    prepared: bool
    """Whether the workers will find their kernels compiled."""

    def slots(self) -> int:
        """How many batches can be played at once just now. Raises if the pool is out of action."""

    def capacity(self) -> int:
        """How many batches should be out at once."""

    def submit(self, batch: Batch) -> Ticket: ...

    def result(self, ticket: Any) -> Result:
        """The result of a ticket that is done."""

    def in_hand(self) -> list[InHand]:
        """What the workers are playing, as far as can be learnt promptly."""

    def close(self) -> None:
        """Stops all work, promptly."""


class LocalPool:
    prepared = True

    def __init__(self, workers: int) -> None:
        self.crew = Crew()
        self._workers = workers
        self._threads = ThreadPoolExecutor(workers, "crescent-worker")

    def slots(self) -> int:
        return self._workers

    def capacity(self) -> int:
        # The spare batches keep the workers busy while the parent writes a part.
        return 2 * self._workers

    def submit(self, batch: Batch) -> Ticket:
        return self._threads.submit(self.crew.play, batch)

    def result(self, ticket: Any) -> Result:
        return ticket.result()

    def in_hand(self) -> list[InHand]:
        return self.crew.in_hand()

    def close(self) -> None:
        self.crew.dismiss()
        self._threads.shutdown(cancel_futures=True)


def default_workers(policy_memory: int) -> int:
    """As many as the cores and the free memory allow, within the limits of a container or a batch job."""
    import proclimits
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(cores, math.ceil(proclimits.get_cpu_limit() or cores))
    memory = psutil.virtual_memory().available
    if budget := proclimits.get_memory_budget():
        memory = min(memory, budget.available - WORKER_MEMORY)  # this process has yet to load its kernels
    return max(1, min(cores, memory // (WORKER_MEMORY + policy_memory), MAX_WORKERS))
