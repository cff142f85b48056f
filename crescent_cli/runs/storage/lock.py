"""One writer for each run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.locks import lock_for
from crescent_cli.runs.storage import files

LEASE_SECONDS = 20.0


@contextmanager
def locked(folder: Path, say: Callable[[str], None]) -> Iterator[Callable[[], None]]:
    """Locks a run. The function that this gives raises if the lock has been lost since."""
    try:
        lock = _acquire(folder, say)
    except filelock.Timeout:
        raise InputError(
            f"another `crescent simulate` is writing to {folder}. Wait for it to end, or use another --out"
        ) from None

    def check() -> None:
        if isinstance(lock, filelock.SoftFileLease) and lock.compromise:
            raise CrescentError(
                f"lost the lock on {folder}, as happens when a process is suspended and another takes over. "
                "Run the same command again"
            )

    try:
        yield check
    finally:
        lock.release()


def _acquire(folder: Path, say: Callable[[str], None]) -> filelock.BaseFileLock:
    lock = lock_for(folder / files.LOCK, folder / files.LEASE, LEASE_SECONDS)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        if not isinstance(lock, filelock.SoftFileLease):
            raise
        patience = 1.5 * LEASE_SECONDS
        say(f"Waiting up to {patience:.0f} s to learn whether the last writer of {folder} is still at work.")
        lock.acquire(timeout=patience)
    return lock
