"""A game that is played by typing."""
