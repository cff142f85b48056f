"""The most that `simulate` accepts."""

MAX_DEALS = 1_000_000_000
"""In one command. A run grows past this with another `--start`."""

MAX_WORKERS = 256

MAX_GROUPS = 256
"""In one run. A report compares every pair of them."""
