"""The run that a command means when it is given none: the last that `simulate` worked on from here."""

import os
from contextlib import suppress
from pathlib import Path

from crescent_cli.errors import InputError
from crescent_cli.runs.storage import files

_NOTE = files.RUNS / ".latest"


def mark_as_latest(folder: Path) -> None:
    with suppress(OSError):  # the current folder may be read-only
        if not _NOTE.resolve().is_relative_to(folder.resolve()):  # or pandas could no longer read the run
            _NOTE.parent.mkdir(parents=True, exist_ok=True)
            _NOTE.write_bytes(os.fsencode(folder))


def latest_run() -> Path:
    """With no note of it, the newest of those in the usual place."""
    with suppress(OSError):
        if noted := os.fsdecode(_NOTE.read_bytes()):
            if not Path(noted).exists():
                raise InputError(f"the run that `simulate` last worked on, {noted}, has gone. Name another")
            return Path(noted)
    manifests = list(files.RUNS.glob(f"*/{files.MANIFEST}"))
    if not manifests:
        raise InputError(
            f"there is no run under {files.RUNS}. Make one with `crescent simulate --deals 1000`, "
            "or name a run's folder"
        )
    return max(manifests, key=lambda path: path.stat().st_mtime_ns).parent
