"""A group: the rules, a policy and a strategy, with their parameters and versions."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.runs.formats import PLAYER_COLUMNS, Format, format_for, group_id

MAX_GROUPS = 256
"""In one run. A report compares every pair of them."""
_LISTED = 12

Defaults = dict[tuple[str, str], dict[str, str]]
"""By a plug-in's name and version, its parameters' defaults as they are spelled. A report may not run it."""


@dataclass(frozen=True)
class Group:
    """A run has one row for each group and deal."""

    rules: Rules
    policy: str
    reshuffle_strategy: str
    policy_version: str
    strategy_version: str

    @classmethod
    def from_columns(cls, columns: Mapping[str, Any], stored: Format) -> "Group":
        return cls(stored.rules_in(columns), *(columns[name] for name in PLAYER_COLUMNS))

    def columns(self, stored: Format | None = None) -> dict[str, Any]:
        """The columns that define the group, in its own format or a later one."""
        stored = stored or format_for(self.rules)
        values = [*stored.rule_fields(self.rules).values(), *(getattr(self, name) for name in PLAYER_COLUMNS)]
        return dict(zip(stored.group_columns, values, strict=True))

    @cached_property
    def id(self) -> str:
        """The same in every run, for good."""
        return group_id(self.columns())

    def __str__(self) -> str:
        return f"{self.policy} with {self.reshuffle_strategy}"


def find_group(groups: Iterable[Group], text: str) -> Group:
    """The group that a GROUP names: its id, its policy, its strategy, or `policy / strategy`."""
    known = list(dict.fromkeys(groups))
    text = text.strip()
    policy, strategy, *_ = *re.split(" with | / ", text, maxsplit=1), ""
    matches = (
        [group for group in known if text in (group.id, group.policy, str(group))]
        or [group for group in known if abbreviates(text, group.policy)]
        or [group for group in known if abbreviates(text, group.reshuffle_strategy)]
        or [
            group
            for group in known
            if abbreviates(policy, group.policy) and abbreviates(strategy, group.reshuffle_strategy)
        ]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{text!r} fits {len(matches)} groups. Give one of their ids: {_listing(matches)}")
    raise InputError(f"no group is called {text!r}. Give an id or a policy's name: {_listing(known)}")


def abbreviates(text: str, spelled: str) -> bool:
    """Whether `text` names a policy or a strategy, with any number of its parameters."""
    name, parameters = _split(spelled)
    given_name, given_parameters = _split(text)
    class_name = name.rpartition(":")[2]
    return given_name in (name, class_name) and given_parameters <= parameters


def _split(option: str) -> tuple[str, set[str]]:
    """`NAME[:key=value,...]` as the name and the settings. A plug-in's name has a colon of its own."""
    if "=" not in option:
        return option, set()
    name = option.partition("=")[0].rpartition(":")[0]
    return name, set(option[len(name) + 1 :].split(","))


def _listing(groups: list[Group]) -> str:
    listed = [f"{group.id} ({group})" for group in groups[:_LISTED]]
    if len(groups) > _LISTED:
        listed.append(f"and {len(groups) - _LISTED} more")
    return ", ".join(listed) or "there are none yet"
