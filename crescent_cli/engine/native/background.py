"""Compiling and searching on another thread, because the main one must be free to notice Ctrl-C."""

import gc
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TypeVar

Result = TypeVar("Result")

COMPILING = "Compiling the parts of the engine that this needs. Later commands reuse them."
_THREAD_NAME = "crescent-background"
TICK_SECONDS = 0.05
_STARTING_SECONDS, _STARTING_THRESHOLD = 3, 1_000_000
_SWITCH_SECONDS = 0.0002
_FRAME_SLOTS = 2**16
"""Python maps a block of memory, and soon frees it, whenever its calls pass the end of the last one. numba's
deep calls do that tens of thousands of times, unless the first frame is so large that its block has room."""


class _CompilerClock:
    """Follows numba's compiler, which one thread at a time enters, many calls deep."""

    def __init__(self) -> None:
        self.depth, self._entered, self._spent = 0, 0.0, 0.0

    def enter(self, _: object) -> None:
        if not self.depth:
            self._entered = time.monotonic()
        self.depth += 1

    def leave(self, _: object) -> None:
        if self.depth == 1:
            self._spent += time.monotonic() - self._entered
        self.depth -= 1

    def seconds_outside(self) -> float:
        """A clock that stands still while kernels are compiled or loaded, for time limits."""
        return (self._entered if self.depth else time.monotonic()) - self._spent


COMPILER = _CompilerClock()


def in_background(
    work: Callable[[], Result], tick: Callable[[], None] = lambda: None, thread_name: str = _THREAD_NAME
) -> Result:
    """Waits for `work`, calling `tick` meanwhile. If interrupted, it leaves the thread running.

    `still_compiling` watches only the threads that have the default name.
    """
    future: Future[Result] = Future()
    running = threading.Lock()  # Ctrl-C can break a future's own wait, which is written in Python
    running.acquire()
    future.add_done_callback(lambda _: running.release())

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    run.__code__ = run.__code__.replace(co_stacksize=_FRAME_SLOTS)
    thread = threading.Thread(target=run, name=thread_name, daemon=True)
    thread.start()
    while not running.acquire(timeout=TICK_SECONDS):  # an endless wait can sleep through Ctrl-C
        tick()
    thread.join()
    return future.result()


def collect_less_at_first() -> None:
    """For a process of our own. Importing numba or pandas makes many objects, and hardly any garbage.

    It does not last, because a few cycles can hold a lot of memory.
    """
    usual = threading.Timer(_STARTING_SECONDS, gc.set_threshold, gc.get_threshold())
    usual.daemon = True
    gc.set_threshold(_STARTING_THRESHOLD)
    usual.start()


def imported(name: str) -> ModuleType:
    """A module. An import that Ctrl-C broke off could never be finished, so it runs in the background."""
    return in_background(lambda: import_module(name))


@cache
def import_ahead(name: str) -> threading.Thread:
    """Starts a slow import. It gives up the GIL promptly, or workers would idle while waiting for a batch."""

    def run() -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            import_module(name)
        finally:
            sys.setswitchinterval(usual)

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def still_compiling() -> bool:
    """Whether an interruption has left a thread in the compiler. Waits for one that is about to end."""
    for thread in threading.enumerate():
        while thread.name == _THREAD_NAME and thread.is_alive():
            if COMPILER.depth:
                return True
            thread.join(TICK_SECONDS)
    return False
