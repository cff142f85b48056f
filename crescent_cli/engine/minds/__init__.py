"""The built-in policies, compiled. `engine.game` says what a mind is."""
