"""`diagnose`: where the players of a run go wrong."""
