"""A group: the rules, a policy and a strategy, with their parameters and versions."""

import base64
import hashlib
import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import cached_property

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules

_LISTED = 12


@dataclass(frozen=True)
class Group:
    """The columns that define a group. A run has one row for each group and deal."""

    reshuffles_allowed: int
    transfer: bool
    takeback: bool
    policy: str
    reshuffle_strategy: str
    policy_version: str
    strategy_version: str

    @cached_property
    def id(self) -> str:
        """The same in every run, for good. The leading letter keeps spreadsheets from seeing a number."""
        digest = hashlib.sha256(json.dumps(astuple(self)).encode()).digest()
        return "g" + base64.b32encode(digest).decode().lower()[:7]

    @property
    def rules(self) -> Rules:
        return Rules(self.reshuffles_allowed, self.transfer, self.takeback)

    def __str__(self) -> str:
        return f"{self.policy} with {self.reshuffle_strategy}"


def find_group(groups: Iterable[Group], text: str) -> Group:
    """The group that a GROUP names: its id, or its policy with as many parameters as it takes."""
    known = list(dict.fromkeys(groups))
    text = text.strip()
    matches = [group for group in known if text in (group.id, group.policy)] or [
        group for group in known if _abbreviates(text, group.policy)
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{text!r} fits {len(matches)} groups. Give one of their ids: {_listing(matches)}")
    raise InputError(f"no group is called {text!r}. Give an id or a policy's name: {_listing(known)}")


def _abbreviates(text: str, policy: str) -> bool:
    name, parameters = _split(policy)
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
