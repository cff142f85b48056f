"""Gets players ready to play, so that each machine compiles their kernels only once."""

import pickle
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache

from crescent_cli.engine.code_cache import taking_turns
from crescent_cli.engine.compiling import COMPILING
from crescent_cli.policies.players import Player
from crescent_cli.policies.plugins.inputs import watch_reads
from crescent_cli.runs.groups import MAX_GROUPS
from crescent_cli.runs.workers.batches import Examiner

COMPILING_SECONDS = 180
"""How long a cluster's worker waits for another to compile, before it compiles for itself."""


@lru_cache(maxsize=MAX_GROUPS)
def prepared_player(pickled: bytes, prepared: bool) -> Player:
    """On a cluster, one worker of each machine compiles, and the others wait and load the result."""
    player = pickle.loads(pickled)
    if prepared:
        player.prepare()
    elif not load_if_compiled(player):
        with taking_turns("compiling", COMPILING_SECONDS):
            prepare([player], say_compiling)
    if player.has_plugin:
        watch_reads()
    return player


@cache
def say_compiling() -> None:
    print(COMPILING, file=sys.stderr)


def prepare(players: Iterable[Player | Examiner], notify: Callable[[], None]) -> None:
    """Compiles or loads kernels, calling `notify` first if any has to be compiled."""
    from crescent_cli.engine.native.events import when_compiling

    with when_compiling(notify):
        for player in players:
            player.prepare()


class _NotCompiledError(Exception):
    pass


def load_if_compiled(player: Player) -> bool:
    """Prepares a player only if that needs no compiling, and says whether it did."""

    def refuse() -> None:
        raise _NotCompiledError

    with suppress(_NotCompiledError):
        prepare([player], refuse)
        return True
    return False
