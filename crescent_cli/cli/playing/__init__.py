"""The parts of `crescent play`."""
