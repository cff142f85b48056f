"""What a search of one position ends with."""

from enum import Enum, auto
from typing import NamedTuple

from crescent_cli.engine.position import Moves
from crescent_cli.solver.proofs.exact.search import Exhausted
from crescent_cli.solver.proofs.lone_suit import Unfinished
from crescent_cli.solver.proofs.room.search import NoRoom
from crescent_cli.solver.proofs.stuck import Immovable, NoFinisher

Proof = NoFinisher | Immovable | NoRoom | Unfinished | Exhausted


class Ending(Enum):
    WON = auto()
    LOST = auto()
    OUT_OF_NODES = auto()
    OUT_OF_MEMORY = auto()


class Finding(NamedTuple):
    ending: Ending
    moves: Moves = None
    """If won, the move codes. The caller replays them."""
    proof: Proof | None = None
    """If lost, the cards that this rests on. None if it is by the plain finisher rule."""
    memory_full: bool = False
    """If out of nodes, whether the exact search had already stopped for want of memory."""

    @property
    def lost(self) -> bool:
        return self.ending is Ending.LOST


def won_by(moves: Moves | None) -> Finding | None:
    return None if moves is None else Finding(Ending.WON, moves)


def lost_by(proof: Proof | None) -> Finding | None:
    return None if proof is None else Finding(Ending.LOST, proof=proof)
