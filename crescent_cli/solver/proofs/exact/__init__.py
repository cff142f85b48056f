"""The exact search: it drops no real option, so it either wins or proves a loss, given time and memory."""
