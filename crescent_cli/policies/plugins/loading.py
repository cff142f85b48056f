"""Users' own policies and strategies: finding them, giving them a version, and carrying them to workers."""

import ast
import functools
import hashlib
import importlib
import json
import os
import pickle
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

from crescent_cli import version as versions
from crescent_cli.errors import InputError
from crescent_cli.policies.base import Configurable, is_builtin
from crescent_cli.policies.plugins import sources
from crescent_cli.policies.plugins.failures import loading

if TYPE_CHECKING:
    from crescent_cli.policies.plugins.loaded import Loaded, Observed

VERSION_DIGITS = 12
TOOLKIT_NAMES = frozenset(("steps", "score"))
_VARIANT_DIGITS = 6

# In the process that defined a class, unpickling it would overwrite the user's own class.
live_classes: WeakValueDictionary[str, type] = WeakValueDictionary()
_loaded: dict[tuple[str, str], "Loaded"] = {}
_loading_in_turn = threading.RLock()  # loading swaps `sys.path`, which all threads share


@dataclass(frozen=True)
class Plugin(ABC):
    """A user's class. `name` is how an option names it."""

    name: str
    played_as: str = field(default="", kw_only=True)
    """Its version, where that covers more than its source."""
    home: Path | None = field(default=None, kw_only=True)
    """The current folder while it runs, if that is not this process's."""

    @property
    @abstractmethod
    def source_version(self) -> str:
        """A hash of its code, and of the engine's version."""

    @property
    @abstractmethod
    def tools(self) -> frozenset[str]:
        """Those of the engine's tools that it uses. They need compiling."""

    @abstractmethod
    def _run(self) -> Any:
        """Makes the class anew."""

    def _finder(self) -> sources.SnapshotFinder | None:
        return None

    @property
    def version(self) -> str:
        return self.played_as or self.source_version

    @property
    def key(self) -> tuple[str, str]:
        """What a run knows it by."""
        return self.name, self.version

    @property
    def path(self) -> str:
        """Of its file, if it has one."""
        return ""

    @property
    def folder(self) -> Path:
        return Path(self.path).parent if self.path else self.home or Path.cwd()

    @property
    def identity(self) -> tuple[str, str]:
        """The same under all of its names. The path counts, since a module may have its data beside it."""
        return self.source_version, self.path

    def known_as(self, name: str, version: str) -> Self:
        return replace(self, name=name, played_as=version)

    def loaded(self) -> "Loaded | None":
        """Runs its code, if this process has not yet. None where the class is the caller's very own."""
        from crescent_cli.policies.plugins.loaded import Loaded  # listing policies needs no numpy

        with _loading_in_turn:
            if (loaded := _loaded.get(self.identity)) is None:
                loaded = Loaded(self.name, self._run, self.folder, self._finder(), self.home)
                _loaded[self.identity] = loaded
        return loaded

    @property
    def is_checked(self) -> bool:
        """Whether this process has looked at its state after some deal."""
        return self.identity in _loaded and _loaded[self.identity].checked

    def observed(self) -> "Observed":
        """What it has done in this process. Nothing, if it could not be loaded."""
        from crescent_cli.policies.plugins.loaded import Observed

        loaded = _loaded.get(self.identity)
        return loaded.observed if loaded else Observed({}, "")

    def load(self) -> Any:
        """The class."""
        loaded = self.loaded()
        return loaded.cls if loaded else live_classes[self.source_version]


@dataclass(frozen=True)
class SourcePlugin(Plugin):
    """A class in a file or a module, carried as source."""

    snapshot: sources.Snapshot
    attribute: str

    @functools.cached_property
    def source_version(self) -> str:
        texts = {name: source.text for name, source in self.snapshot.modules.items()}
        return _version(self.snapshot.main, self.attribute, texts)

    @property
    def path(self) -> str:
        return self.snapshot.modules[self.snapshot.main].path

    @property
    def tools(self) -> frozenset[str]:
        trees = [ast.parse(source.text) for source in self.snapshot.modules.values()]
        nodes = [node for tree in trees for node in ast.walk(tree)]
        imported = {node.name for node in nodes if isinstance(node, ast.alias)}
        return TOOLKIT_NAMES & (imported | {node.attr for node in nodes if isinstance(node, ast.Attribute)})

    @functools.cached_property
    def _root(self) -> str:
        return sources.PREFIX + _version(*self.identity)

    def _finder(self) -> sources.SnapshotFinder:
        return sources.SnapshotFinder(self._root, self.snapshot.modules)

    def _run(self) -> Any:
        with loading(self.name):
            module = importlib.import_module(f"{self._root}.{self.snapshot.main}")
        try:
            return functools.reduce(getattr, self.attribute.split("."), module)
        except AttributeError:
            found = [name for name, value in vars(module).items() if is_plugin_class(value)]
            known = f"It has {', '.join(found)}" if found else "It has no Policy or ReshuffleStrategy"
            problem = "there is no such class" if self.attribute else "name a class after a colon"
            raise InputError(f"cannot load {self.name.rstrip(':')}: {problem}. {known}") from None


@dataclass(frozen=True)
class PickledPlugin(Plugin):
    """A class that exists only in a running Python, carried by value."""

    fingerprint: str
    names: frozenset[str]
    """Every name that its code uses."""
    pickled: bytes

    @functools.cached_property
    def source_version(self) -> str:
        return _version(self.fingerprint)

    @property
    def tools(self) -> frozenset[str]:
        return TOOLKIT_NAMES & self.names

    def loaded(self) -> "Loaded | None":
        return None if self.source_version in live_classes else super().loaded()

    def _run(self) -> Any:
        with loading(self.name):
            return pickle.loads(self.pickled)


def forget_loaded() -> None:
    """A Python that lives on may be asked for the same source again, after its data has changed."""
    _loaded.clear()


def source_version_of(version: str) -> str:
    return version[-VERSION_DIGITS:]


def variant_of(version: str, difference: object) -> str:
    """Another version of the same source. What sets it apart comes first, since reports show the start."""
    return f"{_version(version, difference)[:_VARIANT_DIGITS]}-{source_version_of(version)}"


def file_plugin(path: str, attribute: str) -> SourcePlugin:
    """`path.py:Class`. However the path is typed, a file under the current folder gets one name."""
    try:
        file = Path(os.path.expanduser(path))
        snapshot = sources.snapshot_file(file)
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot read the plug-in {path[:200]}: {cause}") from None
    file = file.parent.resolve() / file.name
    if file.is_relative_to(here := Path.cwd().resolve()):
        file = file.relative_to(here)
    return SourcePlugin(f"{file.as_posix()}:{attribute}", snapshot, attribute)


def module_plugin(module: str, attribute: str) -> SourcePlugin:
    """`package.module:Class`."""
    if module == "__main__":
        raise InputError(
            f"{attribute} was defined in a notebook or a script, so only that Python has it. "
            f"Pass the class itself, or move it to a file and name it file.py:{attribute}"
        )
    return SourcePlugin(f"{module}:{attribute}", sources.snapshot_module(module), attribute)


def _version(*content: object) -> str:
    text = json.dumps([versions.ENGINE_VERSION, *content], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:VERSION_DIGITS]


def is_plugin_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Configurable) and not is_builtin(value)
