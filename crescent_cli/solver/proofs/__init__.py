"""Proofs that a game is lost. docs/solver.md has their arguments."""
