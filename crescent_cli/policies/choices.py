"""A policy or a strategy with every parameter settled: reading them from options, and which pair up."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies import registry
from crescent_cli.policies.base import Configurable, find_parameter, is_builtin, parameters_of
from crescent_cli.policies.builtin import EARLIER_SOLVERS, Beam, Expert, Greedy, Solver
from crescent_cli.policies.parameters import Parameter, Spelling, Value, spell, split_settings
from crescent_cli.policies.plugins.instances import init_arguments
from crescent_cli.policies.plugins.live import class_plugin
from crescent_cli.policies.registry import Origin, Role
from crescent_cli.policies.strategies import Lookahead, Opening, Own, ScoreGain
from crescent_cli.text import quoted

MAX_SWEEP = 1000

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


def read_choices(item: Item, role: Role) -> list[Choice]:
    """What one option stands for: several choices if it has a sweep."""
    if isinstance(item, str):
        return expand(*registry.resolve(item, role), role)
    cls = item if isinstance(item, type) else type(item)
    if not issubclass(cls, Configurable):
        raise InputError(
            f"{quoted(item)} is not a {role.noun}: give a name, or subclass {role.base.__name__}"
        )
    origin = cls if is_builtin(cls) and hasattr(cls, "name") else class_plugin(cls)
    (choice,) = expand(origin, "", role)
    return [choice if item is cls else Choice(origin, _values_of(item, cls))]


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


def expand(origin: Origin, settings: str, role: Role) -> list[Choice]:
    """Every combination of the values in `key=1/2/3,other=on/off`. Other parameters keep their defaults."""
    parameters = parameters_of(registry.load(origin, role))
    given = _read_settings(settings, parameters, origin.name)
    sweeps = [given.get(key, [declared.default]) for key, declared in parameters.items()]
    if (count := math.prod(map(len, sweeps))) > MAX_SWEEP:
        raise InputError(f"the sweep of {origin.name} has {count:,} combinations; the limit is {MAX_SWEEP:,}")
    return [Choice(origin, dict(zip(parameters, row, strict=True))) for row in itertools.product(*sweeps)]


def _read_settings(text: str, parameters: Mapping[str, Parameter], title: str) -> dict[str, list[Value]]:
    given: dict[str, list[Value]] = {}
    for key, values in split_settings(text):
        if values is None and parameters:
            raise InputError(
                f"{quoted(key)} in the parameters of {title} is not key=value. "
                f"Write key=1 or, for a sweep, key=1/2/3; the keys are {', '.join(parameters)}"
            )
        key = next((name for name in (key, key.replace("-", "_").lower()) if name in parameters), key)
        declared = find_parameter(parameters, title, key)
        if key in given:
            raise InputError(f"{key} of {title} is given twice. For a sweep, write {key}=a/b")
        # Text may hold a path, so only numbers and switches sweep.
        words = [values or ""] if declared.kind is str else (values or "").split("/")
        given[key] = list(dict.fromkeys(declared.read(f"{key} of {title}", word.strip()) for word in words))
    return given


_ON_WHAT_IS_SEEN = "when-stuck, or a plug-in that scores board.sample(rng)"
# Why each needs the unseen cards, and the nearest thing that does not.
_PEEKERS: dict[type, tuple[str, str]] = {
    Greedy: ("digs by the card under each top card", "foundation-only, tips or sampler"),
    Expert: ("scores a step by every card in the piles", "sampler"),
    Beam: ("plans the whole game from every card in the piles", "sampler with a higher effort"),
    Solver: ("searches with every card known", "sampler, or solve the same deals face up for the ceiling"),
    Lookahead: ("plays the game out on the true cards", _ON_WHAT_IS_SEEN),
    Own: ("is the solver's timing", "when-stuck"),
    ScoreGain: ("scores every card in the piles", _ON_WHAT_IS_SEEN),
}


def is_solver(policy: Choice) -> bool:
    return policy.origin in (Solver, *EARLIER_SOLVERS)


def peeks(choice: Choice) -> bool:
    """Whether it cannot play face down. A plug-in always can: it is given only the view."""
    return isinstance(choice.origin, type) and choice.origin in _PEEKERS


def refuse_if_senseless(policy: Choice, strategy: Choice, rules: Rules) -> None:
    for choice in filter(peeks, (policy, strategy)) if rules.face_down else ():
        reason, alternative = _PEEKERS[choice.load()]
        raise InputError(f"{choice.origin.name} cannot play face down: it {reason}. Use {alternative}")
    if strategy.origin is Own and not is_solver(policy):
        raise InputError(
            f"{policy.origin.name} cannot play under the strategy own: only the solver times its own "
            "reshuffles. Leave own out; the solver gets it anyway"
        )
    if strategy.origin is Opening and int(strategy.values["count"]) > rules.reshuffles:
        raise InputError(
            f"{strategy.name} makes more reshuffles than the {rules.reshuffles} that the rules allow. "
            "Lower count, or raise --reshuffles"
        )
