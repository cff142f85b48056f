"""The names in a run's folder, and writing a file so that nobody sees half of it.

pandas skips names that start with `_` or `.`, and only parts end in `.parquet`.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

RUNS = Path("results", "runs")
MANIFEST = "_run.json"
LOCK = "_lock"
LEASE = "_lease"
JOURNALS = "_journal"
GAMES = "_games"
SOURCES = "_sources"
SEARCHES = "_searches"
DAMAGED = "_damaged"
FOREIGN = "_other_runs"
DRAFT = ".draft.tmp"
"""One name is enough, since a run has one writer. A crash's leftover is overwritten."""
OWN_NAMES = {MANIFEST, LOCK, LEASE, JOURNALS, GAMES, SOURCES, SEARCHES, DAMAGED, FOREIGN, DRAFT}


def write_whole(path: Path, data: bytes | memoryview) -> None:
    """Creates or replaces a file in one step, which survives a power cut once this returns."""
    draft = path.with_name(DRAFT)
    try:
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(path.parent)


def checksum(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def visible_names(folder: Path) -> list[str]:
    """What `pandas.read_parquet(folder)` would try to read."""
    return sorted(name for name in os.listdir(folder) if not name.startswith(("_", ".")))


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
