"""The node count that bounds a search."""

from typing import Any

import numpy as np

METER = np.dtype([("nodes", np.int64), ("limit", np.int64)])
"""A search adds one node per position that it expands, and returns once `nodes` reaches `limit`.

Another thread may read `nodes` to show progress, and lower `limit` to stop the search.
"""
Meter = Any


def new_meter(limit: int = np.iinfo(np.int64).max) -> Meter:
    return np.array([(0, limit)], METER)[0]
