"""Searches a player's parameters, and then tests the winner on deals that the search never saw."""

# These are here so that `--help` can name them without loading numpy.
BUDGET = 100_000
"""Games for the search, unless the user says otherwise."""
MIN_BUDGET, MAX_BUDGET = 100, 100_000_000
