"""The built-in policies, compiled, and how the driver asks any of them for a decision.

A compiled policy is a named tuple of its parameters and scratch space, with two methods.
`memory_type()` gives the type of a record for all that it remembers of a game. That record starts as zeros
and is copied with the game, so a copy plays on exactly as the original would. The other is `decide`.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from crescent_cli.engine.native.jit import OPTIONS
from crescent_cli.engine.position import Moves, Position
from crescent_cli.engine.records import Record, record_type

EnginePolicy = Any
Memory = Record
NO_MEMORY = record_type(nothing=np.bool_)  # numba takes no empty record
ASKS_TO_RESHUFFLE = -1
"""An answer of `decide`. The policy offers no move, but if the strategy refuses, it is asked again."""


def decide(policy: EnginePolicy, pos: Position, memory: Memory, moves: Moves) -> int:
    """Writes at most `MAX_DECISION` moves, and returns how many: 0 when stuck. Leaves `pos` as it is.

    This calls the policy's static method of the same name, chosen when compiling.
    """
    raise NotImplementedError("only compiled code can call this")


@overload(decide, strict=False, jit_options={**OPTIONS, "forceinline": True, "no_cfunc_wrapper": True})
def _decide_by_type(policy: Any, pos: Any, memory: Any, moves: Any) -> Any:
    return policy.instance_class.decide
