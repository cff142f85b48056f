"""What a loaded plug-in could carry from one deal to the next: the values in its modules and classes."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from crescent_cli.policies.plugins.fingerprint import Fingerprint, globals_of, members_of

_GENERATORS = (Random, np.random.Generator, np.random.BitGenerator, np.random.RandomState)
_PLAIN = (type(None), bool, int, float)
_LARGE = 200
"""A container with more items is pickled, which is many times quicker than walking it."""


class State(Fingerprint):
    """A fingerprint that is only compared within one process, and can say what has changed."""

    def __init__(self, roots: list[object], is_own: Callable[[str], bool]) -> None:
        self._variables: dict[str, bytes] = {}
        self._seen: dict[int, tuple[object, bytes]] = {}  # each value is kept, so that its id stays its own
        self._generators: set[int] = set()
        super().__init__(roots, is_own)

    def changed_since(self, earlier: "State") -> list[str]:
        """The variables' names. State in a closure or a default argument has none."""
        return [name for name, digest in self._variables.items() if earlier._variables.get(name) != digest]

    def has_drawn_since(self, earlier: "State") -> bool:
        """Whether a random generator of the plug-in's own has been used."""
        generators = self._generators & earlier._generators
        return any(self._seen[each][1] != earlier._seen[each][1] for each in generators)

    def _digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return b"%a," % (value,)
        if type(value) is CodeType:  # which never changes
            return b"code %d," % id(value)
        if id(value) not in self._seen:
            digest = _in_bulk(value) or super()._digest(value)
            if id(value) in self._open:
                return digest  # a cycle, which is not yet the value's own digest
            self._seen[id(value)] = value, digest
            if isinstance(value, _GENERATORS):
                self._generators.add(id(value))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        for name, member in self._variables_in(value):
            if not isinstance(member, type | FunctionType | ModuleType):
                self._variables[name] = self._digest(member)
        try:
            return super()._parts(value)
        except Exception:
            return []  # whatever refuses to be pickled has no value to speak of

    def _variables_in(self, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, ModuleType) and self._follows_module(value):
            yield from members_of(value)
        elif isinstance(value, type) and self._follows_definition(value):
            yield from ((f"{value.__name__}.{name}", member) for name, member in members_of(value))
        elif isinstance(value, FunctionType) and self._follows_definition(value):
            yield from globals_of(value).items()


def _in_bulk(value: Any) -> bytes | None:
    if type(value) in (list, tuple, dict, set, frozenset, bytes, str) and len(value) > _LARGE:
        with suppress(Exception):
            return hashlib.sha256(pickle.dumps(value, pickle.HIGHEST_PROTOCOL)).digest()
    return None
