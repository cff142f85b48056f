"""Any mind under the face-down rule. It is handed the view, and never the position."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.convert import new_record
from crescent_cli.engine.face_down.view import WATCH, begin_watch, look
from crescent_cli.engine.minds import Memory, Mind, decide
from crescent_cli.engine.position import POSITION, Moves, Position


class FaceDownMind(NamedTuple):
    inner: Mind
    seen: Position
    reshuffles: int  # at the deal: a strategy may spend some before the first decision

    def memory_type(self) -> np.dtype:
        return np.dtype([("inner", self.inner.memory_type()), ("watch", WATCH), ("begun", bool)], align=True)

    @staticmethod
    def decide(mind: "FaceDownMind", pos: Position, memory: Memory, moves: Moves) -> int:
        if not memory.begun:
            begin_watch(memory.watch, pos)
            memory.watch.reshuffles, memory.begun = mind.reshuffles, True
        look(memory.watch, pos, mind.seen)
        return decide(mind.inner, mind.seen, memory.inner, moves)


def face_down(mind: Mind, reshuffles: int) -> FaceDownMind:
    return FaceDownMind(mind, new_record(POSITION), reshuffles)
