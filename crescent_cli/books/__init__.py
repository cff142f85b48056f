"""Chosen games by the million: their positions as arrays, with their names."""
