"""A group: the rules, a policy and a strategy, with their parameters and versions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crescent_cli.game.rules import Rules
from crescent_cli.runs.formats import PLAYER_COLUMNS, Format, format_for, group_id

if TYPE_CHECKING:
    from crescent_cli.policies.players import Player

MAX_GROUPS = 256
"""In one run. A report compares every pair of them."""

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

    @classmethod
    def of(cls, player: "Player") -> "Group":
        return cls(player.prepared_for, *(getattr(player, name) for name in PLAYER_COLUMNS))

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
