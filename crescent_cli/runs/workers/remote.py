"""What runs inside a Dask worker.

Its threads hand batches to the same worker processes as a local run uses. So a deal that crashes, or holds
the GIL, cannot take a shared cluster's worker down, and plain Python plug-ins use all of its cores.
"""

import hashlib
import pickle
import re
import threading
from functools import cache
from pathlib import Path

from crescent_cli.runs.workers.pools import WorkerProcesses

IDLE_SECONDS = 60
"""A client that was killed cannot dismiss its processes, so idle ones go by themselves."""
# Everything else counts, so that a new folder or kind of data file cannot be forgotten.
_NO_PART_IN_PLAY = re.compile(r"^(cli|reports)/|(^|/)(\.|__pycache__/)|(\.pyc|~|Thumbs\.db|desktop\.ini)$")

_lock = threading.Lock()
_processes: dict[str, WorkerProcesses] = {}
_timers: dict[str, threading.Timer] = {}


def play(token: str, batch: bytes) -> bytes:
    """Plays a pickled batch with the processes of the simulation that `token` names."""
    with _lock:
        processes = _processes.setdefault(token, WorkerProcesses())
    try:
        return pickle.dumps(processes.play(pickle.loads(batch)), pickle.HIGHEST_PROTOCOL)
    finally:
        _restart_timer(token)


def dismiss(token: str) -> None:
    """They stay on record for a while, to turn away batches that were already on their way."""
    with _lock:
        processes = _processes.setdefault(token, WorkerProcesses())
    processes.dismiss()
    _restart_timer(token)


def in_hand(token: str) -> bytes:
    processes = _processes.get(token)
    return pickle.dumps(processes.in_hand() if processes else [])


@cache
def digest_for(token: str) -> str:
    """Taken anew for each simulation, whose processes run the files as they are by then."""
    return play_digest(Path(__file__).parents[2])


def play_digest(package: Path) -> str:
    """Tells apart two installations that have the same version number and may play differently."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*") if path.is_file()):
        if not _NO_PART_IN_PLAY.search(name):
            content = (package / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(name.encode(errors="replace") + hashlib.sha256(content).digest())
    return digest.hexdigest()[:8]


def _restart_timer(token: str) -> None:
    with _lock:
        if token in _timers:
            _timers[token].cancel()
        _timers[token] = timer = threading.Timer(IDLE_SECONDS, _forget_if_idle, [token])
        timer.daemon = True
        timer.start()


def _forget_if_idle(token: str) -> None:
    with _lock:
        if token in _processes and not _processes[token].busy:
            _processes.pop(token).dismiss()
        _timers.pop(token, None)
