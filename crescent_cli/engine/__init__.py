"""The same game compiled with numba: positions, steps, the score, policies and the driver."""
