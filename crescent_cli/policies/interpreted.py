"""Plays deals on the plain board, for any pair with a plug-in, and turns a failure into a useful report."""

import contextlib
import logging
import random
import shlex
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import NULL, OUTCOME
from crescent_cli.game.rules import Rules
from crescent_cli.policies.choices import Choice, new_instance
from crescent_cli.policies.driver import BadDecisionError, Game, ShouldReshuffle
from crescent_cli.policies.generator import DealRandom
from crescent_cli.policies.plugins.loading import (
    PLUGIN_FAILURES,
    PickledPlugin,
    PluginError,
    describe_failure,
)
from crescent_cli.policies.registry import POLICY, STRATEGY, Role

log = logging.getLogger(__name__)


class Interpreter:
    """A policy and a strategy on the Python driver, for one seed and one set of rules."""

    def __init__(self, policy: Choice, strategy: Choice, seed: int, rules: Rules) -> None:
        self._choices = {POLICY: policy, STRATEGY: strategy}
        self._classes: dict[Role, Any] = {}
        self._seed = int(seed)
        self._rules = rules

    def play(self, deals: np.ndarray) -> np.ndarray:
        """The deals' outcomes."""
        outcomes = np.zeros(len(deals), OUTCOME)
        for row, deal in enumerate(deals):
            try:
                outcomes[row], _ = self.record(deal)
            except PluginError as error:
                error.finished = outcomes[:row].copy()
                raise
        return outcomes

    def record(self, deal: int) -> tuple[Any, list[Move]]:
        """One deal's outcome and moves, from a fresh policy, strategy and generator."""
        deal = int(deal)
        board = Board.deal(deal, seed=self._seed, rules=self._rules)
        rng = DealRandom.after_dealing(self._seed, deal)
        with _contained(rng.fork().fork()), self._blaming(POLICY, deal, board):
            game = Game(board, self._new(POLICY), rng)
            end = game.finish(self._strategy_for(game, deal, rng.fork()))
        outcome = np.zeros(1, OUTCOME)[0]
        outcome["nodes"], outcome["end"] = NULL, end
        outcome["moves"], outcome["cards_left"] = game.moves, board.cards_left
        outcome["reshuffles_used"] = self._rules.reshuffles - board.reshuffles
        return outcome, list(board.history)

    def _new(self, role: Role, **attributes: object) -> Any:
        choice = self._choices[role]
        if role not in self._classes:
            self._classes[role] = choice.load()
        return new_instance(self._classes[role], choice.values, **attributes)

    def _strategy_for(self, game: Game, deal: int, rng: random.Random) -> ShouldReshuffle:
        if not self._choices[STRATEGY].is_plugin:
            return self._new(STRATEGY, game=game).should_reshuffle
        with self._blaming(STRATEGY, deal, game.board):
            strategy = self._new(STRATEGY, rng=rng)

        def ask(board: Board, stuck: bool) -> bool:
            with self._blaming(STRATEGY, deal, board):
                return bool(strategy.should_reshuffle(board.copy(), stuck))

        return ask

    @contextlib.contextmanager
    def _blaming(self, role: Role, deal: int, board: Board) -> Iterator[None]:
        """Reports whatever goes wrong in the block as a failure of the plug-in in that role."""
        try:
            yield
        except PLUGIN_FAILURES as error:
            choice = self._choices[role]
            if isinstance(error, PluginError) or not choice.is_plugin:
                raise
            log.info("The %s %s failed on deal %d", role.noun, choice.name, deal, exc_info=error)
            moves = len(board.history)
            raise PluginError(
                f"the {role.noun} {choice.origin.name} failed on deal {self._seed}:{deal} "
                f"at move {moves + 1}: {self._cause(role, error)}. {self._how_to_reproduce(deal)}",
                deal,
                np.zeros(0, OUTCOME),
            ) from error

    def _cause(self, role: Role, error: BaseException) -> str:
        if isinstance(error, BadDecisionError):
            return f"it {error}"
        could_not_load = isinstance(error, InputError) and role not in self._classes
        return str(error) if could_not_load else describe_failure(error)

    def _how_to_reproduce(self, deal: int) -> str:
        rules = self._rules
        if any(isinstance(choice.origin, PickledPlugin) for choice in self._choices.values()):
            return (
                f"Reproduce it by calling simulate with the same players and rules, and seed={self._seed}, "
                f"start={deal}, deals=1"
            )
        words = ["crescent", "simulate", "--seed", str(self._seed), "--start", str(deal), "--deals", "1"]
        for role, choice in self._choices.items():
            words += [role.option, choice.name]
        if rules.reshuffles != Rules().reshuffles:
            words += ["--reshuffles", str(rules.reshuffles)]
        words += [f"--no-{rule}" for rule in ("transfer", "takeback") if not getattr(rules, rule)]
        return f"Reproduce it, with a traceback, by: {shlex.join([*words, '-v'])}"


@contextlib.contextmanager
def _contained(rng: random.Random) -> Iterator[None]:
    """Keeps a plug-in's prints out of the results, and its use of the `random` module repeatable."""
    state = random.getstate()
    random.seed(rng.getrandbits(64))
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        random.setstate(state)
