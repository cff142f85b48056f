"""The node count that bounds a search."""

from typing import Any

import numpy as np

from crescent_cli.engine.records import record_type

METER = record_type(nodes=np.int64, limit=np.int64)
"""A search adds one node per position that it expands, and returns once `nodes` reaches `limit`.

Another thread may read `nodes` to show progress, and lower `limit` to stop the search.
"""
Meter = Any
MOST_LEFT = 10**15  # so that an unlimited meter's nodes can be turned into smaller units of work


def new_meter(limit: int = np.iinfo(np.int64).max) -> Meter:
    return np.array([(0, limit)], METER)[0]


def nodes_left(meter: Meter) -> int:
    return min(max(int(meter["limit"]) - int(meter["nodes"]), 0), MOST_LEFT)


def spend(meter: Meter, nodes: int) -> bool:
    """Counts work that has been done. False if it went past the limit: then its result must be dropped."""
    allowed = nodes_left(meter)
    meter["nodes"] += min(nodes, allowed)
    return nodes <= allowed
