"""The ways a game can end, as the `end` column names them. Kernels use each one's place in `ENDS`."""

ENDS = ("won", "dead", "stalled", "move_limit", "unwinnable", "unknown")
WON, DEAD, STALLED, MOVE_LIMIT, UNWINNABLE, UNKNOWN = range(len(ENDS))
