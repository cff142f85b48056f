"""Runs a snapshot's modules under a private package.

Two plug-ins may each have a `helpers.py`, and a long-lived worker may meet two versions of one plug-in.
Neither may see the other's modules, nor a stale one that was imported in the usual way.
"""

import builtins
import importlib
import importlib.util
import sys
import threading
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from crescent_cli.policies.plugins.sources import Snapshot, Source

PREFIX = "_crescent_plugin_"
_lock = threading.Lock()


def import_snapshot(snapshot: Snapshot, key: str) -> ModuleType:
    """The snapshot's main module. It runs once in a process for each `key`."""
    root = PREFIX + key
    with _lock:
        if root not in sys.modules:
            sys.modules[root] = importlib.util.module_from_spec(ModuleSpec(root, None, is_package=True))
            sys.meta_path.insert(0, _Finder(root, snapshot.modules))
    return importlib.import_module(f"{root}.{snapshot.main}")


class _Finder:
    def __init__(self, root: str, modules: Mapping[str, Source]) -> None:
        self._root = root
        self._modules = {f"{root}.{name}": source for name, source in modules.items()}
        self._builtins = {**vars(builtins), "__import__": self._import}

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        source = self._modules.get(fullname)
        if source is None:
            return None
        loader = _Loader(fullname, source, self._builtins)
        # An empty list stands for the file's folder.
        folders: list[str] | None = [] if source.is_package else None
        return importlib.util.spec_from_file_location(
            fullname, source.path, loader=loader, submodule_search_locations=folders
        )

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        """The import statement, as the snapshot's modules see it."""
        top = f"{self._root}.{name.partition('.')[0]}"
        if level or top not in self._modules:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self._root}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[top]


class _Loader(SourceFileLoader):
    def __init__(self, fullname: str, source: Source, builtin_names: dict[str, Any]) -> None:
        super().__init__(fullname, source.path)
        self._text = source.text
        self._builtins = builtin_names

    def get_source(self, fullname: str) -> str:
        return self._text

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        exec(compile(self._text, self.path, "exec", dont_inherit=True), vars(module))
