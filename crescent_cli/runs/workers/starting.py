"""Starting a worker process. This imports nothing heavy, so that a command can start one before all else."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from crescent_cli.errors import CrescentError

_START = "import sys; sys.path[:] = sys.argv[1:]; import crescent_cli.runs.workers.worker as w; w.main({!r})"
_PACKAGE_ROOT = str(Path(__file__).parents[3])
# The cores are shared out by process, so thread pools would only cost time and memory.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Otherwise a plug-in that loops over a set would give rows that depend on the worker.
_SAME_HASHES = {"PYTHONHASHSEED": "0"}
# In a process group of its own a worker does not hear Ctrl-C, even while Python is starting.
if sys.platform == "win32":
    _OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP: dict[str, Any] = {"process_group": 0}
_ENGINE = "crescent_cli.engine.driver"
_started_early: list[subprocess.Popen[bytes]] = []


def worker_process() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        return _started_early.pop()
    return _start([])


@contextmanager
def head_start(*, with_engine: bool) -> Iterator[None]:
    """Starts the first worker now, so that it does its imports while this process does its own."""
    _started_early.append(_start([_ENGINE] if with_engine else []))
    try:
        yield
    finally:
        while _started_early:
            with _started_early.pop() as unused:
                unused.kill()


def _start(imports: list[str]) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _START.format(imports), *map(str, sys.path), _PACKAGE_ROOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, **_SAME_HASHES},
            **_OWN_GROUP,
        )
    except OSError as error:
        raise CrescentError(f"cannot start a worker: {error.strerror}. Try fewer --workers") from error
