"""Compiling and searching on another thread, because the main one must be free to notice Ctrl-C."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from types import ModuleType
from typing import TypeVar

Result = TypeVar("Result")

TICK_SECONDS = 0.05
_WAKING_SECONDS = 1e-5
_THREAD_NAME = "crescent-background"
_STOP: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def stopped_by(stop: threading.Event) -> Iterator[None]:
    """Ctrl-C for another thread: once `stop` is set, `in_background` raises `CancelledError` in the block."""
    token = _STOP.set(stop)
    try:
        yield
    finally:
        _STOP.reset(token)


def _raise_if_stopped() -> None:
    if (stop := _STOP.get()) and stop.is_set():
        raise CancelledError


def in_background(
    work: Callable[[], Result], tick: Callable[[], None] = lambda: None, thread_name: str = _THREAD_NAME
) -> Result:
    """Waits for `work`, calling `tick` meanwhile. If interrupted, it leaves the thread running.

    `left_running` gives only the threads that have the default name.
    """
    _raise_if_stopped()
    future: Future[Result] = Future()
    running = threading.Lock()  # Ctrl-C can break a future's own wait, which is written in Python
    running.acquire()
    future.add_done_callback(lambda _: running.release())

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name=thread_name, daemon=True)
    thread.start()
    while not running.acquire(timeout=TICK_SECONDS):  # an endless wait can sleep through Ctrl-C
        _raise_if_stopped()
        tick()
    thread.join()
    return future.result()


def give_way() -> None:
    """For a loop of many brief kernels. Each frees the GIL too briefly for a waiting thread to take it.

    They also keep that thread from asking for it, so it could wait for seconds to answer a tap or Ctrl-C.
    """
    time.sleep(_WAKING_SECONDS)


def imported(name: str) -> ModuleType:
    """A module. An import that Ctrl-C broke off could never be finished, so it runs in the background."""
    return in_background(lambda: import_module(name))


def left_running() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]
