"""A snapshot of a plug-in's source: its module, and the modules of the same author that it imports.

Taking one runs none of the plug-in's code. Everything later works from the snapshot and never from the
disk, so an edit during a run changes nothing, and workers need no copy of the files.

Its modules run under a private package. Two plug-ins may each have a `helpers.py`, and a long-lived worker
may meet two versions of one plug-in. Neither may see the other's modules, nor one imported in the usual way.
"""

import ast
import builtins
import functools
import importlib.util
import io
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.text import decode

MAX_SOURCE_BYTES = 16 * 2**20
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")


@dataclass(frozen=True)
class Source:
    """One module's text. A folder without an `__init__.py` is a package with no text."""

    path: str
    text: str
    is_package: bool = False


@dataclass(frozen=True)
class Snapshot:
    """Modules by their dotted names. `main` is the one that was asked for."""

    main: str
    modules: dict[str, Source]


def snapshot_file(path: Path) -> Snapshot:
    """A Python file, with what it imports from its own folder and the author's other folders."""
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise InputError(
            f"the plug-in {path} {problem}. Its path is taken from the current folder, {Path.cwd()}"
        )
    path = path.resolve()
    name = path.stem.replace(".", "_")
    # A file named like a library must still be able to import that library.
    main = f"{name}_" if is_reserved(name) else name
    return _collect(main, {main: _read(path)}, [path.parent, *own_folders()])


def snapshot_module(name: str, *, installed: bool = False) -> Snapshot:
    """A module that is installed or, unless `installed`, under the current folder."""
    top = name.partition(".")[0]
    source = (None if installed else _find_top(top, [Path.cwd()])) or _find_installed(top)
    modules = {top: source} if source else {}
    _add(name, modules, [])
    if not source or name not in modules:
        raise InputError(
            f"cannot find the source of the module {name}. "
            "Install its package, or name the file: path/to/file.py:Class"
        )
    root = Path(source.path).parents[1 if source.is_package else 0]
    return _collect(name, modules, [] if is_library_path(root) else [root, *own_folders()])


def own_folders() -> list[Path]:
    """The current folder and those on PYTHONPATH, but none that packages were installed into."""
    folders = [Path(entry).resolve() for entry in ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]]
    return [each for each in folders if not is_library_path(each) and not any(each.glob("*.dist-info"))]


def is_library_path(path: Path) -> bool:
    """Whether a path lies among the installed packages."""
    return any(part in _LIBRARY_FOLDERS for part in path.parts)


def is_own_file(path: str) -> bool:
    """Whether a file is a user's, rather than a part of Python, of an installed package or of this one."""
    return not path.startswith(_code_folders()) and not is_library_path(Path(path))


@functools.cache
def _code_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), Path(sys.base_exec_prefix, "DLLs"), Path(__file__).parents[2]]
    folders += [entry for entry in sys.path if os.path.isabs(entry) and any(Path(entry).glob("*.dist-info"))]
    return tuple(f"{folder}{os.sep}" for folder in folders)


def _collect(main: str, modules: dict[str, Source], roots: Sequence[Path]) -> Snapshot:
    scanned: set[str] = set()
    while waiting := sorted(modules.keys() - scanned):
        for name in waiting:
            scanned.add(name)
            for imported in _imports(name, modules[name]):
                _add(imported, modules, roots)
    return Snapshot(main, modules)


def _imports(name: str, source: Source) -> Iterator[str]:
    """Every dotted name that an import statement of the module may refer to, in functions too."""
    for node in ast.walk(_parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inside = [*name.split("."), "__init__"] if source.is_package else name.split(".")
            package = [*inside[: -node.level], *filter(None, [node.module])]
            yield from (".".join([*package, alias.name]) for alias in node.names)


def _parse(source: Source) -> ast.Module:
    try:
        return ast.parse(source.text, source.path)
    except SyntaxError as error:
        place = f"{source.path}, line {error.lineno}" if error.lineno else source.path
        raise InputError(f"syntax error in the plug-in {place}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"the plug-in {source.path} is not Python source") from None


def _add(name: str, modules: dict[str, Source], roots: Sequence[Path]) -> None:
    """Adds a dotted name's packages and module, as far as they are the author's own files."""
    parent: Source | None = None
    parts = name.split(".")
    for depth, part in enumerate(parts, start=1):
        dotted = ".".join(parts[:depth])
        source = modules.get(dotted)
        if source is None and part.isidentifier():
            source = _find_in(Path(parent.path).parent, part) if parent else _find_top(part, roots)
        if source is None:
            return
        parent = modules[dotted] = source
        if not source.is_package:
            return


def _find_top(name: str, roots: Sequence[Path]) -> Source | None:
    if is_reserved(name):
        return None
    for root in roots:
        source = _find_in(root, name)
        # As in Python, a plain folder does not hide a real module of the same name.
        if source and (Path(source.path).exists() or not ((spec := _spec(name)) and spec.origin)):
            return source
    return None


def _find_in(folder: Path, name: str) -> Source | None:
    package = folder / name / "__init__.py"
    module = folder / f"{name}.py"
    if package.is_file():
        return _read(package, is_package=True)
    if module.is_file():
        return _read(module)
    return Source(str(package), "", is_package=True) if package.parent.is_dir() else None


def _find_installed(name: str) -> Source | None:
    spec = None if is_reserved(name) else _spec(name)
    if spec and spec.origin and spec.origin.endswith(".py"):
        return _read(Path(spec.origin), is_package=spec.submodule_search_locations is not None)
    for folder in (spec and spec.submodule_search_locations) or ():
        return Source(str(Path(folder, "__init__.py")), "", is_package=True)
    return None


def _spec(name: str) -> ModuleSpec | None:
    try:
        return importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None


def is_reserved(name: str) -> bool:
    return name in sys.stdlib_module_names or name in ("crescent_cli", "__main__")


def _read(path: Path, is_package: bool = False) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the plug-in {path}: {error.strerror}") from None
    if len(data) > MAX_SOURCE_BYTES:
        raise InputError(f"the plug-in {path} is larger than {MAX_SOURCE_BYTES // 2**20} MB")
    # With plain line ends, a file has one version however it was saved.
    return Source(str(path), io.StringIO(decode(data), newline=None).read(), is_package)


PREFIX = "_crescent_plugin_"


def is_plugin_frame(frame: FrameType) -> bool:
    """Whether it runs a plug-in's own code, rather than ours, Python's or a library's."""
    top = (frame.f_globals.get("__name__") or "").partition(".")[0]
    filename = frame.f_code.co_filename
    if top.startswith(PREFIX) or top == "__main__":
        return True
    return not (is_reserved(top) or is_library_path(Path(filename)))


class SnapshotFinder:
    """Imports a snapshot's modules under the package `root`, while it is on `sys.meta_path`."""

    def __init__(self, root: str, modules: Mapping[str, Source]) -> None:
        self._root = root
        self._modules = {f"{root}.{name}": source for name, source in modules.items()}
        self._builtins = {**vars(builtins), "__import__": self._import}

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if fullname == self._root:
            return ModuleSpec(fullname, None, is_package=True)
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
        exec(_compiled(self._text, self.path), vars(module))


@functools.lru_cache(maxsize=256)
def _compiled(text: str, path: str) -> CodeType:
    """A plug-in that keeps state in its modules runs them again for every deal."""
    return compile(text, path, "exec", dont_inherit=True)
