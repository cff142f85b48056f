"""Puts off garbage collection while a process of our own starts."""

import gc
import threading

STARTING_SECONDS = 3.0
_STARTING_THRESHOLD = 1_000_000


def collect_less_at_first() -> None:
    """Importing numba or pandas makes many objects, and hardly any garbage.

    It does not last, because a few cycles can hold a lot of memory.
    """
    back_to_usual = threading.Timer(STARTING_SECONDS, gc.set_threshold, gc.get_threshold())
    back_to_usual.daemon = True
    gc.set_threshold(_STARTING_THRESHOLD)
    back_to_usual.start()
