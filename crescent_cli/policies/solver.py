"""The solver as a policy, so that `simulate` can run it."""

from typing import TYPE_CHECKING, Any

from crescent_cli.game.moves import Move
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import Policy
from crescent_cli.policies.parameters import Spelling, parameter
from crescent_cli.solver.limits import (
    DEFAULT_MEMORY,
    DEFAULT_NODES,
    MAX_MEMORY,
    MAX_NODES,
    MEGABYTE,
    MIN_MEMORY,
)

if TYPE_CHECKING:
    import numpy as np


class Solver(Policy):
    """Searches for a win or a proof of loss, and times its own reshuffles."""

    name = "solver"
    version = "1"

    nodes: int = parameter(DEFAULT_NODES, "A deal is unknown after this many nodes.", low=1, high=MAX_NODES)
    memory: int = parameter(
        DEFAULT_MEMORY // MEGABYTE,
        "Megabytes that each worker's search may use.",
        low=MIN_MEMORY // MEGABYTE,
        high=MAX_MEMORY // MEGABYTE,
    )

    @property
    def worker_memory(self) -> int:
        return self.memory * MEGABYTE

    def inherits_from(self, policy: str, policy_version: str) -> bool:
        """Whether a stored policy is this same search with a smaller budget. Memory shapes the search."""
        name, values = Spelling.parse(policy)
        if (name, policy_version) != (self.name, self.version):
            return False
        nodes = values.get("nodes", "")
        return values.get("memory") == str(self.memory) and nodes.isdecimal() and int(nodes) < self.nodes

    def prepare(self) -> None:
        from crescent_cli.solver.batch import compile_batch

        compile_batch()

    def play_batch(self, strategy: object, seed: int, deals: "np.ndarray", rules: Rules) -> "np.ndarray":
        from crescent_cli.solver.batch import solve_deals

        return solve_deals(seed, deals.tolist(), rules, self.nodes, self.worker_memory)

    def record(self, strategy: object, seed: int, deal: int, rules: Rules) -> tuple[Any, list[Move]]:
        from crescent_cli.solver.batch import record_deal

        return record_deal(seed, deal, rules, self.nodes, self.worker_memory)
