"""What every policy and reshuffle strategy is built on, the built-in ones and users' own alike."""

import inspect
import sys
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, replace
from random import Random
from typing import Any, ClassVar

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.policies.parameters import KINDS, Parameter, Value, parameter
from crescent_cli.policies.toolkit import Step
from crescent_cli.text import quoted

Decision = Move | str | Iterable[Move | str] | Step | None

MAX_MOVE_LIMIT = 1_000_000
_NOT_PARAMETERS = ("name", "version")


class Configurable:
    """A class whose annotated attributes of type bool, int, float or str are its parameters."""

    name: ClassVar[str]
    version: ClassVar[str]

    def __init__(self, **values: Value) -> None:
        for key, value in values.items():
            title = getattr(self, "name", type(self).__name__)
            declared = find_parameter(parameters_of(type(self)), title, key)
            setattr(self, key, declared.check(f"{key} of {title}", value))


class Policy(Configurable):
    """Moves the cards. Subclass it and define `choose`. Each deal gets a new instance."""

    move_limit: int = parameter(2000, "A game ends after this many moves.", low=1, high=MAX_MOVE_LIMIT)

    def choose(self, board: Board, rng: Random) -> Decision:
        """A move, a list of moves, a step, or None when stuck. Never the reshuffle: a strategy times that.

        `board` is a copy, free to try moves on. `rng` is seeded from the deal.
        """
        raise NotImplementedError


class CompiledPolicy(Configurable):
    """A built-in policy's name and parameters. numba is imported only once it plays."""

    move_limit = 2**31 - 1  # none: a policy whose games may never end makes it a parameter
    uses_score = False
    needs_view = False  # it plays as if face down, whatever the rules

    def compiled(self) -> Any:
        """This policy as the engine plays it: see `engine.policies`."""
        raise NotImplementedError


class ReshuffleStrategy(Configurable):
    """Says when to reshuffle. Subclass it and define `should_reshuffle`. Each deal gets a new instance."""

    rng: Random
    """A generator seeded from the deal, apart from the policy's."""

    def should_reshuffle(self, board: Board, stuck: bool) -> bool:
        """Asked, while a reshuffle is left, before each decision and again when the policy offers none.

        `board` is a copy, free to try moves on.
        """
        raise NotImplementedError


def is_builtin(cls: type) -> bool:
    """Whether a class ships with this package, unlike a plug-in."""
    return cls.__module__.startswith("crescent_cli.")


def parameters_of(cls: type) -> dict[str, Parameter]:
    """A class's parameters, inherited ones too, in the order in which its name spells them."""
    found: dict[str, Parameter] = {}
    for owner in reversed(cls.__mro__):
        annotations = _annotations(owner)
        for key, value in _body(owner).items():
            if key.startswith("_") or key in _NOT_PARAMETERS:
                continue
            if declared := _declared(value, annotations.get(key), found.get(key)):
                default = declared.check(f"the default of {key} in {owner.__name__}", declared.default)
                found[key] = replace(declared, default=default)
    if "move_limit" in found:
        found["move_limit"] = found.pop("move_limit")
    return found


def _body(cls: type) -> dict[str, Any]:
    """A class's own attributes as they were written, before any became slots."""
    members = dict(vars(cls))
    fields = members.get("__dataclass_fields__", {})
    written = {key: field.default for key, field in fields.items() if field.default is not MISSING}
    written |= members.get("__declared__", {})
    slots = [key for key, value in members.items() if inspect.ismemberdescriptor(value)]
    body = {key: value for key, value in members.items() if key not in slots}
    return {key: value for key, value in written.items() if key in slots} | body


def _annotations(cls: type) -> Mapping[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(cls)


def _declared(value: Any, annotation: Any, inherited: Parameter | None) -> Parameter | None:
    kind = KINDS.get(annotation if isinstance(annotation, str) else getattr(annotation, "__name__", ""))
    if isinstance(value, Parameter):
        return replace(value, kind=kind or value.kind)
    if inherited:
        return replace(inherited, default=value, kind=kind or inherited.kind)
    return Parameter(value, kind) if kind and value is not None else None


def find_parameter(parameters: Mapping[str, Parameter], title: str, key: str) -> Parameter:
    """The parameter `key` of the policy or strategy called `title`, or an error that lists the real ones."""
    if key not in parameters:
        known = f"Its parameters are {', '.join(parameters)}" if parameters else "It takes none"
        raise InputError(f"{title} has no parameter {quoted(key)}. {known}")
    return parameters[key]
