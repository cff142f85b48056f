"""Users' own policies and strategies: finding them, giving them a version, and carrying them to workers."""

import ast
import contextlib
import dis
import functools
import hashlib
import importlib
import io
import json
import os
import pickle
import re
import sys
import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

from crescent_cli import version as versions
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.policies.base import Configurable, is_builtin
from crescent_cli.policies.plugins import sources
from crescent_cli.policies.plugins.fingerprint import Fingerprint, shared_generator, shared_generator_name

if TYPE_CHECKING:
    from crescent_cli.policies.plugins.loaded import Loaded, Observed

VERSION_DIGITS = 12
TOOLKIT_NAMES = frozenset(("steps", "score"))
_VARIANT_DIGITS = 6
_LONGEST_CAUSE = 300
_CACHED_FUNCTION = type(functools.cache(len))

# In the process that defined a class, unpickling it would overwrite the user's own class.
_live_classes: WeakValueDictionary[str, type] = WeakValueDictionary()
_loaded: dict[tuple[str, str], "Loaded"] = {}
_loading_in_turn = threading.RLock()  # loading swaps `sys.path`, which all threads share


class PluginError(CrescentError):
    """A plug-in failed on `deal`. `finished` holds the outcomes of the batch's earlier deals."""

    def __init__(self, message: str, deal: int | None = None, finished: Any = ()) -> None:
        super().__init__(message)
        self.deal = deal
        self.finished = finished


@dataclass(frozen=True)
class Plugin(ABC):
    """A user's class. `name` is how an option names it."""

    name: str
    played_as: str = field(default="", kw_only=True)
    """Its version, where that covers more than its source."""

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
    def path(self) -> str:
        """Of its file, if it has one."""
        return ""

    @property
    def folder(self) -> Path:
        return Path(self.path).parent if self.path else Path.cwd()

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
                loaded = _loaded[self.identity] = Loaded(self.name, self._run, self.folder, self._finder())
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
        return loaded.cls if loaded else _live_classes[self.source_version]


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
        with _loading(self.name):
            module = importlib.import_module(f"{self._root}.{self.snapshot.main}")
        try:
            return functools.reduce(getattr, self.attribute.split("."), module)
        except AttributeError:
            found = [name for name, value in vars(module).items() if _is_plugin_class(value)]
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
        return None if self.source_version in _live_classes else super().loaded()

    def _run(self) -> Any:
        with _loading(self.name):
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


def class_plugin(cls: type) -> Plugin:
    """A class object. If its module's file gives the same class, it is the same as `module:Class`."""
    is_own = functools.cache(functools.partial(_is_own_module, home=cls.__module__))
    fingerprint = Fingerprint(cls, is_own)
    with contextlib.suppress(InputError):
        if "<locals>" not in cls.__qualname__:
            plugin = module_plugin(cls.__module__, cls.__qualname__)
            if Fingerprint(plugin.load(), is_own).digest == fingerprint.digest:
                return plugin
    name, pickled = f"{cls.__module__}:{cls.__name__}", _pickle_by_value(cls, fingerprint.own_modules)
    live = PickledPlugin(name, fingerprint.digest, frozenset(fingerprint.names), pickled)
    _live_classes[live.source_version] = cls
    return live


def live_plugin(name: str, version: str) -> Plugin | None:
    """The class that rows call `module:Class`, if this Python has just that version of its source."""
    module, _, attribute = name.partition(":")
    cls: Any = _live_classes.get(version) or getattr(sys.modules.get(module), attribute, None)
    plugin = class_plugin(cls) if _is_plugin_class(cls) else None
    return plugin if plugin and (plugin.name, plugin.version) == (name, version) else None


def _is_own_module(name: str, home: str) -> bool:
    """Whether a module is the work of the author of the module `home`, rather than a library."""
    top, home_top = name.partition(".")[0], home.partition(".")[0]
    if top in ("__main__", home_top):
        return True
    root = _root_of(top)
    if top == "crescent_cli" or root is None or sources.is_library_path(root):
        return False
    if root in (*sources.own_folders(), _root_of(home_top)):
        return True
    return sources.is_own_file(str(root / top)) and not any(map(root.is_relative_to, _editable_projects()))


@functools.cache
def _editable_projects() -> list[Path]:
    """Libraries that are installed where their source lies."""
    from importlib.metadata import distributions
    from urllib.request import url2pathname

    origins = [json.loads(each.read_text("direct_url.json") or "{}") for each in distributions()]
    editable = [origin["url"] for origin in origins if origin.get("dir_info", {}).get("editable")]
    return [Path(url2pathname(url.removeprefix("file://"))).resolve() for url in editable]


def _root_of(top: str) -> Path | None:
    """The folder that a top-level module was imported from."""
    names = getattr(sys.modules.get(top), "__dict__", {})
    location = next(iter(names.get("__path__", ())), None) or names.get("__file__")
    return Path(location).resolve().parent if location else None


def _pickle_by_value(cls: type, module_names: set[str]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            # A copy of the generator behind `from random import choice` would not be seeded by the deal.
            if name := shared_generator_name(value):
                return shared_generator, (name,)
            # Python pickles a cached function by its name, which no worker could look up.
            if isinstance(value, _CACHED_FUNCTION) and value.__module__ in module_names:
                return _cached, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    names = module_names - cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        Pickler(stream := io.BytesIO()).dump(cls)
        return stream.getvalue()
    except Exception as error:
        raise InputError(
            f"cannot send {cls.__name__} to the workers: {error}. "
            f"Create that object inside the class, or move the class to a file"
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _version(*content: object) -> str:
    text = json.dumps([versions.ENGINE_VERSION, *content], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:VERSION_DIGITS]


def _is_plugin_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Configurable) and not is_builtin(value)


@contextlib.contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        # Standard output is for results, which a stray print would corrupt.
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except BaseException as error:
        pass_on_ctrl_c(error)
        raise InputError(f"cannot load {name.rstrip(':')}: {describe_failure(error)}") from error


def pass_on_ctrl_c(error: BaseException) -> None:
    """Raises a real interrupt again. All else is a plug-in's failure: `sys.exit` or its own `raise` too."""
    if isinstance(error, KeyboardInterrupt) and (trace := error.__traceback__):
        while trace.tb_next:
            trace = trace.tb_next
        frame = trace.tb_frame
        raised = dis.opname[frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
        if not (raised and sources.is_plugin_frame(frame)):
            raise error


def describe_failure(error: BaseException) -> str:
    """An exception on one line, with the last place in the plug-in's own code that it passed."""
    cause = " ".join(re.sub(rf"{sources.PREFIX}\w+\.?", "", str(error)).split())[:_LONGEST_CAUSE]
    text = f"{type(error).__name__}: {cause}" if cause else type(error).__name__
    place = plugin_place(traceback.walk_tb(error.__traceback__))
    return f"{text} ({place})" if place else text


def plugin_place(frames: Iterable[tuple[FrameType, int]]) -> str | None:
    """The last place in a plug-in's own code, among frames and their line numbers."""
    places = [
        f"{Path(frame.f_code.co_filename).name}, line {line}, in {frame.f_code.co_name}"
        for frame, line in frames
        if sources.is_plugin_frame(frame)
    ]
    return places[-1] if places else None
