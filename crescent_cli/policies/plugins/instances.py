"""What a plug-in starts each deal with: a fresh instance."""

import copy
import inspect
from collections.abc import Mapping
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from crescent_cli.policies.base import Configurable
from crescent_cli.policies.parameters import Value


class InstanceFactory:
    """Makes instances that share no state with earlier ones. Parameters are set before `__init__` runs."""

    def __init__(self, cls: Any, values: Mapping[str, Value]) -> None:
        members = {key: value for owner in reversed(cls.__mro__) for key, value in vars(owner).items()}
        self._cls = cls
        self._values = values
        self._state = _state_among(members)
        self._slots = {key for key, value in members.items() if isinstance(value, MemberDescriptorType)}
        self._arguments = {key: values[key] for key in init_arguments(cls) if key in values}

    def new(self, **attributes: object) -> Any:
        instance = self._cls.__new__(self._cls)
        state = {**copy.deepcopy(self._state), **self._values, **attributes}
        for slot in self._slots & state.keys():
            object.__setattr__(instance, slot, state.pop(slot))
        vars(instance).update(state)
        if self._cls.__init__ is not Configurable.__init__:
            instance.__init__(**self._arguments)
        return instance


def init_arguments(cls: Any) -> list[str]:
    arguments = list(inspect.signature(cls.__init__).parameters.values())[1:]
    return [each.name for each in arguments if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def _state_among(members: Mapping[str, Any]) -> dict[str, Any]:
    """The values in a class's body that could carry something from one deal to the next."""
    scopes = [member.__globals__ for member in members.values() if isinstance(member, FunctionType)]
    # The code may tell a module's own objects apart by identity, so they stay as they are.
    constants = {id(value) for scope in scopes for value in scope.values()}
    return {
        key: value
        for key, value in members.items()
        if not key.startswith("__")
        and (isinstance(value, list | dict | set) or (id(value) not in constants and _can_change(value)))
    }


def _can_change(value: Any) -> bool:
    if type(value) is object or isinstance(value, ModuleType) or hasattr(type(value), "__get__"):
        return False
    try:
        twin = copy.deepcopy(value)
    except Exception:
        return False  # a lock, an open file or the like, which can only be shared
    try:
        return twin not in {value}  # what hashes and compares by value never changes
    except TypeError:
        return True
