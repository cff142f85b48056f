"""Pairs policies with reshuffle strategies, as the kind of `Player` that suits each pair."""

import logging
from collections.abc import Iterable

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies.builtin import EARLIER_VERSIONS, Solver
from crescent_cli.policies.choices import Choice, Item, choice_of
from crescent_cli.policies.option_text import origin_named, read_choices, read_stored
from crescent_cli.policies.pairing import is_solver, refuse_if_senseless
from crescent_cli.policies.parameters import Spelling
from crescent_cli.policies.players.base import CompiledPlayer, SolverPlayer
from crescent_cli.policies.players.base import Player as Player
from crescent_cli.policies.players.interpreted import InterpretedPlayer, SteeredPlayer
from crescent_cli.policies.plugins.live import live_plugin
from crescent_cli.policies.plugins.loading import Plugin, forget_loaded, source_version_of
from crescent_cli.policies.registry import POLICY, STRATEGY, Origin, Role
from crescent_cli.policies.strategies import Own

log = logging.getLogger(__name__)

MAX_PLAYERS = 10_000


class OtherVersionError(InputError):
    def __init__(self, origin: Origin, version: str, role: Role) -> None:
        self.cause = (
            f"this row was played by version {version} of the {role.noun} {origin.name}, and the one here "
            f"is version {origin.version}"
        )
        builtin = isinstance(origin, type)
        remedy = "Use the release of crescent" if builtin else "Restore the source, and use the release,"
        super().__init__(f"{self.cause}. {remedy} that made the run, or simulate the deal again")


def make_players(policies: Iterable[Item], strategies: Iterable[Item], rules: Rules) -> list[Player]:
    """Every policy with every strategy, each pair once, in the order given. None given means the default."""
    forget_loaded()
    strategies = list(strategies)
    policy_choices = _read_all(list(policies) or [POLICY.default(rules)], POLICY)
    strategy_choices = _read_all(strategies or [STRATEGY.default(rules)], STRATEGY)
    if (count := len(policy_choices) * len(strategy_choices)) > MAX_PLAYERS:
        raise InputError(f"that makes {count:,} pairs of policy and strategy: ask for fewer")
    own = Choice(Own, {})
    players = [
        pair(policy, strategy, rules)
        for policy in policy_choices
        for strategy in ([own] if is_solver(policy) else strategy_choices)
    ]
    if strategies and strategy_choices != [own] and all(map(is_solver, policy_choices)):
        log.warning("The solver times its own reshuffles, so it plays once, under the strategy own.")
    return players


def _read_all(items: Iterable[Item], role: Role) -> list[Choice]:
    choices: list[Choice] = []
    for item in items:
        choices += read_choices(item, role) if isinstance(item, str) else [choice_of(item, role)]
    return list({(choice.name, choice.version): choice for choice in choices}.values())


def stored_choice(name: str, version: str, role: Role) -> Choice:
    return read_stored(stored_origin(name, version, role), name, version, role)


def stored_origin(name: str, version: str, role: Role) -> Origin:
    """What played a stored row, or today's solver in place of an earlier one. A plug-in is not yet loaded.

    Raises `InputError` if that version of it is not at hand.
    """
    live = live_plugin(Spelling.parse(name).name, source_version_of(version))
    origin = live or origin_named(name, role)
    if isinstance(origin, Plugin) and origin.source_version == source_version_of(version):
        origin = origin.known_as(origin.name, version)
    # Checked before loading, so that a row never runs code other than the code that made it.
    is_at_hand = origin.version == version or (origin.name, version) in EARLIER_VERSIONS
    if not is_at_hand and not is_earlier_solver(name, version):
        raise OtherVersionError(origin, version, role)
    return origin


def is_earlier_solver(policy: str, version: str) -> bool:
    """Whether a row is by a solver that has been replaced. Its verdict holds, but its line is gone."""
    is_earlier = version.isdecimal() and int(version) < int(Solver.version)
    return is_earlier and Spelling.parse(policy).name == Solver.name


def pair(policy: Choice, strategy: Choice, rules: Rules) -> Player:
    refuse_if_senseless(policy, strategy, rules)
    kind: type[Player] = CompiledPlayer
    if is_solver(policy):
        kind = SolverPlayer
    elif policy.is_plugin:
        kind = InterpretedPlayer
    elif strategy.is_plugin:
        kind = SteeredPlayer
    return kind(policy, strategy, rules)
