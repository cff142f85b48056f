"""How kernels are compiled, and where the machine code is kept.

numba's own cache notices only changes to a function's own file, so it would serve stale code after a
change to anything that the function calls. Here the cache folder is named after all of those sources.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_VARIABLE = "CRESCENT_CACHE_DIR"
_PACKAGE = Path(__file__).parents[2]
# A kernel may use its own layer and those before it.
_LAYERS = ("game", "engine", "solver")
# Without the runtime nothing is reference counted, and nothing can be allocated: callers pass scratch space.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """An entry point from Python. It releases the GIL and is cached on disk."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    package, _, module = function.__module__.partition(".")
    if package == _PACKAGE.name and (folder := _cache_folder(module.partition(".")[0])):
        # numba reads this setting once, here; restoring it leaves users' own functions alone.
        setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = setting
        compiled._cache.save_overload = partial(_save_in_turn, compiled._cache.save_overload, folder)
    return cast(Function, compiled)


def _save_in_turn(save: Callable[..., None], folder: Path, *overload: Any) -> None:
    """numba numbers its files without a lock, so two first runs at once could swap their machine code."""
    import filelock

    # Saving is optional: without a lock or disk space, the next run compiles again.
    with suppress(OSError, NotImplementedError), filelock.FileLock(folder / "saving.lock"):
        save(*overload)


def inner(function: Function) -> Function:
    """A function for compiled callers only. Leaving out the Python wrapper shortens compiling."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=False, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """As `inner`, but merged into its callers."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


@contextmanager
def when_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Calls `notify` once if anything in the block has to be compiled rather than loaded."""

    class Listener(event.Listener):
        notified = False

        def on_start(self, _: object) -> None:
            if not self.notified:
                self.notified = True
                notify()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@cache
def _cache_folder(layer: str) -> Path | None:
    digest = hashlib.sha256(numba.__version__.encode())
    for name in _LAYERS[: _LAYERS.index(layer) + 1]:
        for source in sorted((_PACKAGE / name).rglob("*.py")):
            digest.update(source.read_bytes())
    for root in _cache_roots():
        folder = root / f"{layer}-{digest.hexdigest()[:16]}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


def _cache_roots() -> Iterator[Path]:
    if chosen := os.environ.get(CACHE_VARIABLE):
        yield Path(chosen)
    yield platformdirs.user_cache_path("crescent")
    yield _PACKAGE / "__pycache__"
