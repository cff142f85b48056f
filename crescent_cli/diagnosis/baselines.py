"""Which groups are diagnosed, and which player each is held against."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.policies.pairing import is_solver
from crescent_cli.policies.players import Player, make_players
from crescent_cli.reports.analysis.tallies import tally
from crescent_cli.runs.groups import OTHER_ROLE, Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.lookup import matching, resolve_group
from crescent_cli.runs.replay import Replayer
from crescent_cli.runs.storage.reading import Run


class Side(NamedTuple):
    group: Group
    player: Player


class Matchup(NamedTuple):
    own: Side
    baseline: Side | None
    """None for the solver, which has no decisions to judge."""

    @property
    def has_rival(self) -> bool:
        """Not so for the default player when it is held against itself."""
        return self.baseline is not None and self.baseline.group != self.own.group


def chosen_groups(replayer: Replayer, names: Iterable[str]) -> list[Group]:
    run = replayer.run
    named = dict.fromkeys(group for name in names for group in matching(replayer.labels, name))
    if not (groups := [group for group in named or run.groups if run.counted(group)]):
        raise InputError(f"{run.path} has no game to diagnose yet. Run `crescent simulate` to fill it")
    return groups


def named_baseline(replayer: Replayer, text: str, chosen: list[Group]) -> Side:
    """Any of the run's groups. A name that fits several means the one of those that is chosen."""
    fitting = [group for group in matching(replayer.labels, text) if group in chosen]
    group = fitting[0] if len(fitting) == 1 else resolve_group(replayer.labels, text)
    return Side(group, replayer.player(group))


def default_baseline(run: Run) -> Side:
    """The default policy under the default strategy, which need not be in the run."""
    (player,) = make_players([], [], run.rules)
    return Side(Group.of(player), player)


def matchups(run: Run, players: dict[Group, Player], baseline: Side | None) -> list[Matchup]:
    """With no baseline given, it is the group that a report would put first."""
    if baseline is None:
        best = _best(run, players)
        baseline = Side(best, players[best])
    found = []
    for group, player in players.items():
        if is_solver(player.policy_choice):
            found.append(Matchup(Side(group, player), None))
        elif group == baseline.group:
            found.append(Matchup(baseline, default_baseline(run)))
        else:
            found.append(Matchup(Side(group, player), baseline))
    return found


def _best(run: Run, players: dict[Group, Player]) -> Group:
    """Of groups that are exactly level, one with no plug-in takes over the fastest."""
    groups = list(players)
    if len(groups) == 1:
        return groups[0]
    _, evidence = tally([run], groups, Labels(groups, run.defaults), False)
    leader = evidence.ranked[0]
    wins = evidence.counts.wins
    level = [group for group in evidence.ranked if wins(group, leader) == wins(leader, group) > 0]
    return min(level or [leader], key=lambda group: players[group].has_plugin)


def names_of(run: Run, pairs: list[Matchup]) -> dict[Group, tuple[str, str]]:
    """What sentences call each group and its baseline. All that share a baseline are told apart."""
    held_against = defaultdict[Group, list[Group]](list)
    for own, baseline in pairs:
        if baseline:
            held_against[baseline.group].append(own.group)
    found: dict[Group, tuple[str, str]] = {}
    for base, groups in held_against.items():
        names = spoken_names(run, [*groups, base])
        found |= {group: (names[group], names[base]) for group in groups}
    return found


def spoken_names(run: Run, groups: Iterable[Group]) -> dict[Group, str]:
    """What sets each of some groups apart from the others. They need not all be in the run."""
    rivals = list(dict.fromkeys(groups))
    labels = Labels(list(dict.fromkeys([*run.groups, *rivals])), run.defaults)
    names = {}
    for group in rivals:
        label = labels.apart(group, rivals) if len(rivals) > 1 else labels[group.id]
        roles = [role for role in OTHER_ROLE if getattr(label, role)]
        players = {role: str(labels.without_file(labels.player(group, role))) for role in roles}
        names[group] = label._replace(**players).text
    return names
