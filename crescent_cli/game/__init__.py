"""The game in plain Python, written to read like the rule book."""
