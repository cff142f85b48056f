"""`diagnose`: where the players of a run go wrong."""

GAMES, NODES = 200, 5_000  # the defaults, here so that the command's help loads nothing heavy
