"""Checks on where a report's files go, made before any work."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from crescent_cli.errors import InputError
from crescent_cli.runs.storage.files import MANIFEST


def check_folder(folder: Path) -> None:
    """Makes sure that charts can be saved in `folder`, which need not exist yet."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"cannot save charts in {folder}: {error.strerror}. Choose another --plots"
        ) from error


def check_outside(runs: Iterable[Path], option: str, target: Path | None) -> None:
    """Refuses a target inside a run: pandas cannot read a folder that holds anything but parts."""
    if target is None or str(target) == "-":
        return
    for run in runs:
        if target.resolve().is_relative_to(run.resolve()) and (run / MANIFEST).exists():
            raise InputError(
                f"{option} {target} is inside the run {run}, which pandas could then no longer read. "
                "Choose a place outside it"
            )
