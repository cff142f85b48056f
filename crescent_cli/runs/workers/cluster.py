"""The pool of a Dask cluster. Batches go out and outcomes come back; only this process writes."""

import functools
import logging
import pickle
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from crescent_cli.background import in_background
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.runs.workers.batches import Batch, Call, InHand, Result
from crescent_cli.runs.workers.pools import Ticket
from crescent_cli.text import Say

CONNECT_SECONDS = 5.0
FIRST_WORKER_SECONDS = 10.0
NO_WORKER_SECONDS = 30.0
"""How long a run waits when all its workers have gone, in case they are being restarted."""
ANSWER_SECONDS = 60.0
POLL_SECONDS = 1.0
IN_HAND_SECONDS, LEAVING_SECONDS = 0.5, 1.25
"""A cluster that does not answer must not hold up Ctrl-C for longer."""
_PYTHON = f"Python {sys.version_info.major}.{sys.version_info.minor}"
_CALLER = """
import sys

def call(token, python, expected, name, arguments):
    'Calls a function of `remote` if the installation here is the expected one; else says what it is.'
    if python != "Python %d.%d" % sys.version_info[:2]:
        return "Python %d.%d" % sys.version_info[:2]
    try:
        from crescent_cli.version import __version__
    except ImportError:
        return "no crescent installed"
    try:
        from crescent_cli.runs.workers import remote

        build = f"crescent {__version__} (source {remote.digest_for(token)})"
    except Exception as error:
        return f"crescent {__version__}, which fails with {error!r}"
    return getattr(remote, name)(token, *arguments) if build == expected else build
"""
"""All that a worker is sent to run. It must run where the product is missing or different, so it cannot be
imported. And it travels as text, since byte code can crash another version of Python."""
_CALL = "exec(source, scope := {}) or scope['call'](*arguments)"


class _Sent(NamedTuple):
    future: Any
    task: Callable[[], Any]
    ticket: Future[Any]


class ClusterPool:
    def __init__(self, address: str, limit: int | None, say: Say) -> None:
        self._address = address
        self._limit = limit
        self._say = say
        self._token = uuid.uuid4().hex
        self._build: str = eval(*self._call())
        self._threads = 0
        self._paused: set[str] = set()
        self._out: dict[str, _Sent] = {}
        self._polled = self._had_workers = time.monotonic()
        self._patience = FIRST_WORKER_SECONDS
        with ExitStack() as cleanup:
            self._client = _connect(address, cleanup)
            self._cleanup = cleanup.pop_all()

    def check(self) -> None:
        """Waits a little for a worker, and makes sure that all have this very product."""
        self._poll()
        if not self._threads:
            self._say(f"Waiting up to {self._patience:.0f} s for a worker to join {self._address}.")
        while not self._threads:
            time.sleep(POLL_SECONDS / 4)
            self._poll()
        for worker, build in self._ask(self._client.run, eval, *self._call(), on_error="ignore").items():
            _expect_same(f"the worker {worker}", build, self._build)

    def _call(self, name: str = "", *arguments: Any) -> tuple[str, dict[str, Any]]:
        """What `eval` needs to call a function of `remote`. With no name, it gives the installation."""
        expected = self._build if name else None
        return _CALL, {"source": _CALLER, "arguments": (self._token, _PYTHON, expected, name, arguments)}

    def slots(self) -> tuple[int, int]:
        if time.monotonic() - self._polled >= POLL_SECONDS:
            self._poll()
        slots = max(1, min(self._threads, self._limit or self._threads))
        # Spare batches hide the round trip. They cannot be sent under --workers, as Dask would play them.
        return slots, 2 * slots if slots >= self._threads else slots

    def submit(self, batch: Batch | Call) -> Ticket:
        """The ticket's result is the Dask future that finished, since a task may have to be sent again."""
        ticket: Future[Any] = Future()
        self._send(functools.partial(eval, *self._call("play", pickle.dumps(batch))), ticket)
        return ticket

    def _send(self, task: Callable[[], Any], ticket: Future[Any]) -> None:
        key = f"crescent-{uuid.uuid4().hex}"
        self._out[key] = sent = _Sent(self._ask(self._client.submit, task, key=key), task, ticket)
        sent.future.add_done_callback(self._hand_over)

    def _hand_over(self, future: Any) -> None:
        if sent := self._out.pop(future.key, None):  # unless it was taken back
            sent.ticket.set_result(future)

    def _take_back_from(self, workers: set[str]) -> None:
        """Dask leaves a paused worker the tasks that were waiting there."""
        for keys in self._ask(self._client.processing, list(workers)).values():
            for sent in filter(None, [self._out.pop(key, None) for key in keys]):
                self._ask(sent.future.cancel)
                self._send(sent.task, sent.ticket)

    def result(self, ticket: Any) -> Result:
        from distributed import KilledWorker

        try:
            answer = _shielded(lambda: ticket.result().result(timeout=ANSWER_SECONDS), 2 * ANSWER_SECONDS)
        except KilledWorker:
            return Result(death="its Dask worker died")
        except (CancelledError, OSError) as error:
            if self._client.status == "running" and self._client.scheduler is not None:
                return Result(death="Dask lost its result")
            raise self._lost() from error
        except Exception as error:
            raise CrescentError(f"a Dask worker failed with {error!r}. See its log") from error
        if isinstance(answer, str):
            _expect_same("a worker that joined", answer, self._build)
        return pickle.loads(answer)

    def in_hand(self) -> list[InHand]:
        answers: list[Any] = []
        with suppress(TimeoutError):
            answers = _shielded(lambda: self._on_workers("in_hand"), IN_HAND_SECONDS)
        return [held for answer in answers if isinstance(answer, bytes) for held in pickle.loads(answer)]

    def close(self) -> None:
        def leave() -> None:
            self._on_workers("dismiss")
            self._cleanup.close()

        with suppress(Exception):  # a cluster that has gone needs no farewell
            _shielded(leave, LEAVING_SECONDS)

    def _on_workers(self, name: str) -> list[Any]:
        """What a function of `remote` gives on each worker that answers."""
        with suppress(Exception):
            answers = self._client.run(eval, *self._call(name), on_error="ignore")
            return list(answers.values())
        return []

    def _workers(self) -> dict[str, Any]:
        """`scheduler_info` may answer from memory, and may list only the first few."""
        return self._client.sync(self._client.scheduler.identity)["workers"]

    def _poll(self) -> None:
        workers = self._ask(self._workers)
        paused = {address for address, worker in workers.items() if worker["status"] == "paused"}
        for worker in sorted(paused - self._paused):
            self._say(f"Dask has paused the worker {worker}, which plays nothing until it has memory again.")
        if paused and self._out:
            self._take_back_from(paused)
        self._paused = paused
        self._polled = time.monotonic()
        self._threads = sum(
            worker["nthreads"] for worker in workers.values() if worker["status"] == "running"
        )
        if self._threads:
            self._had_workers = self._polled
            self._patience = NO_WORKER_SECONDS
        elif self._polled - self._had_workers <= self._patience:
            return
        elif paused:
            raise CrescentError(
                f"Dask has paused every worker of {self._address}, as it does when they near their "
                "--memory-limit. Raise that or restart them, then run the same command again"
            )
        else:
            raise CrescentError(
                f"the scheduler {self._address} has no workers. Start some with "
                f"`dask worker {self._address}`, then run the same command again"
            )

    def _ask(self, method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        try:
            return _shielded(lambda: method(*arguments, **keywords), ANSWER_SECONDS)
        except TimeoutError as error:
            raise CrescentError(
                f"the scheduler {self._address}, or one of its workers, has not answered for "
                f"{ANSWER_SECONDS:.0f} s. Finished deals are stored: put that right, then run the "
                "same command again"
            ) from error
        except Exception as error:
            raise self._lost() from error

    def _lost(self) -> CrescentError:
        return CrescentError(
            f"lost the connection to the scheduler {self._address}. Finished deals are stored: "
            "once it is back, run the same command again"
        )


def _shielded(call: Callable[[], Any], seconds: float) -> Any:
    """Keeps Ctrl-C away from Dask, whose way of cancelling a call can crash its event loop's callbacks."""
    deadline = time.monotonic() + seconds

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError("it does not answer")

    return in_background(call, check_time, "crescent-dask")


def _expect_same(worker: str, theirs: str, ours: str) -> None:
    if theirs.startswith("Python "):
        ours = _PYTHON
    if theirs != ours:
        raise CrescentError(
            f"{worker} has {theirs}, but this machine has {ours}. "
            "Install the same version on every worker, and restart them"
        )


def _connect(address: str, cleanup: ExitStack) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install crescent with its `cluster` extra, or `pip install distributed`"
        ) from None
    # A broken connection is reported here in one line, and a call that we have given up on is no fault.
    for logger in map(logging.getLogger, ("distributed", "tornado", "asyncio")):
        cleanup.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)

    class Client(distributed.Client):
        def __del__(self) -> None:
            """Dask's own would hold up Python's exit, and then crash, for a client that Ctrl-C left open."""

    try:
        options = {"timeout": CONNECT_SECONDS, "set_as_default": False, "name": "crescent"}
        client = _shielded(lambda: Client(address, **options), 2 * CONNECT_SECONDS)
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise CrescentError(
            f"cannot reach a Dask scheduler at {address} ({cause}). Check the address, and that "
            "`dask scheduler` is running there"
        ) from error
    cleanup.callback(client.close)
    return client
