"""A lock between processes that a dead holder cannot keep, on any file system."""

from pathlib import Path

import filelock


def lock_for(path: Path, lease: Path, lease_seconds: float) -> filelock.BaseFileLock:
    """The system's lock, which dies with its holder; or without one, a lease that runs out after it."""
    lock = filelock.FileLock(path, fallback_to_soft=False)
    try:
        with lock.acquire(blocking=False):
            return lock
    except filelock.Timeout:
        return lock
    except (OSError, NotImplementedError):  # any other trouble with the folder will stop the lease too
        return filelock.SoftFileLease(lease, lease_duration=lease_seconds, thread_local=False)
