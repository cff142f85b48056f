"""Running compiled code on another thread, because the main one must be free to notice Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Result = TypeVar("Result")

COMPILER = "solver-compiler"
_TICK_SECONDS = 0.05


def in_background(work: Callable[[], Result], tick: Callable[[], None], name: str = "solver") -> Result:
    """Waits for `work`, calling `tick` meanwhile. If interrupted, it leaves the thread running."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name=name, daemon=True)
    thread.start()
    while not wait([future], _TICK_SECONDS).done:
        tick()
    thread.join()
    return future.result()


def still_compiling() -> bool:
    """Whether an interruption has left the compiler's thread at work."""
    return any(thread.name == COMPILER for thread in threading.enumerate())
