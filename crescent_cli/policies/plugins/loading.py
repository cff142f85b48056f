"""Users' own policies and strategies: finding them, giving them a version, and carrying them to workers."""

import ast
import contextlib
import dis
import functools
import hashlib
import json
import pickle
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any
from weakref import WeakValueDictionary

from crescent_cli import version as versions
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.policies.base import Configurable, is_builtin
from crescent_cli.policies.plugins import sources
from crescent_cli.policies.plugins.fingerprint import Fingerprint

VERSION_DIGITS = 12
TOOLKIT_NAMES = frozenset(("steps", "score"))
_LONGEST_CAUSE = 300

# In the process that defined a class, unpickling it would overwrite the user's own class.
_live_classes: WeakValueDictionary[str, type] = WeakValueDictionary()


class PluginError(CrescentError):
    """A plug-in failed on `deal`. `finished` holds the outcomes of the batch's earlier deals."""

    def __init__(self, message: str, deal: int | None = None, finished: Any = ()) -> None:
        super().__init__(message)
        self.deal = deal
        self.finished = finished


@dataclass(frozen=True)
class SourcePlugin:
    """A class in a file or a module, carried as source. `name` is how an option names it."""

    name: str
    snapshot: sources.Snapshot
    attribute: str

    @functools.cached_property
    def version(self) -> str:
        texts = {name: source.text for name, source in self.snapshot.modules.items()}
        return _version(self.snapshot.main, self.attribute, texts)

    @property
    def path(self) -> str:
        return self.snapshot.modules[self.snapshot.main].path

    @property
    def tools(self) -> frozenset[str]:
        """Those of the engine's tools that it imports, or takes from a module. They need compiling."""
        trees = [ast.parse(source.text) for source in self.snapshot.modules.values()]
        nodes = [node for tree in trees for node in ast.walk(tree)]
        imported = {node.name for node in nodes if isinstance(node, ast.alias)}
        return TOOLKIT_NAMES & (imported | {node.attr for node in nodes if isinstance(node, ast.Attribute)})

    def load(self) -> Any:
        """Runs the source, if this process has not yet, and returns what it calls `attribute`."""
        # The path is in the key because a module may look for its data beside its file.
        key = _version(self.version, self.path)
        with _loading(self.name):
            module = sources.import_snapshot(self.snapshot, key)
        try:
            return functools.reduce(getattr, self.attribute.split("."), module)
        except AttributeError:
            found = [name for name, value in vars(module).items() if _is_plugin_class(value)]
            known = f"It has {', '.join(found)}" if found else "It has no Policy or ReshuffleStrategy"
            problem = "there is no such class" if self.attribute else "name a class after a colon"
            raise InputError(f"cannot load {self.name.rstrip(':')}: {problem}. {known}") from None


@dataclass(frozen=True)
class PickledPlugin:
    """A class that exists only in a running Python, carried by value."""

    name: str
    version: str
    tools: frozenset[str]
    pickled: bytes

    def load(self) -> Any:
        with _loading(self.name):
            return _live_classes.get(self.version) or pickle.loads(self.pickled)


Plugin = SourcePlugin | PickledPlugin


def file_plugin(path: str, attribute: str) -> SourcePlugin:
    """`path.py:Class`. However the path is typed, a file under the current folder gets one name."""
    try:
        file = Path(path).expanduser()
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
    version = _version(fingerprint.digest)
    pickled = _pickle_by_value(cls, fingerprint.own_modules)
    _live_classes[version] = cls
    tools = TOOLKIT_NAMES & fingerprint.names
    return PickledPlugin(f"{cls.__module__}:{cls.__name__}", version, tools, pickled)


def live_plugin(name: str, version: str) -> Plugin | None:
    """The class that rows call `module:Class`, if this Python has it in just that version."""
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
    return root in (*sources.own_folders(), _root_of(home_top))


def _root_of(top: str) -> Path | None:
    """The folder that a top-level module was imported from."""
    names = getattr(sys.modules.get(top), "__dict__", {})
    location = next(iter(names.get("__path__", ())), None) or names.get("__file__")
    return Path(location).resolve().parent if location else None


def _pickle_by_value(cls: type, module_names: set[str]) -> bytes:
    import cloudpickle

    names = module_names - cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(cls)
    except Exception as error:
        raise InputError(
            f"cannot send {cls.__name__} to the workers: {error}. "
            f"Create that object inside the class, or move the class to a file"
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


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
        if not (raised and _is_plugin_frame(frame)):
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
        if _is_plugin_frame(frame)
    ]
    return places[-1] if places else None


def _is_plugin_frame(frame: FrameType) -> bool:
    top, filename = (frame.f_globals.get("__name__") or "").partition(".")[0], frame.f_code.co_filename
    if top.startswith(sources.PREFIX) or top == "__main__":
        return True
    return not (sources.is_reserved(top) or sources.is_library_path(Path(filename)))
