"""Who plays the batches: scheduling, this machine's processes, and Dask."""
