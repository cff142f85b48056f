"""A group: the rules, a policy and a strategy, with their parameters and versions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from crescent_cli.game.rules import Rules
from crescent_cli.policies.parameters import Spelling
from crescent_cli.runs.formats import PLAYER_COLUMNS, Format, format_for, group_id

if TYPE_CHECKING:
    from crescent_cli.policies.players import Player

MAX_GROUPS = 256
"""In one run. A report compares every pair of them."""

RoleName = Literal["policy", "strategy"]
OTHER_ROLE: dict[RoleName, RoleName] = {"policy": "strategy", "strategy": "policy"}

Within = RoleName | Literal["player"] | None
"""What the groups that are compared have in common. A player is a policy with a strategy."""

PluginKey = tuple[str, str]
"""A plug-in's name, without its parameters, and its version."""
Defaults = dict[PluginKey, dict[str, str]]
"""Each plug-in's defaults for its parameters, as they are spelled. A report may not run it."""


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

    @classmethod
    def of(cls, player: "Player") -> "Group":
        return cls(player.prepared_for, *(getattr(player, name) for name in PLAYER_COLUMNS))

    def columns(self, stored: Format | None = None) -> dict[str, Any]:
        """The columns that define the group, in its own format or a later one."""
        stored = stored or format_for(self.rules)
        values = [*stored.rule_fields(self.rules).values(), *(getattr(self, name) for name in PLAYER_COLUMNS)]
        return dict(zip(stored.group_columns, values, strict=True))

    @cached_property
    def keys(self) -> tuple[PluginKey, PluginKey]:
        """Those of its policy and its strategy, be they plug-ins or not."""
        policy, strategy = Spelling.parse(self.policy), Spelling.parse(self.reshuffle_strategy)
        return (policy.name, self.policy_version), (strategy.name, self.strategy_version)

    def with_version(self, plugin: PluginKey, version: str) -> "Group":
        """The same group, but for another version of a plug-in if it has that one."""
        policy, strategy = (version if key == plugin else key[1] for key in self.keys)
        return replace(self, policy_version=policy, strategy_version=strategy)

    @cached_property
    def id(self) -> str:
        """The same in every run, for good."""
        return group_id(self.columns())

    def __str__(self) -> str:
        return f"{self.policy} with {self.reshuffle_strategy}"


def divide(groups: Sequence[Group], within: Within) -> list[list[Group]]:
    """The groups that are compared, in order. Those within a policy or a strategy share their rules too."""
    rivals = defaultdict[object, list[Group]](list)
    for group in groups:
        if within == "player":
            rivals[replace(group, rules=Rules())].append(group)
        elif within:
            rivals[group.rules, played_by(group, within)].append(group)
        else:
            rivals[None].append(group)
    return list(rivals.values())


def played_by(group: Group, role: RoleName) -> tuple[str, str]:
    """The full spelling and the version of a group's policy, or of its strategy."""
    if role == "policy":
        return group.policy, group.policy_version
    return group.reshuffle_strategy, group.strategy_version
