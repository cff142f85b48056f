"""Checks on the arguments of the functions that Python programs call."""

import operator
from collections.abc import Iterable
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.text import quoted


def whole_number(option: str, value: int, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{option} must be a whole number, not {value!r}") from None
    if not low <= number <= high:
        raise InputError(f"{option} must be from {low} to {high:,}, not {number:,}")
    return number


def as_list(given: Any) -> list[Any]:
    """An argument from Python that stands for an option which may be repeated."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def texts(argument: str, given: object) -> list[str]:
    items = as_list(given)
    if wrong := [item for item in items if not isinstance(item, str)]:
        raise InputError(f"{argument} must be a name or a list of names, not {quoted(wrong[0])}")
    return items


def name_or_none(what: str, value: object) -> str | None:
    if not isinstance(value, str | None):
        raise InputError(f"{what} must be a name or a group's id, not {quoted(value)}")
    return value
