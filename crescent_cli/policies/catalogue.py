"""What there is to choose from: the built-in and installed policies and strategies, described."""

from dataclasses import dataclass

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies import registry
from crescent_cli.policies.base import description_of, parameters_of
from crescent_cli.policies.choices import expand
from crescent_cli.policies.parameters import Parameter
from crescent_cli.policies.refusals import peeks
from crescent_cli.policies.registry import Role


@dataclass(frozen=True)
class Entry:
    """A policy or a strategy. `full_name` spells out its default parameters, as its rows would."""

    name: str
    full_name: str
    version: str
    description: str
    is_default: bool
    is_face_down_default: bool
    plays_face_down: bool
    is_plugin: bool
    parameters: dict[str, Parameter]


def catalogue(role: Role) -> tuple[list[Entry], list[str]]:
    """The entries for a role, and a warning for each installed plug-in that cannot be loaded."""
    entries, warnings = [], []
    for name in [*role.builtins(), *role.entry_points()]:
        try:
            entries.append(_describe(name, role))
        except InputError as error:
            warnings.append(f"the installed {role.noun} {name} is left out: {error}")
    return entries, warnings


def _describe(name: str, role: Role) -> Entry:
    (choice,) = expand(*registry.resolve(name, role), role)
    cls = choice.load()
    return Entry(
        name=name,
        full_name=choice.name,
        version=choice.version,
        description=description_of(cls),
        is_default=name == role.default(Rules()),
        is_face_down_default=name == role.default(Rules(face_down=True)),
        plays_face_down=not peeks(choice),
        is_plugin=choice.is_plugin,
        parameters=parameters_of(cls),
    )
