"""Rows that hold for more than one group, and so need not be played again.

A larger solver budget continues the same search, so it *inherits* a smaller one's decided rows.
"""

from collections.abc import Iterator

from crescent_cli.game.outcomes import UNKNOWN
from crescent_cli.policies.players import Player
from crescent_cli.policies.strategies import Own
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage.contents import Contents
from crescent_cli.runs.storage.journal import Chunk


def inherits(group: Group, player: Player, other: Group) -> bool:
    """Whether the decided rows of `other` hold for `group`, which `player` plays."""
    return (
        other != group
        and other.reshuffle_strategy == group.reshuffle_strategy == Own.name
        and other.strategy_version == group.strategy_version
        and player.inherits_from(other.policy, other.policy_version)
    )


def in_order_of_play(players: dict[Group, Player]) -> Iterator[list[Group]]:
    """The groups in the order of play: one waits for those that it can inherit from."""
    left = list(players)
    while left:
        ready = [group for group in left if not any(inherits(group, players[group], other) for other in left)]
        stage = ready or left[:1]
        yield stage
        left = [group for group in left if group not in stage]


def decided_rows(contents: Contents, group: Group, wanted: Ranges) -> Iterator[Chunk]:
    """The stored outcomes among `wanted` that are not unknown."""
    for chunk in contents.chunks(group, wanted):
        decided = ranges.to_deals([chunk.deals])[chunk.outcomes["end"] != UNKNOWN]
        yield from map(chunk.only, ranges.from_deals(decided))
