"""Playing ahead: a line of `master`'s decisions, in which it gets each reshuffle that it asks for."""

import numpy as np

from crescent_cli.engine.dealer import mix
from crescent_cli.engine.master.choosing import MIND, NO_MERIT, Chooser, catch_up, choose
from crescent_cli.engine.master.tuning import SCORE_PER_POINT
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.network.evaluation import LOST_SCORE
from crescent_cli.engine.policies import ASKS_TO_RESHUFFLE
from crescent_cli.engine.position import MOVE, POSITION, RESHUFFLE_CODE, Position, move_card, reshuffle
from crescent_cli.engine.records import Record, record_type
from crescent_cli.engine.search.beam import MAX_PLAN
from crescent_cli.engine.steps import MAX_DECISION

MAX_LINE = 2048 + MAX_DECISION
"""A line stops when another decision might not fit. A whole game has about 200 moves."""

LOST_POINTS = LOST_SCORE // SCORE_PER_POINT

LINE = record_type(
    pos=POSITION,  # at its end, as is the mind
    mind=MIND,
    decisions=np.int64,
    start=(np.int16, MAX_PLAN + 1),  # decision i is moves[start[i] : start[i + 1]]
    moves=(MOVE, MAX_LINE),
)
Line = Record


@inner
def play_ahead(chooser: Chooser, line: Line, horizon: int) -> int:
    """Plays from the line's position and mind, for up to `horizon` decisions. Returns the score at the end.

    It stops once the finisher rule has lost the game. A line that ends stuck has NO_MERIT.
    """
    pos, mind = line.pos, line.mind
    line.decisions = 0
    end = as_int(0)
    catch_up(chooser, pos, mind)
    while pos.cards_left and line.decisions < horizon and end + MAX_DECISION <= MAX_LINE:
        count = choose(chooser, pos, mind)
        if count == 0:
            return NO_MERIT
        if count == ASKS_TO_RESHUFFLE:
            reshuffle(pos)
            catch_up(chooser, pos, mind)
            line.moves[end] = RESHUFFLE_CODE
            end += 1
        for at in range(count):
            move_card(pos, chooser.scratch.moves[at])
            line.moves[end] = chooser.scratch.moves[at]
            end += 1
        line.decisions += 1
        line.start[line.decisions] = end
        if mind.score < LOST_POINTS:
            break
    return mind.score


@inline
def play_out(chooser: Chooser, line: Line, start: Position, number: int, noise: int) -> bool:
    """Plays a whole game, whose number seeds its noise. Says whether it was won."""
    copy_record(line.pos, start)
    line.mind.phases_left = 0
    line.mind.noise = noise
    line.mind.random = mix(number)
    play_ahead(chooser, line, as_int(MAX_PLAN))
    return line.pos.cards_left == 0
