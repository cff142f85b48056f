"""The two roles, policy and strategy, and the classes that are on offer for each."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import Configurable, Policy, ReshuffleStrategy
from crescent_cli.policies.builtin import BUILTIN_POLICIES
from crescent_cli.policies.plugins.loading import Plugin
from crescent_cli.policies.strategies import BUILTIN_STRATEGIES

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Origin = type[Configurable] | Plugin
"""Where a class comes from: a built-in one stands for itself."""


@dataclass(frozen=True)
class Role:
    """What differs between naming a policy and naming a reshuffle strategy."""

    noun: str
    base: type[Configurable]
    method: str
    option: str
    default_face_up: str
    default_face_down: str
    entry_point_group: str

    def default(self, rules: Rules) -> str:
        return self.default_face_down if rules.face_down else self.default_face_up

    @property
    def other(self) -> "Role":
        return STRATEGY if self is POLICY else POLICY

    def builtins(self) -> dict[str, type[Configurable]]:
        """The built-in classes by name."""
        classes = BUILTIN_POLICIES if self.base is Policy else BUILTIN_STRATEGIES
        return {cls.name: cls for cls in classes}

    def builtin_named(self, text: str) -> type[Configurable] | None:
        """The built-in class that an option's text names, if it names one."""
        return self.builtins().get(text.partition(":")[0].strip().lower().replace("_", "-"))

    def entry_points(self) -> dict[str, "EntryPoint"]:
        """What installed packages offer, by name. They cannot replace a built-in."""
        from importlib.metadata import entry_points

        points = sorted(entry_points(group=self.entry_point_group), key=lambda point: point.name)
        return {point.name: point for point in points if point.name not in self.builtins()}


POLICY = Role(
    noun="policy",
    base=Policy,
    method="choose",
    option="--policy",
    default_face_up="master",
    default_face_down="sampler",
    entry_point_group="crescent_cli.policies",
)
STRATEGY = Role(
    noun="reshuffle strategy",
    base=ReshuffleStrategy,
    method="should_reshuffle",
    option="--reshuffle-strategy",
    default_face_up="when-stuck",
    default_face_down="when-stuck",
    entry_point_group="crescent_cli.strategies",
)


def checked_class(origin: Origin, role: Role) -> Any:
    """The class behind an origin, checked to be able to play its role."""
    cls = origin if isinstance(origin, type) else origin.load()
    other = role.other
    if cls in role.builtins().values():
        return cls
    if isinstance(cls, type) and issubclass(cls, role.base):
        if getattr(cls, role.method) is getattr(role.base, role.method):
            raise InputError(f"{origin.name} has no method {role.method}: a {role.noun} must define it")
        return cls
    if cls in other.builtins().values() or (isinstance(cls, type) and issubclass(cls, other.base)):
        raise InputError(f"{origin.name} is a {other.noun}, not a {role.noun}: give it to {other.option}")
    raise InputError(f"{origin.name} is not a {role.noun}: subclass crescent_cli.{role.base.__name__}")
