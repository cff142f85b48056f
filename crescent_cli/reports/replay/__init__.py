"""One game, played again and shown move by move."""
