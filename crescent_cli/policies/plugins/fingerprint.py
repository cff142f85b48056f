"""A digest of a live class, for classes with no file to read, such as a notebook's.

It covers the class's code and every function, class and value of the author's that the code names. It
leaves out file names, line numbers and addresses, so running the same cells again gives the same digest.
"""

import copyreg
import dis
import functools
import hashlib
import importlib
import pickle
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from crescent_cli.policies.plugins.sources import PREFIX, is_own_file

_ATOMS = (type(None), bool, int, float, complex, str, bytes, type(...))
# What Python and its libraries note on a class or a module, with no bearing on play.
_BOOKKEEPING = frozenset(
    f"__{name}__"
    for name in (
        *("module", "dict", "weakref", "doc", "firstlineno", "slotnames", "static_attributes"),
        *("annotations", "annotate_func", "annotations_cache", "abstractmethods", "orig_bases"),
        *("dataclass_fields", "dataclass_params", "warningregistry", "declared"),
        *("name", "package", "loader", "spec", "file", "cached", "path", "builtins"),
    )
) | {"_abc_impl"}
_PICKLE_PROTOCOL = 4


class Fingerprint:
    """Walks a class. `is_own` tells the author's modules, which are followed, from libraries."""

    def __init__(self, root: object, is_own: Callable[[str], bool]) -> None:
        self.own_modules: set[str] = set()
        self.names: set[str] = set()
        """Every name that the code uses."""
        self._is_own = is_own
        self._open: list[int] = []
        self._definitions: dict[int, bytes] = {}
        self.digest = self._digest(root).hex()

    def _digest(self, value: Any) -> bytes:
        if type(value) in _ATOMS:
            return hashlib.sha256(ascii(value).encode()).digest()
        if id(value) in self._open:
            return b"cycle %d" % self._open.index(id(value))
        if id(value) in self._definitions:
            return self._definitions[id(value)]
        self._open.append(id(value))
        parts = [self._digest(part) for part in self._parts(value)]
        self._open.pop()
        if isinstance(value, set | frozenset):
            parts.sort()
        digest = hashlib.sha256(type(value).__name__.encode() + b"".join(parts)).digest()
        if isinstance(value, type | FunctionType | ModuleType):
            self._definitions[id(value)] = digest
        return digest

    def _parts(self, value: Any) -> Any:
        """The values that together determine this one."""
        if type(value) in (list, tuple) or isinstance(value, set | frozenset):
            return value
        if type(value) is dict:
            return list(value.items())
        if isinstance(value, ModuleType):
            return members_of(value) if self._follows_module(value) else [value.__name__]
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, CodeType):
            self.names.update(value.co_names)
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            return [value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, signature]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, functools.cached_property):
            return [value.func]
        if name := shared_generator_name(value):
            return [name]
        if callable(wrapped := getattr(value, "__wrapped__", None)):
            return [wrapped, *self._besides_the_wrapped(value)]
        return _pickled_parts(value)

    def _besides_the_wrapped(self, wrapper: Any) -> list[Any]:
        """Nothing for a static or class method, or for a decorator such as functools.cache or numba.njit."""
        if isinstance(wrapper, MethodType):
            return [wrapper.__func__, wrapper.__self__]
        if isinstance(wrapper, functools.partial) or self._follows_definition(type(wrapper)):
            return [type(wrapper), _attributes(wrapper), *_arguments(wrapper)]
        return []

    def _definition(self, value: type | FunctionType) -> list[Any]:
        if not self._follows_definition(value):
            self.names.add(value.__name__)
            return [value.__module__, value.__qualname__]
        if isinstance(value, type):
            return [value.__name__, value.__bases__, members_of(value)]
        cells = [_contents(cell) for cell in value.__closure__ or ()]
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__, cells, globals_of(value)]
        if attributes := _attributes(value):
            parts.append(attributes)
        return parts

    def _follows_definition(self, value: type | FunctionType) -> bool:
        return self._follows(value.__module__) or not _is_importable(value)

    def _follows_module(self, module: ModuleType) -> bool:
        """One that no import would find is sent to the workers whole, like the author's own."""
        is_importable = module.__name__ in sys.modules or _is_library_module(module)
        return self._follows(module.__name__) or not is_importable

    def _follows(self, module: str | None) -> bool:
        if module and (module.startswith(PREFIX) or self._is_own(module)):
            self.own_modules.add(module)
            return True
        return False


def shared_generator_name(value: object) -> str | None:
    """The module whose one generator this is, which `from random import choice` brings along."""
    for name in ("random", "numpy.random"):
        if name in sys.modules and value is shared_generator(name):
            return name
    return None


def shared_generator(name: str) -> object:
    return (sys.modules.get(name) or importlib.import_module(name)).random.__self__


def _is_library_module(module: ModuleType) -> bool:
    file = vars(module).get("__file__")
    return isinstance(file, str) and not is_own_file(file)


def globals_of(function: FunctionType) -> dict[str, Any]:
    """Those that its code names."""
    scope = function.__globals__
    return {name: scope[name] for name in _global_names(function.__code__) if name in scope}


def _attributes(value: object) -> dict[str, Any]:
    """What has been set on a function or a wrapper, apart from what decorators note there."""
    return {name: each for name, each in getattr(value, "__dict__", {}).items() if not name.startswith("__")}


def _arguments(wrapper: object) -> list[Any]:
    return [wrapper.func, wrapper.args, wrapper.keywords] if isinstance(wrapper, functools.partial) else []


def members_of(owner: type | ModuleType) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in sorted(vars(owner).items()) if name not in _BOOKKEEPING]


def _is_importable(value: type | FunctionType) -> bool:
    return value.__module__ in sys.modules and "<" not in value.__qualname__


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


@functools.lru_cache(maxsize=4096)
def _global_names(code: CodeType) -> list[str]:
    instructions = dis.get_instructions(code)
    names = [each.argval for each in instructions if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _global_names(constant)
    return names


def _pickled_parts(value: Any) -> list[Any]:
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        reduced = reducer(value) if reducer else value.__reduce_ex__(_PICKLE_PROTOCOL)
    except TypeError:
        return _contents_of_unpicklable(value)
    if isinstance(reduced, str):
        return [reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _contents_of_unpicklable(value: Any) -> list[Any]:
    """What is sent to a worker all the same, as for a dictionary's view. A lock or the like has nothing."""
    import cloudpickle

    try:
        return list(cloudpickle.Pickler.dispatch_table[type(value)](value)[1])
    except (KeyError, pickle.PicklingError):
        return []
