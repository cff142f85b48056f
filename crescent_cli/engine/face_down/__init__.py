"""The face-down game: what a player sees, the score of that, and `sampler`."""
