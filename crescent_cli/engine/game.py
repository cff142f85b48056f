"""One game in progress, and how the driver asks any compiled policy for a decision.

A compiled policy is a *mind*: a named tuple of its parameters and scratch space, with a static method
`decide(game, mind)`. That writes moves to `game.decision` and returns how many, 0 when stuck. Whatever a
policy remembers lives in the game, so a copy of the game plays on exactly as the original would.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from crescent_cli.engine.minds.greedy import MASKS
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.position import MOVE, POSITION, Record
from crescent_cli.engine.search.beam import PLAN
from crescent_cli.engine.steps import MAX_DECISION

Mind = Any
NO_PHASE = -1

GAME = np.dtype(
    [
        ("pos", POSITION),
        ("moves", np.int64),
        ("decisions", np.int64),  # since the last reshuffle
        ("decision", MOVE, MAX_DECISION),
        ("trial", POSITION),
        # The policy's memory.
        ("phase", np.int64),  # the number of reshuffles left when it last took stock
        ("random_state", np.int64),
        ("idle_moves", np.int64),
        ("masks", MASKS),
        ("prepared", np.bool_),
        ("next_choice", np.int64),
        ("plan", PLAN),
    ],
    align=True,
)


@inline
def begin(game: Record) -> None:
    """Forgets the previous game."""
    game.moves = game.decisions = game.next_choice = game.plan.length = 0
    game.phase, game.prepared = NO_PHASE, False


def decide(game: Record, mind: Mind) -> int:
    """The mind's own `decide`. The choice is made when compiling, so each policy gets its own driver."""
    raise NotImplementedError("only compiled code can call this")


@overload(decide, strict=False, jit_options={"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True})
def _decide_by_type(game: Any, mind: Any) -> Any:
    return mind.instance_class.decide


@kernel
def next_decision(game: Record, mind: Mind, first: bool) -> int:
    """`decide`, for the Python driver."""
    if first:
        begin(game)
    return decide(game, mind)
