"""How kernels are compiled.

This is the only module that touches numba's private parts: the option `_nrt`, a function's `_cache`, and
the last steps of building a function. If a later numba lacks the first two, kernels run or start more slowly,
and give the same results. The last are skipped only up to `LAST_NUMBA_TRIED`.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import event
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.extending import models, register_model

from crescent_cli.engine.native.background import COMPILER
from crescent_cli.engine.native.cache import (
    SAVING_SECONDS,
    discard_if_damaged,
    folder_for,
    seal,
    taking_turns,
)
from crescent_cli.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

# numba's rewrites take a twentieth of compiling, and only `pruned` functions need them.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_rewrites": True}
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
LAST_NUMBA_TRIED = 0, 68
"""A later one builds every helper in full, which is slower but relies on none of its private steps."""
_shared: list["_Shared"] = []


def kernel(function: Function) -> Function:
    """An entry point from Python. It releases the GIL and is cached on disk."""
    options = _options(nogil=True, no_cfunc_wrapper=True)
    return cast(Function, _cached(function, lambda: CPUDispatcher(function, {}, options)))


def inner(function: Function, **options: Any) -> Function:
    """A function for compiled callers only. Leaving out the Python wrapper shortens compiling."""
    options = _options(no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    if "print" in function.__code__.co_names:  # which would hang in a function that is not built on its own
        return cast(Function, _Inner(function, {}, options | {"inline": "never"}))
    if numba.version_info.short > LAST_NUMBA_TRIED:
        return cast(Function, _Inner(function, {}, options))
    return cast(Function, _Unbuilt(function, {}, options, _UnbuiltCompiler))


def inline(function: Function) -> Function:
    """As `inner`, but merged into its callers."""
    return inner(function, forceinline=True)


def pruned(function: Function) -> Function:
    """As `inline`, but if an argument is None, a branch under `is not None` is left out."""
    return inner(function, forceinline=True, no_rewrites=False)


def pasted(function: Function) -> Function:
    """As `inline`, but never compiled on its own, which is quicker for a large function with one caller."""
    return inner(function, inline="always")


def shared(*arguments: Any, returns: Any = None) -> Callable[[Function], Function]:
    """As `inner`, but compiled and cached once for all callers, which `inner` compiles again into each.

    Arguments and result are given as records' dtypes, or `int`.
    """
    if numba.config.BOUNDSCHECK:
        return inner  # an IndexError cannot pass through a C call
    signature = _numba_type(returns)(*map(_numba_type, arguments))
    return cast(Any, partial(_Shared, signature=signature))


def _options(**options: Any) -> dict[str, Any]:
    if numba.config.DISABLE_JIT:
        raise InputError("the engine runs only compiled: unset NUMBA_DISABLE_JIT")
    return {"nopython": True, **OPTIONS, **options}


def _numba_type(kind: Any) -> Any:
    return types.void if kind is None else numba.from_dtype(np.dtype(np.int64 if kind is int else kind))


def _refuse_call(function: Any, *_: object) -> NoReturn:
    raise TypeError(f"only compiled code can call {function.py_func.__name__}: wrap it in a @kernel")


class _Inner(CPUDispatcher):
    __call__ = _refuse_call  # numba would jump to the missing wrapper


class _Unbuilt(_Inner):
    def add_overload(self, result: Any) -> None:
        """Callers find a function by its entry point. This has none, so its description stands in."""
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=result.fndesc)


class _UnbuiltCompiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _ForLinking(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _ForLinking(JITCodeLibrary):
    """A kernel optimises and builds its own copy of each function that it calls, so this skips both."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Shared(types.ExternalFunction):
    """A C function that callers find by name. It is defined as soon as a caller is compiled or loaded."""

    __call__ = _refuse_call

    def __init__(self, function: Callable[..., Any], signature: Any) -> None:
        super().__init__(f"{function.__module__}.{function.__name__}", signature)
        self.py_func, self._compiled = function, None
        _shared.append(self)

    def get_call_type(self, *call: Any) -> Any:
        self.define()
        return super().get_call_type(*call)

    def define(self) -> None:
        if self._compiled is None:
            signature = self.sig.args, self.sig.return_type
            compiled = _cached(self.py_func, lambda: CFunc(self.py_func, signature, {}, OPTIONS))
            with global_compiler_lock, _compiling_quickly():  # numba reports no compiling of a C function
                compiled.compile()
            llvm.add_symbol(self.symbol, compiled.address)
            self._compiled = compiled  # which keeps the code alive


register_model(_Shared)(models.OpaqueModel)


def _cached(function: Callable[..., Any], new: Callable[[], Any]) -> Any:
    """A `new` dispatcher or C function, with a guarded disk cache if it can have one."""
    if folder := folder_for(function.__module__, function.__name__, _COMPILER):
        with suppress(AttributeError, RuntimeError), _caching_in(folder):
            compiled = new()
            compiled.enable_caching()
            cache, files = compiled._cache, compiled._cache._cache_file
            cache.load_overload = partial(_load_if_sound, cache._load_overload, folder)
            cache.save_overload = partial(_save_in_turn, cache.save_overload, folder)
            files._load_data = partial(_load_after_callees, files._load_data, files._data_path)
            return compiled
    return new()


@contextmanager
def _caching_in(folder: Path) -> Iterator[None]:
    """numba reads this setting as caching is enabled; restoring it leaves users' own functions alone."""
    setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        yield
    finally:
        numba.config.CACHE_DIR = setting


def _load_if_sound(load_overload: Callable[..., Any], folder: Path, *key: Any) -> Any:
    """numba's public method would first set up its whole compiler, which takes longer than the loading."""
    discard_if_damaged(folder)
    with suppress(PermissionError):  # on Windows, while another process saves
        return load_overload(*key)


def _load_after_callees(load_data: Callable[[str], Any], path_of: Callable[[str], str], name: str) -> Any:
    """Machine code holds the name of each `shared` function that it calls, and would crash without it."""
    code = Path(path_of(name)).read_bytes()
    if b"NRT_" in code:  # the functions of numba's runtime, likewise
        cpu_target.target_context.refresh()
    for function in _shared:
        if function.symbol.encode() + b"\0" in code:
            function.define()
    return load_data(name)


def _save_in_turn(save_overload: Callable[..., None], folder: Path, *overload: Any) -> None:
    """numba numbers its files without a lock, so two first runs at once could swap their machine code."""
    with suppress(OSError), taking_turns("saving", SAVING_SECONDS):  # a full disk costs only the cache
        save_overload(*overload)
        seal(folder)


def bound(compiled: Any, fixed: tuple[object, ...], *examples: object) -> Callable[..., Any]:
    """A kernel with its first arguments filled in. The rest must be typed as `examples`.

    An ordinary call works the types out every time, and for nested tuples that takes 100 times as long. So
    only a run with bounds checks makes sure of them.
    """
    expected = tuple(map(numba.typeof, examples))
    machine_code = compiled.compile((*map(numba.typeof, fixed), *expected))
    call = partial(machine_code, *map(_without_fields, fixed))

    def checked(*arguments: object) -> Any:
        if (given := tuple(map(numba.typeof, arguments))) != expected:
            raise TypeError(f"{compiled.__name__} was bound for {expected}, but given {given}")
        return call(*arguments)

    return checked if numba.config.BOUNDSCHECK else call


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


@contextmanager
def _compiling_quickly() -> Iterator[None]:
    """Both settings are the whole process's, so they are put back for users' own functions."""
    level, collecting = numba.config.OPT, gc.isenabled()
    numba.config.OPT = type(level)(OPTIMISATION)
    gc.disable()  # collecting would take a tenth of the time
    try:
        yield
    finally:
        numba.config.OPT = level
        if collecting:
            gc.enable()


def _set_up(happening: Any) -> None:
    _settings.append(ExitStack())
    if _is_ours(happening):
        _settings[-1].enter_context(_compiling_quickly())


_settings: list[ExitStack] = []
event.register("numba:compile", _Listener(_set_up, lambda _: _settings.pop().close()))
event.register("numba:compiler_lock", _Listener(COMPILER.enter, COMPILER.leave))
