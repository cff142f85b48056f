"""Plays many deals and stores them: settings, batches, workers and the Parquet store."""
