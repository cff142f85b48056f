"""The parts of `crescent play`: one game, and its two faces."""
