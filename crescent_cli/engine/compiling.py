"""Whether the engine is being compiled, and for how long it has been. Asking does not import numba."""

import time

from crescent_cli.background import TICK_SECONDS, left_running

COMPILING = "Compiling the parts of the engine that this needs. Later commands reuse them."


class _CompilerClock:
    """Follows numba's compiler, which one thread at a time enters, many calls deep."""

    def __init__(self) -> None:
        self.depth = 0
        self._entered = 0.0
        self._spent = 0.0

    def enter(self) -> None:
        if not self.depth:
            self._entered = time.monotonic()
        self.depth += 1

    def leave(self) -> None:
        if self.depth == 1:
            self._spent += time.monotonic() - self._entered
        self.depth -= 1

    def seconds_outside(self) -> float:
        """A clock that stands still while kernels are compiled or loaded, for time limits."""
        return (self._entered if self.depth else time.monotonic()) - self._spent


COMPILER = _CompilerClock()


def still_compiling() -> bool:
    """Whether an interruption has left a thread in the compiler. Waits for one that is about to end."""
    for thread in left_running():
        while thread.is_alive():
            if COMPILER.depth:
                return True
            thread.join(TICK_SECONDS)
    return False
