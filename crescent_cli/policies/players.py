"""A player is one policy with one reshuffle strategy. It plays deals, compiled if both are built in."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules
from crescent_cli.policies import registry
from crescent_cli.policies.choices import Choice, Item, expand, read_choices
from crescent_cli.policies.generator import DealRandom
from crescent_cli.policies.registry import POLICY, STRATEGY, Role
from crescent_cli.policies.solver import Solver
from crescent_cli.policies.strategies import Opening, Own

if TYPE_CHECKING:
    import numpy as np

log = logging.getLogger(__name__)

MAX_PLAYERS = 10_000


@dataclass(frozen=True)
class Player:
    """What plays one group's deals. It survives pickling to a worker that shares no disk."""

    policy_choice: Choice
    strategy_choice: Choice

    @property
    def policy(self) -> str:
        return self.policy_choice.name

    @property
    def reshuffle_strategy(self) -> str:
        return self.strategy_choice.name

    @property
    def policy_version(self) -> str:
        return self.policy_choice.version

    @property
    def strategy_version(self) -> str:
        return self.strategy_choice.version

    @property
    def memory(self) -> int:
        """The bytes that a worker needs beyond the usual."""
        return getattr(_builtin(self.policy_choice), "worker_memory", 0)

    def inherits_from(self, policy: str, policy_version: str) -> bool:
        """Whether the decided rows of that stored policy hold for this player too."""
        ask = getattr(_builtin(self.policy_choice), "inherits_from", None)
        return bool(ask and ask(policy, policy_version))

    def prepare(self) -> None:
        """Compiles or loads the kernels that playing will need, so that workers do not each compile them."""
        if policy := _builtin(self.policy_choice):
            policy.prepare()
            if self.strategy_choice.is_plugin:
                policy.choose(Board.deal(0), DealRandom(0))
        origins = self.policy_choice.origin, self.strategy_choice.origin
        if any(getattr(origin, "uses_toolkit", False) for origin in origins):
            from crescent_cli.policies import toolkit

            toolkit.steps(Board.deal(0))
            toolkit.score(Board.deal(0))

    def play(self, seed: int, deals: "np.ndarray", rules: Rules) -> "np.ndarray":
        """The deals' outcomes, as an `OUTCOME` array. A failing plug-in raises `PluginError`."""
        import numpy as np

        from crescent_cli.policies.interpreted import Interpreter

        deals = np.ascontiguousarray(deals, np.int64)
        if self._has_plugin:
            return Interpreter(self.policy_choice, self.strategy_choice, seed, rules).play(deals)
        return _builtin(self.policy_choice).play_batch(_builtin(self.strategy_choice), seed, deals, rules)

    def record(self, seed: int, deal: int, rules: Rules) -> tuple[Any, list[Move]]:
        """One deal's outcome and moves."""
        from crescent_cli.policies.interpreted import Interpreter

        if self._has_plugin:
            return Interpreter(self.policy_choice, self.strategy_choice, seed, rules).record(deal)
        return _builtin(self.policy_choice).record(_builtin(self.strategy_choice), seed, deal, rules)

    @property
    def _has_plugin(self) -> bool:
        return self.policy_choice.is_plugin or self.strategy_choice.is_plugin


def _builtin(choice: Choice) -> Any:
    """An instance of a built-in choice; None for a plug-in."""
    return None if choice.is_plugin else choice.load()(**choice.values)


def make_players(policies: Iterable[Item], strategies: Iterable[Item], rules: Rules) -> list[Player]:
    """Every policy with every strategy, each pair once, in the order given. None given means the default."""
    strategies = list(strategies)
    policy_choices, strategy_choices = _read_all(policies, POLICY), _read_all(strategies, STRATEGY)
    if (count := len(policy_choices) * len(strategy_choices)) > MAX_PLAYERS:
        raise InputError(f"that makes {count:,} pairs of policy and strategy: ask for fewer")
    own = Choice(Own, {})
    if strategies and strategy_choices != [own] and all(map(_is_solver, policy_choices)):
        log.warning("The solver times its own reshuffles, so it plays once, under the strategy own.")
    players = [
        Player(policy, strategy)
        for policy in policy_choices
        for strategy in ([own] if _is_solver(policy) else strategy_choices)
    ]
    for player in players:
        _refuse_if_senseless(player, rules)
    return players


def player_for_row(
    policy: str, reshuffle_strategy: str, policy_version: str, strategy_version: str, rules: Rules
) -> Player:
    """The player that made a stored row. Raises `InputError` if that version of it is not at hand."""
    player = Player(
        _stored_choice(policy, policy_version, POLICY),
        _stored_choice(reshuffle_strategy, strategy_version, STRATEGY),
    )
    _refuse_if_senseless(player, rules)
    return player


def _read_all(items: Iterable[Item], role: Role) -> list[Choice]:
    choices = [choice for item in list(items) or [role.default] for choice in read_choices(item, role)]
    return list({(choice.name, choice.version): choice for choice in choices}.values())


def _stored_choice(name: str, version: str, role: Role) -> Choice:
    origin, settings = registry.resolve(name, role)
    # Checked before loading, so that a row never runs code other than the code that made it.
    if origin.version != version:
        builtin = isinstance(origin, type)
        remedy = "Use the release of crescent" if builtin else "Restore the source, and use the release,"
        raise InputError(
            f"this row was played by version {version} of the {role.noun} {origin.name}, and the one here "
            f"is version {origin.version}. {remedy} that made the run, or simulate the deal again"
        )
    return expand(origin, settings, role)[0]


def _is_solver(policy: Choice) -> bool:
    return policy.origin is Solver


def _refuse_if_senseless(player: Player, rules: Rules) -> None:
    policy, strategy = player.policy_choice, player.strategy_choice
    if strategy.origin is Own and not _is_solver(policy):
        raise InputError(
            f"{policy.origin.name} cannot play under the strategy own: only the solver times its own "
            "reshuffles. Leave own out; the solver gets it anyway"
        )
    if strategy.origin is Opening and int(strategy.values["count"]) > rules.reshuffles:
        raise InputError(
            f"{strategy.name} makes more reshuffles than the {rules.reshuffles} that the rules allow. "
            "Lower count, or raise --reshuffles"
        )
