"""The solver's first try: one game, played like a hasty `expert`. Most deals need nothing more."""

import numpy as np

from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import bound, inline, kernel
from crescent_cli.engine.network.evaluation import LOST_SCORE, SCORE_SCALE
from crescent_cli.engine.position import MOVE, POSITION, RESHUFFLE_CODE, Moves, Position, move_card, reshuffle
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search.beam import MAX_PLAN
from crescent_cli.engine.search.meter import Meter, new_meter
from crescent_cli.engine.search.planner import (
    EXPERT_SIGHT,
    Planner,
    best_step,
    new_planner,
    prepare_reshuffle,
    score_reshuffled,
)
from crescent_cli.engine.steps import MAX_DECISION

# Chosen on seed 1000 for the least time in all, counting the beams that follow a miss.
SURE_ENOUGH = 2 * SCORE_SCALE
"""It takes the first suit's step that scores this much."""
RESHUFFLE_GAIN = SCORE_SCALE
"""In a game that is not sure enough, it reshuffles early for a score that is this much higher."""


class Opening:
    """Reusable, for one thread. Making one compiles or loads its kernel."""

    def __init__(self) -> None:
        self._pos, self._line = new_record(POSITION), np.empty(MAX_PLAN * MAX_DECISION, MOVE)
        scratch = new_planner(EXPERT_SIGHT, good_enough=SURE_ENOUGH), self._pos, self._line
        self._play = bound(_play, scratch, self._pos, new_meter())

    def search(self, pos: Position, meter: Meter) -> Moves | None:
        """The move codes of a win, or None if the game is lost or the meter runs out. A step is a node."""
        count = self._play(pos, meter)
        return self._line[:count].copy() if self._pos["cards_left"] == 0 else None


@kernel
def _play(planner: Planner, pos: Position, line: Moves, start: Position, meter: Meter) -> int:
    """Plays on `pos`, and writes the moves. Like a plan, a game has at most MAX_PLAN decisions."""
    copy_record(pos, start)
    end = as_int(0)
    while pos.cards_left and meter.nodes < meter.limit:
        meter.nodes += 1
        count = best_step(planner, pos, line[end:])
        if pos.reshuffles and (count == 0 or _gains_by_reshuffling(planner, pos)):
            end += prepare_reshuffle(planner, pos, line[end:])
            reshuffle(pos)
            line[end] = RESHUFFLE_CODE
            end += 1
        elif planner.scratch.score > LOST_SCORE:
            for at in range(end, end + count):
                move_card(pos, line[at])
            end += count
        else:
            break
    return end


@inline
def _gains_by_reshuffling(planner: Planner, pos: Position) -> bool:
    scratch = planner.scratch
    return (
        scratch.score < scratch.good_enough
        and score_reshuffled(planner, pos) > scratch.score + RESHUFFLE_GAIN
    )
