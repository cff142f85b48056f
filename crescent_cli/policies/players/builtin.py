"""The players with no plug-in, which hand whole batches to compiled code."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from crescent_cli.game.moves import Move
from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.game.rules import Rules
from crescent_cli.policies.builtin import FirstSolver
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.parameters import Spelling
from crescent_cli.policies.players.base import Deals, Player, Recording, Starting
from crescent_cli.solver.limits import MEGABYTE

if TYPE_CHECKING:
    from crescent_cli.engine.driver import Driver


class CompiledPlayer(Player):
    """A built-in policy with a built-in strategy."""

    def prepare(self) -> None:
        driver_for(self.policy_choice, self.strategy_choice, 0, self.prepared_for)

    def play(self, seed: int, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        return driver_for(self.policy_choice, self.strategy_choice, seed, rules).play(deals)

    def record(self, seed: int, deal: int, rules: Rules) -> Recording:
        driver = driver_for(self.policy_choice, self.strategy_choice, seed, rules)
        line: list[Move] = []
        driver.begin(deal)
        while (outcome := driver.stretch(line)) is None:
            pass
        return outcome, line


def driver_for(policy: Choice, strategy: Choice, seed: int, rules: Rules) -> "Driver":
    """This thread's compiled driver for two built-in choices."""
    return _driver(policy, strategy, seed, rules, threading.get_ident())


@lru_cache(maxsize=1)
def _driver(policy: Choice, strategy: Choice, seed: int, rules: Rules, _thread: int) -> "Driver":
    """A driver is megabytes of scratch space with no memory of any game, so the last one is reused."""
    from crescent_cli.engine.deals import new_dealer
    from crescent_cli.engine.driver import Driver
    from crescent_cli.engine.face_down.view import face_down

    built = policy.load()(**policy.values)
    mind, settings = built.new_mind(), {"move_limit": built.move_limit, **strategy.values}
    if rules.face_down or built.needs_view:
        mind = face_down(mind, rules.reshuffles)
    return Driver(mind, new_dealer(seed, rules), strategy.origin.name, settings, scores=built.uses_score)


if TYPE_CHECKING:
    from crescent_cli.solver.ladder import Ladder


class SolverPlayer(Player):
    """The solver, which times its own reshuffles."""

    def prepare(self) -> None:
        from crescent_cli.solver.batch import compile_batch

        compile_batch(self._ladder())

    def play(self, seed: int, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        from crescent_cli.solver.batch import DealSolver

        return DealSolver(self._ladder(), seed, rules, self._nodes).outcomes(deals)

    def record(self, seed: int, deal: int, rules: Rules) -> Recording:
        from crescent_cli.engine.convert import to_moves
        from crescent_cli.solver.batch import DealSolver

        outcome = np.zeros(1, OUTCOME)[0]
        return outcome, to_moves(DealSolver(self._ladder(), seed, rules, self._nodes).solve(deal, outcome))

    def _ladder(self) -> "Ladder":
        return _ladder(self.memory, self.policy_version, threading.get_ident())

    @property
    def memory(self) -> int:
        return int(self.policy_choice.values["memory"]) * MEGABYTE

    @property
    def _nodes(self) -> int:
        return int(self.policy_choice.values["nodes"])

    def inherits_from(self, policy: str, policy_version: str) -> bool:
        """It does from this same search with a smaller budget. Memory shapes the search."""
        theirs, ours = Spelling.parse(policy), Spelling.parse(self.policy)
        same = theirs.without(["nodes"]) == ours.without(["nodes"]) and policy_version == self.policy_version
        nodes = theirs.parameters.get("nodes", "")
        return same and nodes.isdecimal() and int(nodes) < self._nodes


@lru_cache(maxsize=1)
def _ladder(memory: int, version: str, _thread: int) -> "Ladder":
    """Setting one up costs as much as many deals, and only one thread at a time may use it."""
    from crescent_cli.solver.ladder import FIRST_SCHEDULE, SCHEDULE, Ladder

    return Ladder(memory, FIRST_SCHEDULE if version == FirstSolver.version else SCHEDULE)
