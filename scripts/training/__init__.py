"""Trains the networks: `face_up` and `face_down` are the commands."""
