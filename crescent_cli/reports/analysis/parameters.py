"""A column for each parameter that differs between groups, so that a sweep can be plotted without parsing."""

import json
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any

import pandas as pd

from crescent_cli.policies.parameters import Spelling
from crescent_cli.runs.groups import OTHER_ROLE, Group, RoleName, played_by


def parameter_columns(groups: Sequence[Group], taken: Container[str]) -> dict[str, Any]:
    """A name that is `taken`, or that both roles have, gets `policy_` or `strategy_` before it."""
    spellings = {role: [Spelling.parse(played_by(group, role)[0]) for group in groups] for role in OTHER_ROLE}
    differing = {role: _differing(spellings[role]) for role in OTHER_ROLE}
    columns = {}
    for role, other in OTHER_ROLE.items():
        for key in differing[role]:
            name = _free_name(key, role, taken, is_shared=key in differing[other])
            columns[name] = _column([spelling.parameters.get(key) for spelling in spellings[role]])
    return columns


def _differing(spellings: list[Spelling]) -> list[str]:
    """The parameters that some policy, or some strategy, has with more than one value."""
    values = defaultdict[tuple[str, str], set[str]](set)
    for name, parameters in spellings:
        for key, text in parameters.items():
            values[name, key].add(text)
    return list(dict.fromkeys(key for (_, key), texts in values.items() if len(texts) > 1))


def _free_name(key: str, role: RoleName, taken: Container[str], is_shared: bool) -> str:
    name = f"{role}_{key}" if is_shared else key
    while name in taken:
        name = f"{role}_{name}"
    return name


def _column(texts: list[str | None]) -> Any:
    """Switches or numbers if they all are, and otherwise text."""
    try:
        values = [None if text is None else json.loads(text) for text in texts]
    except (ValueError, RecursionError):
        return texts
    kinds = {type(value) for value in values if value is not None}
    if kinds != {bool} and not (kinds <= {int, float} and all(map(_fits_64_bits, filter(None, values)))):
        return texts
    return pd.array(values) if None in values else values


def _fits_64_bits(number: float) -> bool:
    return abs(number) < 2**63
