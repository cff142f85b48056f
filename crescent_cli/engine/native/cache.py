"""Where machine code is kept between runs, and how that stays fresh and whole.

numba's own cache notices only changes to a function's own file, so it would serve stale code after a
change to anything that the function calls. Here the folder is named after all of those sources. numba
also trusts whatever it finds, so each function's files are *sealed* with their checksum.
"""

import hashlib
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
_PACKAGE = Path(__file__).parents[2]
# A kernel may use its own layer and those before it.
_LAYERS = ("game", "engine", "solver")


def folder_for(module: str, name: str, compiler: str) -> Path | None:
    """A function's own folder. None if it is not this package's, or if nowhere can be written."""
    package, _, rest = module.partition(".")
    layer = _layer_folder(rest.partition(".")[0], compiler) if package == _PACKAGE.name else None
    return layer and layer / f"{rest}.{name}"


@cache
def cache_root() -> Path | None:
    """The first of the usual places that can be written."""
    places = os.environ.get(CACHE_VARIABLE), platformdirs.user_cache_dir("crescent"), _PACKAGE / "__pycache__"
    for root in (Path(str(place)) for place in places if place):
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return root
    return None


@cache
def _layer_folder(layer: str, compiler: str) -> Path | None:
    digest, root = hashlib.sha256(compiler.encode()), cache_root()
    for name in _LAYERS[: _LAYERS.index(layer) + 1]:
        for source in sorted((_PACKAGE / name).rglob("*.py")):
            digest.update(source.read_bytes())
    return root and root / f"{layer}-{digest.hexdigest()[:16]}"


@contextmanager
def taking_turns(name: str, seconds: float) -> Iterator[None]:
    """Keeps other processes out of the block. With no lock to be had in time, it goes ahead all the same."""
    from crescent_cli.locks import lock_for  # filelock is slow to import

    with ExitStack() as stack:
        with suppress(OSError):  # a time-out is an OSError
            if root := cache_root():
                lock = lock_for(root / f"{name}.lock", root / f"{name}.lease", seconds * _LEASE_SHARE)
                stack.enter_context(lock.acquire(timeout=seconds))
        yield


def seal(folder: Path) -> None:
    with suppress(OSError):
        (folder / "seal").write_bytes(_checksum(folder))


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
