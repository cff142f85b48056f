"""Trains the networks: `face_up`, `face_down` and `master` are the commands."""
