"""Counting the nodes of work that is done in one piece."""

from crescent_cli.engine.search.meter import Meter
from crescent_cli.solver.limits import MAX_NODES


def nodes_left(meter: Meter) -> int:
    return min(max(int(meter["limit"]) - int(meter["nodes"]), 0), MAX_NODES)


def spend(meter: Meter, nodes: int) -> bool:
    """Counts work that has been done. False if it went past the limit: then its result must be dropped."""
    allowed = nodes_left(meter)
    meter["nodes"] += min(nodes, allowed)
    return nodes <= allowed
