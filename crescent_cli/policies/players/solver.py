"""The solver as a player. It times its own reshuffles."""

import numpy as np

from crescent_cli.game.rules import Rules
from crescent_cli.policies.parameters import Spelling
from crescent_cli.policies.players.base import Deals, Player, Recording, Starting
from crescent_cli.solver.limits import MEGABYTE


class SolverPlayer(Player):
    def prepare(self) -> None:
        from crescent_cli.solver.batch import compile_batch

        compile_batch()

    def play(self, seed: int, deals: Deals, rules: Rules, starting: Starting = None) -> np.ndarray:
        from crescent_cli.solver.batch import solve_deals

        return solve_deals(seed, [*map(int, deals)], rules, self._nodes, self.memory)

    def record(self, seed: int, deal: int, rules: Rules) -> Recording:
        from crescent_cli.solver.batch import record_deal

        return record_deal(seed, deal, rules, self._nodes, self.memory)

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
