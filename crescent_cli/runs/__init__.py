"""Plays many deals and stores them: settings, batches, workers and the Parquet store."""

# These are here so that `--help` can name them without loading numpy.
MAX_DEALS = 1_000_000_000
"""In one command. A run grows past this with another `--start`."""
MAX_WORKERS = 256
