"""Running a player's plug-ins: a fresh start for each deal, and a useful report when one fails."""

import contextlib
import logging
import random
import shlex
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.rules import Rules, changed_rules
from crescent_cli.policies.driver import BadDecisionError
from crescent_cli.policies.players.base import Player
from crescent_cli.policies.plugins.instances import DealRandom, InstanceFactory
from crescent_cli.policies.plugins.loading import PickledPlugin, PluginError, describe_failure, pass_on_ctrl_c
from crescent_cli.policies.registry import POLICY, STRATEGY, Role

log = logging.getLogger(__name__)

_SEEDING: Any = np.random.bit_generator
"""`default_rng()` takes its seed from this module's `randbits`."""


class PluginRunner:
    """Looks after a player's Python code, for one seed and one set of rules."""

    def __init__(self, player: Player, seed: int, rules: Rules) -> None:
        self.seed, self.rules = int(seed), rules
        self._choices = {POLICY: player.policy_choice, STRATEGY: player.strategy_choice}
        self._factories: dict[Role, InstanceFactory] = {}

    @contextlib.contextmanager
    def containing(self) -> Iterator[None]:
        """Keeps a plug-in's prints out of the results, and gives the caller back its global generators."""
        state, numpy_state, entropy = random.getstate(), np.random.get_state(), _SEEDING.randbits
        try:
            with contextlib.redirect_stdout(sys.stderr):
                yield
        finally:
            random.setstate(state)
            np.random.set_state(numpy_state)
            _SEEDING.randbits = entropy

    def begin(self, deal: int) -> None:
        """Seeds the players' generators for a deal, and those of `random` and `numpy.random`."""
        self.deal, self.rng = deal, DealRandom.after_dealing(self.seed, deal)
        if self.rules.face_down:
            self.rng = DealRandom.from_top_cards(self.new_board())
        self._strategy_rng = self.rng.fork()
        others = self._strategy_rng.fork()
        random.seed(others.getrandbits(64))
        np.random.seed(others.getrandbits(32))
        _SEEDING.randbits = others.getrandbits

    def new_board(self) -> Board:
        return Board.deal(self.deal, seed=self.seed, rules=self.rules)

    def new(self, role: Role, **attributes: object) -> Any:
        """A fresh policy or strategy."""
        choice = self._choices[role]
        if role not in self._factories:
            self._factories[role] = InstanceFactory(choice.load(), choice.values)
        return self._factories[role].new(**attributes)

    def new_strategy(self) -> Callable[[Board, bool, int], bool]:
        """A fresh plug-in's `should_reshuffle`. It also takes the moves made, to report a failure."""
        try:
            strategy = self.new(STRATEGY, rng=self._strategy_rng)
        except BaseException as error:
            raise self.failure(STRATEGY, 0, error) from error

        def ask(board: Board, stuck: bool, moves: int) -> bool:
            try:
                return bool(strategy.should_reshuffle(board, stuck))
            except BaseException as error:
                raise self.failure(STRATEGY, moves, error) from error

        return ask

    def failure(self, role: Role, moves: int, error: BaseException) -> PluginError:
        """The report that the plug-in in a role has failed, after so many moves of this deal."""
        pass_on_ctrl_c(error)
        choice = self._choices[role]
        log.info("The %s %s failed on deal %d", role.noun, choice.name, self.deal, exc_info=error)
        return PluginError(
            f"the {role.noun} {choice.origin.name} failed on deal {self.seed}:{self.deal} "
            f"at move {moves + 1}: {self._cause(role, error)}. {self._how_to_reproduce()}",
            self.deal,
        )

    def _cause(self, role: Role, error: BaseException) -> str:
        if isinstance(error, BadDecisionError):
            return f"it {error}"
        could_not_load = isinstance(error, InputError) and role not in self._factories
        return str(error) if could_not_load else describe_failure(error)

    def _how_to_reproduce(self) -> str:
        if any(isinstance(choice.origin, PickledPlugin) for choice in self._choices.values()):
            return (
                f"Reproduce it by calling simulate with the same players and rules, and seed={self.seed}, "
                f"start={self.deal}, deals=1"
            )
        words = ["crescent", "simulate", "--seed", str(self.seed), "--start", str(self.deal), "--deals", "1"]
        for role, choice in self._choices.items():
            words += [role.option, choice.name]
        words += " ".join(changed_rules(self.rules)).split()
        return f"Reproduce it, with a traceback, by: {shlex.join([*words, '-v'])}"
