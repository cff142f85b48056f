"""Wins a position or proves it lost."""
