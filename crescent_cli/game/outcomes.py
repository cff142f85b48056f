"""What playing a deal produces: how it ended, and the record that becomes a row of a run."""

from typing import Any

ENDS = ("won", "dead", "stalled", "move_limit", "unwinnable", "unknown")
WON, DEAD, STALLED, MOVE_LIMIT, UNWINNABLE, UNKNOWN = range(len(ENDS))
"""Kernels use these in place of the names, which the `end` column holds."""
RESHUFFLED, PAUSED, REFUSED = range(len(ENDS), len(ENDS) + 3)
"""Why the compiled driver may stop before the end. The last is for a reshuffle that the policy asked for."""

NULL = -1
"""Stands in an integer field whose column is null."""

OUTCOME: Any = {
    "names": ["nodes", "moves", "end", "cards_left", "reshuffles_used"],
    "formats": ["int64", "int32", "int8", "int8", "int8"],
    "aligned": True,
}
"""A numpy type, written so that it needs no import of numpy. `end` is a place in `ENDS`."""
