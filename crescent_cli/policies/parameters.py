"""Typed, checked parameters: how a class declares them, and how their values are read and written."""

import contextlib
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

from crescent_cli.errors import InputError
from crescent_cli.text import SWITCH_WORDS, quoted

Value = bool | int | float | str
T = TypeVar("T", bool, int, float, str)

KINDS: dict[str, type] = {kind.__name__: kind for kind in (bool, int, float, str)}
# These would not read back from a spelled-out name.
_UNSPELLABLE = re.compile(r"[,\x00-\x1f]|^\s|\s$")
_WITH_SETTINGS = re.compile(r"(.*?):(\w+=.*)", re.DOTALL)


@dataclass(frozen=True)
class Parameter:
    """One setting of a policy or a strategy. As a class attribute it reads as its default."""

    default: Value
    kind: type
    description: str = ""
    low: float | None = None
    high: float | None = None

    def __set_name__(self, owner: Any, name: str) -> None:
        # `dataclass(slots=True)` puts a slot in this attribute's place, and keeps only its default.
        owner.__declared__ = {**vars(owner).get("__declared__", {}), name: self}

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        return self.default

    @property
    def accepts(self) -> str:
        """The values that it takes, in words."""
        if self.kind is bool:
            return "true or false"
        if self.kind is str:
            return "text without commas"
        noun = "a whole number" if self.kind is int else "a number"
        if self.low is not None and self.high is not None:
            return f"{noun} from {self.low} to {self.high}"
        if self.low is not None:
            return f"{noun} of at least {self.low}"
        return noun if self.high is None else f"{noun} of at most {self.high}"

    def check(self, label: str, value: Any) -> Value:
        """A Python value as this parameter's type. `label` names the parameter in the error."""
        if (
            type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
        ):  # as a data frame gives them back
            value = value.item()
        if not self._allows(value):
            raise self._refusal(label, value)
        return self.kind(value)

    def read(self, label: str, text: str) -> Value:
        """A value as it is typed in an option."""
        value: Value | None = None
        with contextlib.suppress(ValueError):
            value = SWITCH_WORDS.get(text.lower()) if self.kind is bool else self.kind(text)
        if value is None or not self._allows(value):
            raise self._refusal(label, text)
        return value

    def _allows(self, value: Any) -> bool:
        if self.kind is str:
            return isinstance(value, str) and not _UNSPELLABLE.search(value)
        if self.kind is bool or isinstance(value, bool):
            return type(value) is self.kind
        if not isinstance(value, numbers.Integral if self.kind is int else numbers.Real):
            return False
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return low <= self.kind(value) <= high and abs(value) != math.inf

    def _refusal(self, label: str, value: Any) -> InputError:
        return InputError(f"{label} must be {self.accepts}, not {quoted(value)}")


def parameter(default: T, description: str = "", *, low: float | None = None, high: float | None = None) -> T:
    """Declares a described and bounded parameter: `depth: int = parameter(2, "Plies.", low=1, high=9)`."""
    return cast(T, Parameter(default, type(default), description, low, high))


def spell(value: Value) -> str:
    """A value as an option would take it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def in_order(value: str) -> tuple[float, str]:
    """A key that sorts a parameter's values, numbers by their size. `1` and `1.0` get the same."""
    try:
        return (number, "") if math.isfinite(number := float(value)) else (math.inf, value)
    except ValueError:
        return math.inf, value


def split_settings(text: str) -> list[tuple[str, str | None]]:
    """The keys and values of `key=value,...`. A key without an equals sign has None."""
    settings = (setting.partition("=") for setting in text.split(",") if setting.strip())
    return [(key.strip(), value.strip() if equals else None) for key, equals, value in settings]


class Spelling(NamedTuple):
    """A policy or a strategy as rows spell it: `name:key=value,...`. A plug-in's name has a colon too."""

    name: str
    parameters: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> "Spelling":
        name, settings = match.groups() if (match := _WITH_SETTINGS.fullmatch(text)) else (text, "")
        return cls(name, {key: value or "" for key, value in split_settings(settings)})

    def without(self, keys: Iterable[str]) -> "Spelling":
        dropped = set(keys)
        return Spelling(self.name, {key: text for key, text in self.parameters.items() if key not in dropped})

    def __str__(self) -> str:
        settings = ",".join(f"{key}={text}" for key, text in self.parameters.items())
        return f"{self.name}:{settings}" if settings else self.name
