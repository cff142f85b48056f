"""Getting a player's kernels compiled once on a machine. numba is imported only when they are needed."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from crescent_cli.engine.native.background import in_background
from crescent_cli.policies.players import Player

COMPILING_SECONDS = 180
"""How long a cluster's worker waits for another to compile, before it compiles for itself."""


class _NotCompiledError(Exception):
    pass


def prepare(players: Iterable[Player], notify: Callable[[], None]) -> None:
    """Compiles or loads kernels, calling `notify` first if any has to be compiled."""
    in_background(lambda: _prepare(players, notify))


def load_if_compiled(player: Player) -> bool:
    """Prepares a player only if that needs no compiling, and says whether it did."""

    def refuse() -> None:
        raise _NotCompiledError

    with suppress(_NotCompiledError):
        _prepare([player], refuse)
        return True
    return False


def prepare_in_turn(player: Player) -> None:
    """For a cluster's workers: one on each machine compiles, and the others wait and load the result."""
    from crescent_cli.engine.native.cache import taking_turns

    if not load_if_compiled(player):
        with taking_turns("compiling", COMPILING_SECONDS):
            player.prepare()


def _prepare(players: Iterable[Player], notify: Callable[[], None]) -> None:
    from crescent_cli.engine.native.jit import when_compiling

    with when_compiling(notify):
        for player in players:
            player.prepare()
