"""Points numba's disk cache at the folders of `code_cache`, and guards its loading and saving."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core.registry import cpu_target

from crescent_cli.engine.code_cache import discard_if_damaged, folder_for, saving_to
from crescent_cli.engine.native import processor

# Machines that share a home folder must not share machine code, or one dies on another's instructions.
_COMPILER = f"{numba.__version__} {numba.config.BOUNDSCHECK} {processor.NAME} {processor.FEATURES}"

CALLEES: dict[str, Callable[[], None]] = {}
"""For each symbol that stored code may call, the function that defines it."""


def attach_cache(compiled: Any, function: Callable[..., Any]) -> None:
    """`compiled` is numba's dispatcher or C function for `function`."""
    folder = folder_for(function.__module__, function.__name__, _COMPILER)
    if folder is None:
        return
    with _caching_in(folder):
        compiled.enable_caching()
    cache = compiled._cache
    files = cache._cache_file
    cache.load_overload = partial(_load_if_sound, cache._load_overload, folder)
    cache.save_overload = partial(_save, cache.save_overload, folder)
    files._load_data = partial(_load_after_callees, files._load_data, files._data_path)


@contextmanager
def _caching_in(folder: Path) -> Iterator[None]:
    """numba reads this setting as caching is enabled; restoring it leaves users' own functions alone."""
    setting = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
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
    for symbol, define in CALLEES.items():
        if symbol.encode() + b"\0" in code:
            define()
    return load_data(name)


def _save(save_overload: Callable[..., None], folder: Path, *overload: Any) -> None:
    with saving_to(folder):
        save_overload(*overload)
