"""A policy or a strategy with every parameter settled."""

from dataclasses import dataclass
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.policies.base import Configurable, is_builtin, parameters_of
from crescent_cli.policies.parameters import Spelling, Value, spell
from crescent_cli.policies.plugins.instances import init_arguments
from crescent_cli.policies.plugins.live import class_plugin
from crescent_cli.policies.registry import Origin, Role, checked_class
from crescent_cli.text import quoted

Item = str | type[Configurable] | Configurable
"""How a user names a policy or a strategy: option text, a class, or an instance with its parameters."""


@dataclass(frozen=True)
class Choice:
    """One policy or strategy, exactly. It can be pickled to a machine that lacks a plug-in's files."""

    origin: Origin
    values: dict[str, Value]

    @property
    def name(self) -> str:
        """The name with every parameter spelled out, as the option would take it."""
        return str(Spelling(self.origin.name, {key: spell(value) for key, value in self.values.items()}))

    @property
    def version(self) -> str:
        return self.origin.version

    @property
    def is_plugin(self) -> bool:
        return not isinstance(self.origin, type)

    def __hash__(self) -> int:
        return hash((self.origin.name, *self.values.values()))

    def load(self) -> Any:
        """The class."""
        return self.origin if isinstance(self.origin, type) else self.origin.load()


def choice_of(item: object, role: Role) -> Choice:
    """What a class stands for, at its defaults; or an instance, with its own parameters."""
    cls = item if isinstance(item, type) else type(item)
    if not issubclass(cls, Configurable):
        raise InputError(
            f"{quoted(item)} is not a {role.noun}: give a name, or subclass {role.base.__name__}"
        )
    origin = cls if is_builtin(cls) and hasattr(cls, "name") else class_plugin(cls)
    parameters = parameters_of(checked_class(origin, role))
    if item is cls:
        return Choice(origin, {key: declared.default for key, declared in parameters.items()})
    return Choice(origin, _values_of(item, cls))


def _values_of(instance: object, cls: type) -> dict[str, Value]:
    parameters = parameters_of(cls)
    if lost := [key for key in init_arguments(cls) if key not in parameters]:
        raise InputError(
            f"each deal gets a new {cls.__name__}, which would lose this one's {lost[0]}. "
            f"Declare it as a parameter in the class body, such as `{lost[0]}: int = 1`"
        )
    return {
        key: declared.check(f"{key} of {cls.__name__}", getattr(instance, key))
        for key, declared in parameters.items()
    }
