"""Puts off garbage collection while a process of our own starts."""

import gc
import threading
import time

from crescent_cli.background import TICK_SECONDS
from crescent_cli.engine.compiling import COMPILER

STARTING_SECONDS = 3.0
_STARTING_THRESHOLD = 1_000_000


def collect_less_at_first() -> None:
    """Importing numba or pandas makes many objects and hardly any garbage, and so does compiling.

    It does not last, because a few cycles can hold a lot of memory.
    """
    usual = gc.get_threshold()
    started_by = COMPILER.seconds_outside() + STARTING_SECONDS

    def go_back_to_usual() -> None:
        while (seconds_left := started_by - COMPILER.seconds_outside()) > 0:
            time.sleep(max(seconds_left, TICK_SECONDS))
        gc.set_threshold(*usual)

    gc.set_threshold(_STARTING_THRESHOLD)
    threading.Thread(target=go_back_to_usual, daemon=True).start()
