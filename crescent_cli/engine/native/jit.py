"""How kernels are compiled.

This is the only module that touches numba's private parts: the option `_nrt` and a dispatcher's `_cache`.
If a later numba lacks them, kernels run or start more slowly, and give the same results.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import event
from numba.core.codegen import get_host_cpu_features

from crescent_cli.engine.native import background
from crescent_cli.engine.native.cache import (
    SAVING_SECONDS,
    discard_if_damaged,
    folder_for,
    seal,
    taking_turns,
)

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {"error_model": "numpy"}
with suppress(AttributeError):
    # Without the runtime nothing is reference counted, and nothing can be allocated: callers pass space in.
    if numba.core.cpu.CPUTargetOptions._nrt:
        OPTIONS["_nrt"] = False

_PROCESSOR = numba.config.CPU_NAME or llvm.get_host_cpu_name()
_FEATURES = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
# Machines that share a home folder must not share machine code, or one dies on another's instructions.
_COMPILER = f"{numba.__version__} {numba.config.BOUNDSCHECK} {_PROCESSOR} {_FEATURES}"
OPTIMISATION = 1
"""LLVM's level for kernels. They are written close to the machine, so more takes longer and gains nothing."""
_loaders: dict[Any, Callable[[], object]] = {}


def kernel(function: Function) -> Function:
    """An entry point from Python. It releases the GIL and is cached on disk."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    if folder := folder_for(function.__module__, function.__name__, _COMPILER):
        with suppress(AttributeError, RuntimeError), _caching_in(folder):
            cached = numba.njit(nogil=True, no_cfunc_wrapper=True, cache=True, **OPTIONS)(function)
            cached._cache.load_overload = partial(_load_if_sound, cached._cache.load_overload, folder)
            cached._cache.save_overload = partial(_save_in_turn, cached._cache.save_overload, folder)
            compiled = cached
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """A function for compiled callers only. Leaving out the Python wrapper shortens compiling."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)(function))


def inline(function: Function) -> Function:
    """As `inner`, but merged into its callers."""
    compile_ = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **OPTIONS)
    return cast(Function, compile_(function))


def pasted(function: Function) -> Function:
    """As `inline`, but never compiled on its own, which is quicker for a large function with one caller."""
    return cast(Function, numba.njit(inline="always", **OPTIONS)(function))


def shared(*arguments: Any, returns: Any = None) -> Callable[[Function], Function]:
    """As `inner`, but compiled and cached once for all callers, which `inner` compiles again into each.

    Arguments and result are given as records' dtypes, or `int`. Call `load` before any caller first runs:
    whatever makes the function's scratch space does that.
    """

    def decorate(function: Function) -> Function:
        if numba.config.BOUNDSCHECK:
            return inner(function)  # an IndexError cannot pass through a C call
        signature = _numba_type(returns)(*map(_numba_type, arguments))
        symbol = types.ExternalFunction(f"{function.__module__}.{function.__name__}", signature)
        _loaders[symbol] = cache(partial(_define, symbol.symbol, signature, function))
        return cast(Function, symbol)

    return decorate


def load(*functions: Callable[..., Any]) -> None:
    """Compiles `shared` functions, or loads them from the cache. A callee comes before its callers."""
    for function in functions:
        if function in _loaders:
            _loaders[function]()


def _numba_type(kind: Any) -> Any:
    return types.void if kind is None else numba.from_dtype(np.dtype(np.int64 if kind is int else kind))


def _define(name: str, signature: Any, function: Callable[..., Any]) -> object:
    compiled = None
    if folder := folder_for(function.__module__, function.__name__, _COMPILER):
        discard_if_damaged(folder)
        with suppress(OSError, RuntimeError), _caching_in(folder):  # a full disk costs only the cache
            compiled = numba.cfunc(signature, cache=True, **OPTIONS)(function)
            if not compiled.cache_hits:
                seal(folder)
    compiled = compiled or numba.cfunc(signature, **OPTIONS)(function)
    llvm.add_symbol(name, compiled.address)
    return compiled  # which keeps the code alive


@contextmanager
def _caching_in(folder: Path) -> Iterator[None]:
    """numba reads this setting as it decorates; restoring it leaves users' own functions alone."""
    setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        yield
    finally:
        numba.config.CACHE_DIR = setting


def _load_if_sound(load_overload: Callable[..., Any], folder: Path, *key: Any) -> Any:
    discard_if_damaged(folder)
    return load_overload(*key)


def _save_in_turn(save_overload: Callable[..., None], folder: Path, *overload: Any) -> None:
    """numba numbers its files without a lock, so two first runs at once could swap their machine code."""
    with suppress(OSError), taking_turns("saving", SAVING_SECONDS):
        save_overload(*overload)
        seal(folder)


def bound(compiled: Any, fixed: tuple[object, ...], *examples: object) -> Callable[..., Any]:
    """A kernel with its first arguments filled in. It takes on trust that the rest are typed as `examples`.

    An ordinary call works the types out every time, and for nested tuples that takes 100 times as long.
    """
    machine_code = compiled.compile(tuple(map(numba.typeof, (*fixed, *examples))))
    return partial(machine_code, *map(_without_fields, fixed))


def _without_fields(value: Any) -> Any:
    """The same memory. numpy describes a record's fields whenever it is passed, which can take 50 µs."""
    if isinstance(value, tuple):
        return tuple(map(_without_fields, value))
    if isinstance(value, np.void):
        return np.frombuffer(value, [("bytes", np.uint8, value.nbytes)])[0]
    return value


def has_instructions(name: str) -> bool:
    """Whether the processor that numba compiles for has an extension, such as `ssse3`."""
    return f"+{name}" in _FEATURES.split(",")


class _Listener(event.Listener):
    def __init__(self, started: Callable[[Any], object], ended: Callable[[Any], object] = bool) -> None:
        self._started, self._ended = started, ended

    def on_start(self, happening: Any) -> None:
        self._started(happening)

    def on_end(self, happening: Any) -> None:
        self._ended(happening)


@contextmanager
def when_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Calls `notify` once if any of our kernels in the block has to be compiled rather than loaded."""
    once = cache(notify)
    with event.install_listener("numba:compile", _Listener(lambda happening: _is_ours(happening) and once())):
        yield


def _is_ours(happening: Any) -> bool:
    """Everyone's compiling is reported: also that of a function made by `exec`, which has no module."""
    function = getattr(happening.data["dispatcher"], "py_func", None)
    return str(getattr(function, "__module__", "")).startswith("crescent_cli.")


def _set_up(happening: Any) -> None:
    """Both settings are the whole process's, and users' own functions keep theirs."""
    _settings.append((numba.config.OPT, gc.isenabled()))
    if _is_ours(happening):
        numba.config.OPT = type(numba.config.OPT)(OPTIMISATION)
        gc.disable()  # collecting would take a tenth of the time


def _restore(_: Any) -> None:
    numba.config.OPT, collecting = _settings.pop()
    if collecting:
        gc.enable()


_settings: list[tuple[Any, bool]] = []
event.register("numba:compile", _Listener(_set_up, _restore))
event.register("numba:compiler_lock", _Listener(background.COMPILER.enter, background.COMPILER.leave))
