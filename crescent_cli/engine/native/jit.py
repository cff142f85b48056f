"""The decorators that make a function a kernel, or a helper of kernels."""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import models, register_model

from crescent_cli.engine.native.binding import type_for
from crescent_cli.engine.native.caching import CALLEES, attach_cache
from crescent_cli.engine.native.events import our_settings

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,  # nothing is reference counted, and nothing can be allocated: callers pass space in
    "no_rewrites": True,  # they slow compiling, and only `pruned` functions need them
}


def kernel(function: Function) -> Function:
    """An entry point from Python. It releases the GIL and is cached on disk."""
    compiled = CPUDispatcher(function, {}, _options(nogil=True))
    attach_cache(compiled, function)
    return cast(Function, compiled)


def inner(function: Function, **options: Any) -> Function:
    """A function for compiled callers only. Leaving out the Python wrapper shortens compiling.

    It is compiled again for each set of argument types, and a literal is a type of its own. So start a
    counter with `as_int(0)`.
    """
    options = _options(no_cpython_wrapper=True, **options)
    if "print" in function.__code__.co_names:  # which would hang in a function that is not built on its own
        return cast(Function, _Inner(function, {}, options | {"inline": "never"}))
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
    return {"nopython": True, "no_cfunc_wrapper": True, **OPTIONS, **options}


def _numba_type(kind: Any) -> Any:
    return types.void if kind is None else type_for(np.dtype(np.int64 if kind is int else kind))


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
        self.py_func = function
        self._compiled: CFunc | None = None
        CALLEES[self.symbol] = self.define

    def get_call_type(self, *call: Any) -> Any:
        self.define()
        return super().get_call_type(*call)

    def define(self) -> None:
        if self._compiled is None:
            signature = self.sig.args, self.sig.return_type
            compiled = CFunc(self.py_func, signature, {}, OPTIONS)
            attach_cache(compiled, self.py_func)
            with global_compiler_lock, our_settings():  # numba reports no compiling of a C function
                compiled.compile()
            llvm.add_symbol(self.symbol, compiled.address)
            self._compiled = compiled  # which keeps the code alive


register_model(_Shared)(models.OpaqueModel)
