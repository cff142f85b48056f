"""A lock between processes that a dead holder cannot keep, on any file system."""

import errno
from pathlib import Path
from typing import cast

import filelock

_NO_SUCH_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


def lock_for(path: Path, lease: Path, lease_seconds: float) -> filelock.BaseFileLock:
    """The system's lock, which dies with its holder; or without one, a lease that runs out after it.

    Any other `OSError` is raised. A lock file that we may not open can be another user's, and held.
    """
    lock = filelock.FileLock(path, fallback_to_soft=False, thread_local=False)
    try:
        with lock.acquire(blocking=False):
            return lock
    except filelock.Timeout:
        return lock
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_SUCH_LOCKS:
            raise
        return filelock.SoftFileLease(lease, lease_duration=lease_seconds, thread_local=False)


def is_still_held(lock: filelock.BaseFileLock) -> bool:
    """A lease's own heartbeat notices a takeover only seconds later, so this reads the claim itself."""
    if isinstance(lock, filelock.FileLock):
        return True
    lease = cast("filelock.SoftFileLease", lock)
    try:
        return not lease.compromise and str(lease.token).encode() in Path(lease.lock_file).read_bytes()
    except OSError:
        return False
