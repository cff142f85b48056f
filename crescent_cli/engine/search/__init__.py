"""Choosing steps by the score: one at a time, or with a beam."""
