"""`diagnose`: why one player of a run wins less than another."""

GAMES, NODES = 2_000, 5_000  # the defaults, here so that the command's help loads nothing heavy
REVIEWED_GAMES = 200
"""The solver looks for losing moves only in so many of a group's first games."""
