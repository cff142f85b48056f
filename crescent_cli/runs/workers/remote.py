"""What runs inside a Dask worker.

Its threads hand batches to the same worker processes as a local run uses. So a deal that crashes, or holds
the GIL, cannot take a shared cluster's worker down, and plain Python plug-ins use all of its cores.
"""

import hashlib
import pickle
import threading
from functools import cache
from pathlib import Path

from crescent_cli.runs.workers.crew import Crew

IDLE_SECONDS = 60
"""A client that was killed cannot dismiss its crew, so an idle crew goes by itself."""
_ROOMS = ("game", "engine", "solver", "policies", "runs")

_lock = threading.Lock()
_crews: dict[str, Crew] = {}
_timers: dict[str, threading.Timer] = {}


def play(token: str, batch: bytes) -> bytes:
    """Plays a pickled batch with the crew of the simulation that `token` names."""
    with _lock:
        crew = _crews.setdefault(token, Crew())
    try:
        return pickle.dumps(crew.play(pickle.loads(batch)), pickle.HIGHEST_PROTOCOL)
    finally:
        _restart_timer(token)


def dismiss(token: str) -> None:
    """The crew stays on record for a while, to turn away batches that were already on their way."""
    with _lock:
        crew = _crews.setdefault(token, Crew())
    crew.dismiss()
    _restart_timer(token)


@cache
def source_digest() -> str:
    """Tells apart two checkouts that have the same version number."""
    digest = hashlib.sha256()
    for room in _ROOMS:
        for source in sorted((Path(__file__).parents[2] / room).glob("*.py"), key=lambda path: path.name):
            digest.update(source.read_text(encoding="utf-8").encode())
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
        if token in _crews and not _crews[token].busy:
            _crews.pop(token).dismiss()
        _timers.pop(token, None)
