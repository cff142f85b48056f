"""Taking a folder to write in: locking it, and finding a run, one without its manifest, or nothing yet."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.rules import Rules
from crescent_cli.locks import is_still_held, lock_for
from crescent_cli.runs.storage import files, parts
from crescent_cli.runs.storage.contents import Contents, contents_of, differences
from crescent_cli.runs.storage.manifest import DamagedManifestError, Manifest, Requests, read_manifest
from crescent_cli.text import Say, listed

LEASE_SECONDS = 20.0


@contextmanager
def locked(folder: Path, say: Say) -> Iterator[Callable[[], None]]:
    """Locks a run. The function that this gives raises if the lock has been lost since."""
    try:
        lock = _acquire(folder, say)
    except filelock.Timeout:
        raise InputError(
            f"another `crescent simulate` is writing to {folder}. Wait for it to end, or use another --out"
        ) from None
    except PermissionError as error:
        if not (folder / files.LOCK).exists():
            raise
        raise InputError(
            f"cannot lock {folder / files.LOCK}: {error.strerror}. Another user may be writing to this run. "
            "If nobody is, delete that file; or use another --out"
        ) from error

    def check() -> None:
        if not is_still_held(lock):
            raise CrescentError(
                f"lost the lock on {folder}, as happens when a process is suspended and another takes over. "
                "Run the same command again"
            )

    try:
        yield check
    finally:
        lock.release()


def _acquire(folder: Path, say: Say) -> filelock.BaseFileLock:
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


# What file managers, archivers and git leave in any folder.
_LITTER = re.compile(r"\._.*|\.ds_store|\.gitkeep|\.gitignore|\.directory|(eh)?thumbs\.db|desktop\.ini", re.I)


def expect_run_or_nothing(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and a run is a folder. Choose another --out")
    names = set(os.listdir(folder))
    if files.MANIFEST in names:
        with suppress(DamagedManifestError):
            read_manifest(folder)  # a newer format is refused before anything is touched
            return
    others = sorted(name for name in names - files.OWN_NAMES if not _LITTER.fullmatch(name))
    if others and not any(map(parts.PART_NAME.fullmatch, names)):
        raise InputError(
            f"{folder} is not a run and holds something else ({listed(others)}). "
            "Give --out a new or empty folder"
        )


def load(folder: Path, seed: int | None, rules: Rules, say: Say) -> tuple[Manifest, Contents]:
    if (folder / files.MANIFEST).exists():
        with suppress(DamagedManifestError):
            manifest = read_manifest(folder)
            _expect_settings(folder, manifest, seed, rules)
            contents = contents_of(folder, manifest)
            manifest.stopped |= contents.stopped
            return manifest, contents
    return _start_afresh(folder, seed, rules, say)


def _start_afresh(folder: Path, seed: int | None, rules: Rules, say: Say) -> tuple[Manifest, Contents]:
    """A new run, or one whose manifest is lost and has to come from its parts."""
    names = filter(parts.PART_NAME.fullmatch, files.visible_names(folder))
    sound_parts = filter(None, (parts.read_part(folder / name) for name in names))
    if owners := Counter((part.seed, part.group.rules) for part in sound_parts):
        # A few parts may have strayed in from another run.
        commonest = max(owners, key=lambda owner: (owners[owner], owner == (seed, rules)))
        _expect_settings(folder, Manifest(*commonest), seed, rules)
        say(f"Rebuilding {folder / files.MANIFEST} from the parts.")
    # Journals do not name their seed, so without the manifest they cannot be trusted.
    set_journals_aside(folder)
    for path in folder.glob(files.MANIFEST):
        set_aside(path, folder)
    contents = Contents(folder, seed, rules)
    groups = {group: Requests(list(contents.stored(group))) for group in contents.parts}
    return Manifest(seed, rules, groups, stopped=set(contents.stopped)), contents


def _expect_settings(folder: Path, manifest: Manifest, seed: int | None, rules: Rules) -> None:
    if difference := differences((manifest.seed, manifest.rules), (seed, rules)):
        raise other_settings(folder, difference)


def other_settings(folder: Path, difference: str) -> InputError:
    return InputError(
        f"the run {folder} has {difference}. A run keeps one seed and one set of rules: "
        "match them, or use another --out"
    )


def set_journals_aside(folder: Path) -> None:
    for path in folder.glob(f"{files.JOURNALS}/*"):
        set_aside(path, folder)


def set_aside(path: Path, folder: Path) -> None:
    (folder / files.DAMAGED).mkdir(exist_ok=True)
    path.replace(folder / files.DAMAGED / f"{path.name}.damaged")
