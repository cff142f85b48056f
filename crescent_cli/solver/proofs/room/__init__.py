"""The room test: a suit needs somewhere to keep the cards that it has moved."""
