"""The pool of a Dask cluster. Batches go out and outcomes come back; only this process writes."""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.runs.batches import Batch, Result
from crescent_cli.runs.pools import Ticket

CONNECT_SECONDS = 5.0
FIRST_WORKER_SECONDS = 10.0
NO_WORKER_SECONDS = 30.0
"""How long a run waits when all its workers have gone, in case they are being restarted."""
ANSWER_SECONDS = 60.0
POLL_SECONDS = 1.0
CLOSE_SECONDS = 0.5


class ClusterPool:
    prepared = False

    def __init__(self, address: str, limit: int | None, say: Callable[[str], None]) -> None:
        self._address, self._limit, self._say = address, limit, say
        self._token = uuid.uuid4().hex
        self._call = _remote_caller()
        self._build = self._call(None, None)
        self._threads = 0
        self._polled = self._had_workers = time.monotonic()
        self._patience = FIRST_WORKER_SECONDS
        self._client = _connect(address)

    def check(self) -> None:
        """Waits a little for a worker, and makes sure that all have this very product."""
        self._poll()
        if not self._threads:
            self._say(f"Waiting up to {self._patience:.0f} s for a worker to join {self._address}.")
        while not self._threads:
            time.sleep(POLL_SECONDS / 4)
            self._poll()
        for worker, build in self._client.run(self._call, None, None, on_error="ignore").items():
            self._expect_same(build, f"the worker {worker}")

    def slots(self) -> int:
        if time.monotonic() - self._polled >= POLL_SECONDS:
            self._poll()
        return max(1, min(self._threads, self._limit or self._threads))

    def capacity(self) -> int:
        # Spare batches hide the round trip. They cannot be sent under --workers, as Dask would play them.
        slots = self.slots()
        return 2 * slots if slots >= self._threads else slots

    def submit(self, batch: Batch) -> Ticket:
        key = f"crescent-{uuid.uuid4().hex}"
        try:
            return self._client.submit(
                self._call, self._build, "play", self._token, pickle.dumps(batch), key=key
            )
        except Exception as error:
            raise self._lost() from error

    def result(self, ticket: Any) -> Result:
        from distributed import KilledWorker

        try:
            answer = ticket.result(timeout=ANSWER_SECONDS)
        except KilledWorker:
            return Result(death="its Dask worker died")
        except (CancelledError, OSError) as error:
            if self._client.status == "running" and self._client.scheduler is not None:
                return Result(death="Dask lost its result")
            raise self._lost() from error
        if isinstance(answer, str):
            self._expect_same(answer, "a worker that joined")
        return pickle.loads(answer)

    def close(self) -> None:
        def leave() -> None:
            with suppress(Exception):
                self._client.run(self._call, self._build, "dismiss", self._token, on_error="ignore")
            self._client.close()

        # A cluster that does not answer must not hold up Ctrl-C.
        thread = threading.Thread(target=leave, daemon=True)
        thread.start()
        thread.join(CLOSE_SECONDS)

    def _poll(self) -> None:
        try:
            workers = self._client.nthreads(callback_timeout=ANSWER_SECONDS)
        except Exception as error:
            raise self._lost() from error
        self._threads, self._polled = sum(workers.values()), time.monotonic()
        if self._threads:
            self._had_workers, self._patience = self._polled, NO_WORKER_SECONDS
        elif self._polled - self._had_workers > self._patience:
            raise CrescentError(
                f"the scheduler {self._address} has no workers. Start some with "
                f"`dask worker {self._address}`, then run the same command again"
            )

    def _expect_same(self, build: str, worker: str) -> None:
        if build != self._build:
            raise CrescentError(
                f"{worker} has {build}, but this machine has {self._build}. "
                "Install the same version on every worker, and restart them"
            )

    def _lost(self) -> CrescentError:
        return CrescentError(
            f"lost the connection to the scheduler {self._address}. Finished deals are stored: "
            "once it is back, run the same command again"
        )


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install crescent with its `cluster` extra, or `pip install distributed`"
        ) from None
    # Whatever it would say about a broken connection is said here, in one line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False, name="crescent")
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise CrescentError(
            f"cannot reach a Dask scheduler at {address} ({cause}). Check the address, and that "
            "`dask scheduler` is running there"
        ) from error


def _remote_caller() -> Callable[..., Any]:
    """A nested function is pickled by value, so it runs where the product is missing or different."""

    def call(expected: str | None, name: str | None, *arguments: Any) -> Any:
        """Calls a function of `remote` if the product here is the expected one; else says what it is."""
        try:
            import crescent_cli
        except ImportError:
            return "no crescent installed"
        try:
            from crescent_cli.runs import remote

            build = f"crescent {crescent_cli.__version__} (source {remote.source_digest()})"
        except Exception as error:
            return f"crescent {getattr(crescent_cli, '__version__', '?')}, which fails with {error!r}"
        return getattr(remote, name)(*arguments) if name and build == expected else build

    return call
