"""A run's folder: the stored format, and reading and writing it."""
