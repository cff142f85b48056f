"""A class that is given from Python: as its file if that has the same class, or else pickled by value."""

import contextlib
import functools
import io
import json
import sys
from pathlib import Path
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.policies.plugins import sources
from crescent_cli.policies.plugins.fingerprint import Fingerprint, shared_generator, shared_generator_name
from crescent_cli.policies.plugins.loading import (
    PickledPlugin,
    Plugin,
    is_plugin_class,
    live_classes,
    module_plugin,
)

_CACHED_FUNCTION = type(functools.cache(len))


def class_plugin(cls: type) -> Plugin:
    """A class object. If its module's file gives the same class, it is the same as `module:Class`."""
    is_own = functools.cache(functools.partial(_is_own_module, home=cls.__module__))
    fingerprint = Fingerprint(cls, is_own)
    with contextlib.suppress(InputError):
        if "<locals>" not in cls.__qualname__:
            plugin = module_plugin(cls.__module__, cls.__qualname__)
            if Fingerprint(plugin.load(), is_own).digest == fingerprint.digest:
                return plugin
    name = f"{cls.__module__}:{cls.__name__}"
    pickled = _pickle_by_value(cls, fingerprint.own_modules)
    live = PickledPlugin(name, fingerprint.digest, frozenset(fingerprint.names), pickled)
    live_classes[live.source_version] = cls
    return live


def live_plugin(name: str, version: str) -> Plugin | None:
    """The class that rows call `module:Class`, if this Python has just that version of its source."""
    module, _, attribute = name.partition(":")
    cls: Any = live_classes.get(version) or getattr(sys.modules.get(module), attribute, None)
    plugin = class_plugin(cls) if is_plugin_class(cls) else None
    return plugin if plugin and (plugin.name, plugin.version) == (name, version) else None


def _is_own_module(name: str, home: str) -> bool:
    """Whether a module is the work of the author of the module `home`, rather than a library."""
    top = name.partition(".")[0]
    home_top = home.partition(".")[0]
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
