"""The solver as a policy, so that `simulate` can run it."""

from crescent_cli.policies.base import Configurable
from crescent_cli.policies.parameters import parameter
from crescent_cli.solver.limits import (
    DEFAULT_MEMORY,
    DEFAULT_NODES,
    MAX_MEMORY,
    MAX_NODES,
    MEGABYTE,
    MIN_MEMORY,
)


class Solver(Configurable):
    """Searches for a win or a proof of loss, and times its own reshuffles."""

    name = "solver"
    version = "2"

    nodes: int = parameter(DEFAULT_NODES, "A deal is unknown after this many nodes.", low=1, high=MAX_NODES)
    memory: int = parameter(
        DEFAULT_MEMORY // MEGABYTE,
        "Megabytes that each worker's search may use.",
        low=MIN_MEMORY // MEGABYTE,
        high=MAX_MEMORY // MEGABYTE,
    )


class FirstSolver(Solver):
    version = "1"


EARLIER_SOLVERS = (FirstSolver,)
"""Versions that nobody can choose any more, whose stored rows still replay."""
