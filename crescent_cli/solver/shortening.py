"""Makes a win short enough for a person to follow.

A win has a move for each card on the piles, and all its other moves are *waste*. A beam over steps ranks
positions by their score, less a price for the waste so far. It only ever replaces a win by a shorter one,
so it is free to take risks and fail.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.anchors import unanchored_suits
from crescent_cli.engine.convert import new_record, to_codes, to_moves, to_position
from crescent_cli.engine.layout import LAYOUT, lay_out
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.network.evaluation import LOST_SCORE, SCORE_SCALE, evaluate
from crescent_cli.engine.position import (
    MOVE,
    POSITION,
    RESHUFFLE_CODE,
    SUIT_COUNT,
    Moves,
    Position,
    Record,
    reshuffle,
)
from crescent_cli.engine.search.meter import Meter
from crescent_cli.engine.search.planner import Planner, new_planner
from crescent_cli.engine.search.shortlist import Shortlist, clear, has_room_for, new_shortlist, offer
from crescent_cli.engine.steps import Sight, suit_steps, take_step
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.solver.detours import without_detours

Line = Record
Search = Record

MAX_LINE = 400
"""The beam looks only for wins of fewer moves, and checks that before it adds to a line."""
LINE = np.dtype([("pos", POSITION), ("length", np.int64), ("moves", MOVE, MAX_LINE)], align=True)
SEARCH = np.dtype(
    [("price", np.int64), ("reserve", np.int64), ("child", LINE), ("best", LINE), ("layout", LAYOUT)],
    align=True,
)
_SIGHT = Sight(arrangements=48, ways=2)


class Attempt(NamedTuple):
    """One run of the beam."""

    width: int
    price: float
    """Of a wasted move, in log-odds. A low price finds a win more often, and a high one a shorter win."""
    reserve: float
    """Log-odds for each reshuffle in hand, which saves moves later that the score does not count."""
    kept: float = 0
    """The share of the best line so far that is played before the beam starts."""


class Effort(NamedTuple):
    """Attempts to make in turn, until the nodes run out."""

    nodes: int
    attempts: tuple[Attempt, ...]


# A careful attempt comes first. Later starts help most where the first moves of a win are hard to find.
QUICK = Effort(
    1_500,
    (Attempt(4, 0.3, 1), Attempt(6, 0.7, 1.5), Attempt(4, 0.5, 1, kept=0.25), Attempt(4, 0.5, 1, kept=0.5)),
)
THOROUGH = Effort(
    45_000,
    (
        *QUICK.attempts,
        *(Attempt(16, 0.4, 1, kept) for kept in (0, 0.15, 0.3)),
        Attempt(100, 0.7, 1),
        Attempt(200, 1.3, 1.5),
        *(Attempt(50, 1, 1, kept) for kept in (0.15, 0.4, 0.7)),
    ),
)


def shortened(board: Board, win: list[Move], attempts: tuple[Attempt, ...], meter: Meter) -> list[Move]:
    """A win that is no longer than the one given. The caller replays it."""
    start, planner = to_position(board), new_planner(_SIGHT, wide=True)
    best = without_detours(start, to_codes(win))
    for attempt in attempts:
        kept, later = int(attempt.kept * len(best)), board.copy()
        for move in to_moves(best[:kept]):
            later.play(move)
        rest = _shorter_win(planner, to_position(later), len(best) - kept, attempt, meter)
        if rest is not None:
            best = without_detours(start, np.concatenate([best[:kept], rest]))
    return to_moves(best)


def _shorter_win(
    planner: Planner, pos: Position, to_beat: int, attempt: Attempt, meter: Meter
) -> Moves | None:
    search = new_record(SEARCH)
    search["price"], search["reserve"] = attempt.price * SCORE_SCALE, attempt.reserve * SCORE_SCALE
    search["child"]["pos"], best = pos, search["best"]
    best["length"] = to_beat = min(to_beat, MAX_LINE)
    levels = [new_shortlist(attempt.width)._replace(nodes=np.empty(attempt.width, LINE)) for _ in range(2)]
    _run_beam(planner, search, levels[0], levels[1], meter)
    return best["moves"][: best["length"]] if best["length"] < to_beat else None


@kernel
def _run_beam(planner: Planner, search: Search, level: Shortlist, later: Shortlist, meter: Meter) -> None:
    """Goes on from `search.child`, a step or a reshuffle a level, while any line could beat `search.best`."""
    child, moves = search.child, planner.scratch.moves
    clear(level)
    offer(level, child, search.price)
    while level.sizes.count and meter.nodes + level.sizes.count <= meter.limit:
        meter.nodes += level.sizes.count
        clear(later)
        for place in range(level.sizes.count):
            line = level.nodes[place]
            copy_record(child, line)
            for suit in range(SUIT_COUNT):
                steps = suit_steps(planner.finder, line.pos, suit)
                for index in range(steps.count):
                    copy_record(child.pos, line.pos)
                    _consider_child(planner, search, line, take_step(child.pos, steps, index, moves), later)
            if line.pos.reshuffles:
                copy_record(child.pos, line.pos)
                reshuffle(child.pos)
                moves[0] = RESHUFFLE_CODE
                _consider_child(planner, search, line, as_int(1), later)
        level, later = later, level


@inner
def _consider_child(planner: Planner, search: Search, parent: Line, count: int, later: Shortlist) -> None:
    """The child is its parent with `count` more moves, which are in the planner's scratch space."""
    child = search.child
    child.length = parent.length + count
    fewest = child.length + child.pos.cards_left
    if fewest >= search.best.length:
        return
    for at in range(count):
        child.moves[parent.length + at] = planner.scratch.moves[at]
    score = evaluate(planner.scorer, child.pos)
    merit = score - search.price * fewest + search.reserve * child.pos.reshuffles
    if child.pos.cards_left == 0:
        copy_record(search.best, child)
    elif score > LOST_SCORE and has_room_for(later, merit):
        lay_out(child.pos, search.layout)
        if not unanchored_suits(search.layout):
            offer(later, child, merit)
