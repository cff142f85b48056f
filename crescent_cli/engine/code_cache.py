"""Where machine code is kept between runs, and how that stays fresh and whole.

numba's own cache notices only changes to a function's own file, so it would serve stale code after a
change to anything that the function calls. Here the folder is named after all of those sources. numba
also trusts whatever it finds, so each function's files are *sealed* with their checksum.
"""

import hashlib
import itertools
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

CACHE_VARIABLE = "CRESCENT_CACHE_DIR"
SAVING_SECONDS = 5
_LEASE_SHARE = 1 / 4
"""Of the time that a process waits for its turn, so that it outlasts a dead one's lease and clears it."""
_PACKAGE = Path(__file__).parents[1]
# A kernel may use its own layer and those before it.
_LAYERS = ("game", "engine", "solver")

log = logging.getLogger(__name__)


def _is_first(_: logging.LogRecord) -> bool:
    """One warning is enough, though each function and each worker meets the fault."""
    return next(_warnings) == 0


_warnings = itertools.count()
log.addFilter(_is_first)


def folder_for(module: str, name: str, compiler: str) -> Path | None:
    """A function's own folder. None if it is not this package's, or if the folder cannot be written."""
    package, _, rest = module.partition(".")
    if package != _PACKAGE.name:
        return None
    folder = cache_root() / _layer_folder(rest.partition(".")[0], compiler) / f"{rest}.{name}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        _warn_of(error)
        return None
    return folder


def cache_root() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("crescent")).absolute()


@cache
def source_digest(layers: tuple[str, ...] = (".",), compiler: str = "") -> str:
    """Of the source of some of the package's layers, or else of all of it."""
    digest = hashlib.sha256(compiler.encode())
    for layer in layers:
        for source in sorted((_PACKAGE / layer).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _layer_folder(layer: str, compiler: str) -> str:
    return f"{layer}-{source_digest(_LAYERS[: _LAYERS.index(layer) + 1], compiler)}"


def _warn_of(error: OSError) -> None:
    log.warning(
        "Cannot keep compiled code in %s (%s), so every command will compile it again. "
        "Set %s to a folder that can be written.",
        cache_root(),
        error.strerror,
        CACHE_VARIABLE,
    )


@contextmanager
def taking_turns(name: str, seconds: float) -> Iterator[None]:
    """Keeps other processes out of the block. With no lock to be had in time, it goes ahead all the same."""
    from crescent_cli.locks import lock_for  # filelock is slow to import

    with ExitStack() as stack:
        with suppress(OSError):  # a time-out is an OSError
            root = cache_root()
            lock = lock_for(root / f"{name}.lock", root / f"{name}.lease", seconds * _LEASE_SHARE)
            stack.enter_context(lock.acquire(timeout=seconds))
        yield


@contextmanager
def saving_to(folder: Path) -> Iterator[None]:
    """numba numbers its files without a lock, so two first runs at once could swap their machine code."""
    try:
        with taking_turns("saving", SAVING_SECONDS):
            yield
            (folder / "seal").write_bytes(_checksum(folder))
    except OSError as error:  # a full disk costs only the cache
        _warn_of(error)


def discard_if_damaged(folder: Path) -> None:
    """Empties a folder that is not as it was sealed, as after a power cut."""
    if _is_sound(folder):
        return
    with suppress(OSError), taking_turns("saving", SAVING_SECONDS):
        if not _is_sound(folder):  # rather than half saved by another process
            for file in _files(folder):
                file.unlink()


def _is_sound(folder: Path) -> bool:
    with suppress(OSError):
        return not _files(folder) or (folder / "seal").read_bytes() == _checksum(folder)
    return False


def _files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.nb[ic]"))


def _checksum(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in _files(folder))).digest()
