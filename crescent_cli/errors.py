"""The errors that users are meant to see. A message names the cause and, where there is one, the remedy."""


class CrescentError(Exception):
    """A check or a run failed. The command line exits with status 1."""


class InputError(CrescentError, ValueError):
    """Something the user gave is malformed or out of range. The command line exits with status 2."""


class IllegalMoveError(CrescentError, ValueError):
    """A well-formed move that the rules forbid in this position."""
