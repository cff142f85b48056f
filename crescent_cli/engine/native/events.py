"""What is done whenever numba compiles: a notice, a clock, and our level of optimisation."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numba
from numba.core import event

from crescent_cli.engine.compiling import COMPILER

OPTIMISATION = 1
"""LLVM's level for kernels. They are written close to the machine, so more takes longer and gains nothing."""


@contextmanager
def when_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Calls `notify` once if any of our kernels in the block has to be compiled rather than loaded."""
    with event.install_listener("numba:compile", _Notice(notify)):
        yield


@contextmanager
def our_optimisation() -> Iterator[None]:
    """The level is the whole process's, so it is put back for users' own functions."""
    level = numba.config.OPT
    numba.config.OPT = type(level)(OPTIMISATION)
    try:
        yield
    finally:
        numba.config.OPT = level


def _is_ours(happening: Any) -> bool:
    """Everyone's compiling is reported: also that of a function made by `exec`, which has no module."""
    function = getattr(happening.data["dispatcher"], "py_func", None)
    return str(getattr(function, "__module__", "")).startswith("crescent_cli.")


class _Notice(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify_once = cache(notify)

    def on_start(self, happening: Any) -> None:
        if _is_ours(happening):
            self._notify_once()

    def on_end(self, happening: Any) -> None:
        pass


class _Optimisation(event.Listener):
    def __init__(self) -> None:
        self._under_way: list[ExitStack] = []

    def on_start(self, happening: Any) -> None:
        settings = ExitStack()
        self._under_way.append(settings)
        if _is_ours(happening):
            settings.enter_context(our_optimisation())

    def on_end(self, happening: Any) -> None:
        self._under_way.pop().close()


class _Timing(event.Listener):
    def on_start(self, happening: Any) -> None:
        COMPILER.enter()

    def on_end(self, happening: Any) -> None:
        COMPILER.leave()


event.register("numba:compile", _Optimisation())
event.register("numba:compiler_lock", _Timing())
