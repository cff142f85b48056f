"""Where batches are played: the interface of a pool, and this machine's worker processes."""

import math
import os
import pickle
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, Protocol, cast

from crescent_cli.runs import MAX_WORKERS
from crescent_cli.runs.workers.batches import Batch, Call, InHand, Result
from crescent_cli.runs.workers.starting import worker_process

WORKER_MEMORY = 250 << 20
"""What a worker needs before its policy asks for more."""


Ticket = Any
"""A future, whose result only its pool can read."""


class Pool(Protocol):
    def slots(self) -> tuple[int, int]:
        """How many batches can be played at once just now, and how many should be out. Raises if none can."""

    def submit(self, batch: Batch | Call) -> Ticket: ...

    def result(self, ticket: Any) -> Result:
        """The result of a ticket that is done."""

    def in_hand(self) -> list[InHand]:
        """What the workers are playing, as far as can be learnt promptly."""

    def close(self) -> None:
        """Stops all work, promptly."""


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


_EXIT_SECONDS = 2.0


class _Worker:
    def __init__(self) -> None:
        self.process = worker_process()
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        self.heard: tuple[InHand, float] | None = None
        """What it last said that it was playing, and when."""

    def send(self, message: Batch | Call | bytes) -> None:
        with suppress(OSError):  # `receive` will find that it has died
            pickle.dump(message, self._requests, pickle.HIGHEST_PROTOCOL)
            self._requests.flush()

    def receive(self) -> Result:
        try:
            while isinstance(reply := pickle.load(self._replies), InHand):
                self.heard = reply, time.monotonic()
            return reply
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_EXIT_SECONDS)  # or the kill in `end` would pass for the cause
            return Result(death=_describe_exit(self.end()))
        finally:
            self.heard = None

    def end(self) -> int:
        self.process.kill()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()
        return self.process.wait()


class WorkerProcesses:
    """Plays batches for any number of threads, each on a worker of its own."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._dismissed = False

    @property
    def busy(self) -> bool:
        return bool(self._busy)

    def in_hand(self) -> list[InHand]:
        with self._lock:
            news = filter(None, [worker.heard for worker in self._busy])
        return [held._replace(seconds=held.seconds + time.monotonic() - heard) for held, heard in news]

    def warm_up(self, count: int, player: bytes) -> None:
        """Starts workers until so many are idle. They load a pickled player's kernels as the parent does."""
        for _ in range(count - len(self._idle)):
            self._idle.append(worker := _Worker())
            worker.send(player)

    def play(self, batch: Batch | Call) -> Result:
        with self._lock:
            if self._dismissed:
                return Result(death="dismissed")
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
        worker.send(batch)
        result = worker.receive()
        with self._lock:
            self._busy.remove(worker)
            if result.death or self._dismissed:
                worker.end()
            else:
                self._idle.append(worker)
        return result

    def dismiss(self) -> None:
        """Kills every worker. They hold nothing that is stored, so they need no notice."""
        with self._lock:
            self._dismissed = True
            for worker in [*self._idle, *self._busy]:
                worker.process.kill()
            while self._idle:
                self._idle.pop().end()


class LocalPool(WorkerProcesses):
    def __init__(self, workers: int) -> None:
        super().__init__()
        self._workers = workers
        self._threads = ThreadPoolExecutor(workers, "crescent-worker")

    def slots(self) -> tuple[int, int]:
        return self._workers, 2 * self._workers  # the spare ones keep them busy while a part is written

    def submit(self, batch: Batch | Call) -> Ticket:
        return self._threads.submit(self.play, batch)

    def result(self, ticket: Ticket) -> Result:
        return ticket.result()

    def close(self) -> None:
        self.dismiss()
        self._threads.shutdown(cancel_futures=True)


def _describe_exit(status: int) -> str:
    with suppress(ValueError):
        return f"killed by {signal.Signals(-status).name}"
    return f"exit status {status}"
