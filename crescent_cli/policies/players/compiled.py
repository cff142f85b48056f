"""A built-in policy with a built-in strategy: the compiled driver plays whole batches."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.players.base import Deals, Player, Recording, Starting

if TYPE_CHECKING:
    from crescent_cli.engine.driver import Driver


class CompiledPlayer(Player):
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
    from crescent_cli.engine.minds.face_down import face_down

    built = policy.load()(**policy.values)
    mind, settings = built.new_mind(), {"move_limit": built.move_limit, **strategy.values}
    if rules.face_down or built.needs_view:
        mind = face_down(mind, rules.reshuffles)
    return Driver(mind, new_dealer(seed, rules), strategy.origin.name, settings, scores=built.uses_score)
