"""Functions that this machine's workers call for a command: one at a time, or many in order."""

import os
import pickle
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from crescent_cli.background import in_background
from crescent_cli.errors import CrescentError
from crescent_cli.runs.workers.batches import GROWTH, Call, Result
from crescent_cli.runs.workers.pools import LocalPool, Ticket

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_CALLS_AHEAD = 16
"""For each worker. The others play on while one is held up by a hard game."""
_CALL_SECONDS = 0.05
_MOST_ITEMS = 256


class OneWorker:
    """A plug-in plays only in a worker, as in `simulate`: with the same hash seed, and nobody's globals.

    The worker keeps the `surroundings` that it started in.
    """

    def __init__(self) -> None:
        self._pool: LocalPool | None = None

    def call(self, function: Callable[[], Answer]) -> Answer:
        if self._pool is None:
            self._pool = LocalPool(1)
            weakref.finalize(self, self._pool.close)
        try:
            return _value(_awaited(self._pool.submit(Call(pickle.dumps(function)))))
        except KeyboardInterrupt:
            self._pool.close()
            self._pool = None
            raise


def surroundings() -> object:
    """The current folder and the environment, as a key."""
    return os.getcwd(), frozenset(os.environ.items())


def in_order(function: Callable[[Item], Answer], items: Iterator[Item], pool: LocalPool) -> Iterator[Answer]:
    """As `map`. A call takes as many items as fit a moment, and one whose worker dies is made again."""
    out: deque[tuple[Call, Ticket]] = deque()
    size = 1
    while True:
        while len(out) < _CALLS_AHEAD * pool.slots()[0] and (some := list(islice(items, size))):
            call = Call(pickle.dumps(partial(_each, function, some)))
            out.append((call, pool.submit(call)))
        if not out:
            return
        call, ticket = out.popleft()
        result = _awaited(ticket)
        answers = _value(_awaited(pool.submit(call)) if result.death else result)
        fitting = int(len(answers) * _CALL_SECONDS / max(result.seconds, 1e-6))
        size = max(1, min(fitting, GROWTH * len(answers), _MOST_ITEMS))
        yield from answers


def _each(function: Callable[[Item], Answer], items: list[Item]) -> list[Answer]:
    return list(map(function, items))


def _awaited(ticket: Ticket) -> Result:
    in_background(partial(wait, [ticket]), thread_name="crescent-call")
    return ticket.result()


def _value(result: Result) -> Any:
    if result.failure or result.death:
        raise CrescentError(result.failure or f"the worker died ({result.death})")
    return result.value
