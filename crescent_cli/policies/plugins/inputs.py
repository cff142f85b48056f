"""The files that a plug-in reads: its data, and any of its author's modules that no snapshot holds.

Python tells an audit hook of each file that is opened. A library that opens one from C goes unseen.
"""

import functools
import hashlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from stat import S_ISREG
from types import FrameType
from typing import Any

from crescent_cli.errors import CrescentError
from crescent_cli.policies.plugins import sources
from crescent_cli.policies.plugins.sources import is_own_file, is_plugin_frame
from crescent_cli.text import listed

Inputs = dict[str, str | None]
"""Each file's digest, or None if there is no such file. A name that starts with `./` is taken from the
current folder, as the plug-in took it. Any other is taken from the plug-in's own folder."""

_HERE = "./"
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL
_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/", "/etc/")
_DIGEST_DIGITS = 16


class Reads:
    """What one plug-in has read in this process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._inputs: Inputs = {}
        self._opened: set[str] = set()
        self._written: set[str] = set()

    def inputs(self) -> Inputs:
        """Each file as it was when it was last read. What the plug-in writes itself is no input."""
        opened = self._opened
        self._opened = set()
        self._inputs |= digests(self._folder, map(self._name, opened))
        written = set(map(self._name, self._written))
        return {name: digest for name, digest in self._inputs.items() if name not in written}

    def note(self, path: str, flags: int, frame: FrameType) -> None:
        if path.endswith(".pyc") and "__pycache__" in path and is_own_file(path):
            # Python takes byte code to be fresh unless the source's size or its second has changed.
            raise FileNotFoundError(path)
        paths = self._written if flags & _WRITING else self._opened
        if path not in paths and self._may_matter(path) and _is_for_the_plugin(frame):
            paths.add(path)

    def _may_matter(self, path: str) -> bool:
        if "__pycache__" in path or path.startswith(_SYSTEM_FOLDERS):
            return False
        # An installed plug-in keeps its data among the libraries.
        return is_own_file(path) or (Path(path).is_relative_to(self._folder) and not path.endswith(".py"))

    def _name(self, path: str) -> str:
        file = Path(path)
        if not file.is_absolute():
            return _HERE + file.as_posix()
        return (file.relative_to(self._folder) if file.is_relative_to(self._folder) else file).as_posix()


_current: Reads | None = None


def note_reads_in(reads: Reads | None) -> None:
    """Says which plug-in is running."""
    global _current
    _current = reads


def _is_for_the_plugin(frame: FrameType | None) -> bool:
    """Not for our engine, for a traceback, or for a library that is being imported."""
    while frame:
        if is_plugin_frame(frame):
            return True
        module = frame.f_globals.get("__name__") or ""
        is_ours = module.startswith("crescent_cli.") and module != sources.__name__  # which does its imports
        if is_ours or module == "linecache" or frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return False


@functools.cache
def watch_reads() -> None:
    """For a worker. A hook cannot be removed, so a user's own process gets none."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if (event == "open" or event == "sqlite3.connect") and _current:
            path = arguments[0]
            flags = arguments[2] if event == "open" else os.O_RDONLY
            if not isinstance(path, int):
                _current.note(os.fsdecode(path), flags, sys._getframe(1))

    sys.addaudithook(hook)


def digests(folder: Path, names: Iterable[str], home: Path | None = None) -> Inputs:
    """Some inputs of the plug-in in a folder, as they are now. `home` stands for the current folder."""
    here = home or Path()
    return {name: _digest((here if name.startswith(_HERE) else folder) / name) for name in names}


def _digest(path: Path) -> str | None:
    try:
        stat = path.stat()
        stamp = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        return _digest_of_version(path.absolute(), stamp) if S_ISREG(stat.st_mode) else None
    except (OSError, ValueError):
        return None


@functools.cache
def _digest_of_version(path: Path, _stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_DIGITS]


def changed(before: Inputs, now: Inputs) -> list[str]:
    """The files that both know, and that differ, as a message names them."""
    return [name.removeprefix(_HERE) for name in sorted(before.keys() & now) if before[name] != now[name]]


def require_unchanged(before: Inputs, now: Inputs, plugin: str) -> None:
    """While a plug-in plays. Rows from before and after a change must not be mixed."""
    if different := changed(before, now):
        raise CrescentError(
            f"{listed(different)}, which {plugin} reads, changed during the run or differs between workers. "
            "The deals from before are stored. Run the same command again"
        )
