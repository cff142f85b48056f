"""The code of each version of a plug-in that has played in a run, in `_sources/VERSION/`.

`_plugin.json` says how to load it, and is written last. A class from a notebook has no file, so it is kept as
the pickle that workers are sent. Nothing here runs any of it.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.policies.plugins.loading import (
    PickledPlugin,
    Plugin,
    SourcePlugin,
    source_version_of,
)
from crescent_cli.policies.plugins.sources import MAX_SOURCE_BYTES, Snapshot, Source
from crescent_cli.runs.groups import PluginKey
from crescent_cli.runs.storage import files

_INDEX = "_plugin.json"
_PICKLE = "class.pickle"
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def source_folder(run: Path, version: str) -> Path:
    return run / files.SOURCES / version


def is_kept(run: Path, version: str) -> bool:
    return version.replace("-", "").isalnum() and (source_folder(run, version) / _INDEX).is_file()


def keep_source(run: Path, plugin: Plugin) -> None:
    """Does nothing if it is there already, and sound."""
    with suppress(InputError):
        kept_plugin(run, plugin.key, Path.cwd())
        return
    index: dict[str, Any] = {"name": plugin.name, "played_in": _relative(Path.cwd(), run.resolve())}
    contents = {}
    if isinstance(plugin, SourcePlugin):
        index |= {"class": plugin.attribute, "main": plugin.snapshot.main, "modules": {}}
        for name, source in plugin.snapshot.modules.items():
            path = _relative(Path(source.path), Path.cwd())
            index["modules"][name] = {"path": path, "is_package": source.is_package}
            contents[_file_of(name, source.is_package)] = source.text.encode()
    elif isinstance(plugin, PickledPlugin) and len(plugin.pickled) <= MAX_SOURCE_BYTES:
        index |= {"python": _PYTHON, "fingerprint": plugin.fingerprint, "names": sorted(plugin.names)}
        contents[Path(_PICKLE)] = plugin.pickled
    else:
        return
    contents[Path(_INDEX)] = (json.dumps(index, indent=2) + "\n").encode()
    for file, data in contents.items():
        (target := source_folder(run, plugin.version) / file).parent.mkdir(parents=True, exist_ok=True)
        files.write_whole(target, data)


def played_in(run: Path, version: str) -> Path | None:
    """The folder in which a version first played, if that is still there. Its data may be."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (folder := (run.resolve() / _index(run, version)["played_in"]).resolve()).is_dir():
            return folder
    return None


def kept_plugin(run: Path, key: PluginKey, home: Path) -> Plugin:
    """A plug-in as it was, which takes itself to be in the folder `home`. Loading it runs the run's code."""
    name, version = key
    folder = source_folder(run, version)
    try:
        index = _index(run, version)
        plugin: Plugin
        if "modules" in index:
            plugin = SourcePlugin(name, _snapshot(folder, index, home), index["class"], home=home)
        else:
            pickled = (folder / _PICKLE).read_bytes()
            plugin = PickledPlugin(name, index["fingerprint"], frozenset(index["names"]), pickled, home=home)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"the copy of {name} in {folder} is damaged. Restore it") from error
    if index.get("python", _PYTHON) != _PYTHON:
        raise InputError(f"{name} was a class in Python {index['python']}, and only that Python can load it")
    if plugin.source_version != source_version_of(version):
        raise InputError(
            f"the copy of {name} in {folder} has been changed, or another release of crescent played it"
        )
    return plugin.known_as(name, version)


def _index(run: Path, version: str) -> dict[str, Any]:
    return json.loads((source_folder(run, version) / _INDEX).read_bytes())


def _snapshot(folder: Path, index: dict[str, Any], home: Path) -> Snapshot:
    modules = {}
    for name, module in index["modules"].items():
        text = (folder / _file_of(name, module["is_package"])).read_text("utf-8")
        modules[name] = Source(os.path.normpath(home / module["path"]), text, module["is_package"])
    return Snapshot(index["main"], modules)


def _file_of(module: str, is_package: bool) -> Path:
    path = Path(*module.split("."))
    return path / "__init__.py" if is_package else path.with_name(f"{path.name}.py")


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # they are on different drives
        return path.as_posix()
