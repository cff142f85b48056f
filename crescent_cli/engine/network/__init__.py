"""The learned score: its features, layers and weights."""
