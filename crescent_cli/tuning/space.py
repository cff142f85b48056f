"""What is searched: the ranges and the choices in a policy's and a strategy's text."""

import itertools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import parameters_of
from crescent_cli.policies.choices import Choice, Item, choice_of
from crescent_cli.policies.option_text import given_settings, read_values, split_option
from crescent_cli.policies.pairing import is_solver
from crescent_cli.policies.parameters import Parameter, Spelling, Value, spell
from crescent_cli.policies.players import Player, pair
from crescent_cli.policies.plugins.loading import forget_loaded
from crescent_cli.policies.registry import POLICY, STRATEGY, Role, checked_class
from crescent_cli.policies.strategies import Own
from crescent_cli.text import quoted

Tunable = Item | tuple[Item, str]
"""An option's text; or a class or an instance, alone or with the text of its ranges."""
Candidate = tuple[Value, ...]
"""A value for each dimension."""

_DIGITS = 3
"""Of a range's width, that a real number keeps. More would be noise in the option to paste."""
_WIDEST = 2**53


class Span(NamedTuple):
    """A range of real numbers."""

    low: float
    high: float


class Dimension(NamedTuple):
    role: Role
    key: str
    values: Sequence[Value] | Span
    """Whole numbers are a `range`."""

    @property
    def text(self) -> str:
        if isinstance(self.values, Span | range):
            return f"{self.values[0]}..{self.values[-1]}"
        return "/".join(map(spell, self.values))

    def at(self, share: float) -> Value:
        """The value that lies so far along it, from 0 to 1."""
        if not isinstance(self.values, Span):
            return self.values[min(int(share * len(self.values)), len(self.values) - 1)]
        low, high = self.values
        value = round(low + share * (high - low), _DIGITS - 1 - math.floor(math.log10(high - low)))
        return min(max(value, low), high) + 0.0  # which is never -0.0

    def has(self, value: Any) -> bool:
        if isinstance(self.values, Span):
            return self.values.low <= value <= self.values.high
        return value in self.values


@dataclass(frozen=True)
class Space:
    rules: Rules
    choices: dict[Role, Choice]
    """With the defaults of the parameters that are searched, and the others as they were given."""
    shown: dict[Role, list[str]]
    """The parameters that an option must name."""
    dimensions: list[Dimension]

    @property
    def defaults(self) -> Candidate:
        return tuple(self.choices[role].values[key] for role, key, _ in self.dimensions)

    def has(self, candidate: Candidate) -> bool:
        return all(map(Dimension.has, self.dimensions, candidate))

    def at(self, point: Sequence[float]) -> Candidate:
        """The candidate at a point of the unit cube."""
        return tuple(map(Dimension.at, self.dimensions, point))

    def every(self, most: int) -> list[Candidate] | None:
        """All the candidates, unless there are more than so many."""
        sides = [each.values for each in self.dimensions]
        if any(isinstance(side, Span) for side in sides) or math.prod(map(len, sides)) > most:
            return None
        return list(itertools.product(*sides))

    def choice(self, role: Role, candidate: Candidate) -> Choice:
        own = {
            each.key: value
            for each, value in zip(self.dimensions, candidate, strict=True)
            if each.role == role
        }
        return replace(self.choices[role], values=self.choices[role].values | own)

    def player(self, candidate: Candidate) -> Player:
        return pair(self.choice(POLICY, candidate), self.choice(STRATEGY, candidate), self.rules)

    def option(self, role: Role, candidate: Candidate) -> str:
        """The text of the role's option."""
        choice = self.choice(role, candidate)
        return str(Spelling(choice.origin.name, {key: spell(choice.values[key]) for key in self.shown[role]}))


def read_space(policy: Tunable | None, strategy: Tunable | None, rules: Rules) -> Space:
    forget_loaded()
    choices: dict[Role, Choice] = {}
    shown = {}
    dimensions: list[Dimension] = []
    for role, given in (POLICY, policy), (STRATEGY, strategy):
        if role is STRATEGY and given is None and is_solver(choices[POLICY]):
            given = Own.name
        choices[role], shown[role], own = _read(role.default(rules) if given is None else given, role)
        dimensions += own
    if not dimensions:
        raise InputError(
            "there is nothing to tune. Give a parameter a range or a choice, as in "
            "--policy weighted:anchor=0..100 or --policy tips:anchor=on/off"
        )
    space = Space(rules, choices, shown, dimensions)
    _refuse_senseless_ends(space)
    return space


def _read(given: Tunable, role: Role) -> tuple[Choice, list[str], list[Dimension]]:
    item, settings = given if isinstance(given, tuple) and len(given) == 2 else (given, "")
    if not isinstance(settings, str):
        raise InputError(f"a class's ranges are text, such as 'turns=2..64', not {quoted(settings)}")
    if isinstance(item, str):
        origin, own_settings = split_option(item, role)
        settings = f"{own_settings},{settings}"
        parameters = parameters_of(checked_class(origin, role))
        values = {key: declared.default for key, declared in parameters.items()}
    else:
        choice = choice_of(item, role)
        origin, values = choice.origin, choice.values
        parameters = parameters_of(choice.load())
    texts = given_settings(settings, parameters, origin.name)
    shown = [key for key in parameters if key in texts or values[key] != parameters[key].default]
    dimensions = []
    for key, text in texts.items():
        found = _values(parameters[key], f"{key} of {origin.name}", text)
        if isinstance(found, Span) or len(found) > 1:
            dimensions.append(Dimension(role, key, found))
        else:
            values[key] = found[0]
    return Choice(origin, values), shown, dimensions


def _values(declared: Parameter, label: str, text: str) -> Sequence[Value] | Span:
    if declared.kind is str:
        return [declared.read(label, text)] if os.path.exists(text) else read_values(declared, label, text)
    if ".." not in text:
        return sorted(read_values(declared, label, text))
    if declared.kind is bool:
        raise InputError(f"{label} is a switch, so it has no range: write on/off")
    if "..." in text:
        raise InputError(f"{label} has three dots in {quoted(text)}: write a range like 0..0.5")
    ends: list[Any] = [declared.read(label, end.strip()) for end in text.split("..", 1)]
    low, high = ends
    if low > high:
        raise InputError(f"the range of {label} runs backwards: write {spell(high)}..{spell(low)}")
    if high - low > _WIDEST:
        raise InputError(f"the range of {label} is too wide to search")
    if declared.kind is int:
        return range(low, high + 1)
    return Span(low, high) if low < high else [low]


def _refuse_senseless_ends(space: Space) -> None:
    for share in (0, 1):
        space.player(space.at([share] * len(space.dimensions)))
    space.player(space.defaults)
