"""What is done whenever numba compiles: a notice, a clock, and our own settings."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numba
from numba.core import event
from numba.core.registry import cpu_target

from crescent_cli.engine.compiling import COMPILER

OPTIMISATION = 1
"""LLVM's level for kernels. They are written close to the machine, so more takes longer and gains nothing."""


@contextmanager
def when_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Calls `notify` once if any of our kernels in the block has to be compiled rather than loaded."""
    with event.install_listener("numba:compile", _Notice(notify)):
        yield


@contextmanager
def our_settings() -> Iterator[None]:
    """For one of our functions. They are the whole process's, so they are put back for users' own."""
    level = numba.config.OPT
    typing = cpu_target.typing_context
    with (
        _replaced(numba.config, "OPT", type(level)(OPTIMISATION)),
        _replaced(typing, "resolve_function_type", _remembering(typing.resolve_function_type)),
    ):
        yield


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    usual = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, usual)


def _remembering(type_of_call: Callable[..., Any]) -> Callable[..., Any]:
    """numba tries every overload of `+` again for each `+`, and at each pass over a function."""
    signatures: dict[object, Any] = {}

    def remembered(function: Any, arguments: Any, keywords: Any) -> Any:
        call = function, tuple(arguments), tuple(dict(keywords).items())
        if call not in signatures:
            signatures[call] = type_of_call(function, arguments, keywords)
        return signatures[call]

    return remembered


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


class _Settings(event.Listener):
    def __init__(self) -> None:
        self._under_way: list[ExitStack] = []

    def on_start(self, happening: Any) -> None:
        settings = ExitStack()
        self._under_way.append(settings)
        if _is_ours(happening):
            settings.enter_context(our_settings())

    def on_end(self, happening: Any) -> None:
        self._under_way.pop().close()


class _Timing(event.Listener):
    def on_start(self, happening: Any) -> None:
        COMPILER.enter()

    def on_end(self, happening: Any) -> None:
        COMPILER.leave()


event.register("numba:compile", _Settings())
event.register("numba:compiler_lock", _Timing())
