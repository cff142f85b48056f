"""Rows that hold for more than one group, and so need not be played or counted again.

A larger solver budget continues the same search, so it *inherits* a smaller one's decided rows.

*Twins* are groups that differ only in what a plug-in is called, such as `mine.py:Ends` and `mine:Ends`. A
plug-in's version covers its source but not its data files. So two files with the same text may still play
differently, and are kept apart where that can be seen.
"""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from os.path import realpath

from crescent_cli.errors import CrescentError
from crescent_cli.game.outcomes import UNKNOWN
from crescent_cli.policies import registry
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.parameters import Spelling
from crescent_cli.policies.players import Player
from crescent_cli.policies.plugins.loading import VERSION_DIGITS, SourcePlugin
from crescent_cli.policies.strategies import Own
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import played_by
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage.contents import Contents, read_once
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.reading import Run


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
        decided = ranges.to_deals(chunk.deals)[chunk.outcomes["end"] != UNKNOWN]
        yield from map(chunk.only, ranges.from_deals(decided))


def under_known_names(players: Collection[Player], stored: Collection[Group]) -> dict[Group, Player]:
    """The players by group. A plug-in takes the name that a stored group or an earlier player gave it."""
    named: dict[Group, Player] = {}
    for player in players:
        known = [*stored, *named]
        policies = _known_as(player.policy_choice, [played_by(group, "policy") for group in known])
        strategies = _known_as(player.strategy_choice, [played_by(group, "strategy") for group in known])
        pairs = [replace(player, policy_choice=a, strategy_choice=b) for a in policies for b in strategies]
        chosen = next((pair for pair in pairs if Group.of(pair) in known), pairs[0])
        named.setdefault(Group.of(chosen), chosen)
    return named


def _known_as(choice: Choice, known: list[tuple[str, str]]) -> list[Choice]:
    """The choice under each known name that fits it, its own first. With none, just as it is."""
    if isinstance(origin := choice.origin, type):
        return [choice]
    names = dict.fromkeys(Spelling.parse(text).name for text, version in known if version == origin.version)
    fitting = sorted(names, key=origin.name.__ne__)
    same = [name for name in fitting if name == origin.name or not _is_another_file(name, choice)]
    return [replace(choice, origin=replace(origin, name=name)) for name in same] or [choice]


def _is_another_file(name: str, choice: Choice) -> bool:
    with suppress(CrescentError):  # a name that leads nowhere from here may have been given elsewhere
        ours, (theirs, _) = choice.origin, registry.resolve(name, registry.POLICY)
        if isinstance(ours, SourcePlugin) and isinstance(theirs, SourcePlugin):
            return realpath(ours.path) != realpath(theirs.path)
    return False


def merge_twins(runs: Sequence[Run]) -> dict[Group, Group]:
    """Has the runs count each stored twin as the first of its kind, if their rows agree. Returns which."""
    firsts: dict[Group, Group] = {}
    twins = {}
    for group in dict.fromkeys(group for run in runs for group in run.groups):
        policy = _nameless(group.policy, group.policy_version)
        strategy = _nameless(group.reshuffle_strategy, group.strategy_version)
        first = firsts.setdefault(replace(group, policy=policy, reshuffle_strategy=strategy), group)
        if first != group and _agree(runs, first, group):
            twins[group] = first
            for run in runs:
                run.count_as(group, first)
    return twins


def _nameless(text: str, version: str) -> str:
    """Only a plug-in's version is long enough to say what it is."""
    return str(Spelling.parse(text)._replace(name="")) if len(version) == VERSION_DIGITS else text


def _agree(runs: Sequence[Run], *groups: Group) -> bool:
    try:
        for seed in {run.seed for run in runs}:
            holders = product([run for run in runs if run.seed == seed], groups)
            deque(read_once(span for run, group in holders for span in run.spans(group, None)), maxlen=0)
    except CrescentError:
        return False
    return True
