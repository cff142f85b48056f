"""What playing a deal produces: one record for each row of a run."""

import numpy as np

NULL = -1
"""Stands in an integer field whose column is null."""

OUTCOME = np.dtype(
    [
        ("nodes", np.int64),
        ("moves", np.int32),
        ("end", np.int8),  # a place in `ends.ENDS`
        ("cards_left", np.int8),
        ("reshuffles_used", np.int8),
    ],
    align=True,
)
