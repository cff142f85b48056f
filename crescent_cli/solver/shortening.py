"""Makes a win short enough for a person to follow.

A win has a move for each card on the piles, and all its other moves are *waste*. A beam over steps ranks
positions by their score, less a price for the waste so far. It only ever replaces a win by a shorter one,
so it is free to take risks and fail.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.convert import to_codes, to_moves, to_position
from crescent_cli.engine.layout import LAYOUT, lay_out, unanchored_suits
from crescent_cli.engine.native.jit import inner, kernel, pasted
from crescent_cli.engine.network.evaluation import LOST_SCORE, SCORE_SCALE, evaluate
from crescent_cli.engine.position import MOVE, RESHUFFLE_CODE, Moves, Position, reshuffle
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search import beam
from crescent_cli.engine.search.beam import PLAN, RESHUFFLE_CHOICE, BeamSearch, Plan
from crescent_cli.engine.search.meter import Meter
from crescent_cli.engine.search.planner import new_planner
from crescent_cli.engine.search.shortlist import Node, Shortlist, clear, has_room_for, offer
from crescent_cli.engine.steps import Sight
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.solver.detours import without_detours

MAX_LINE = 400
"""The beam looks only for wins of fewer moves."""
_FIELDS = {"price": np.int64, "reserve": np.int64, "to_beat": np.int64, "layout": LAYOUT}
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
        search, rest = beam.new_search(planner, attempt.width, 1, **_FIELDS), np.empty(MAX_LINE, MOVE)
        search.state["price"] = attempt.price * SCORE_SCALE
        search.state["reserve"] = attempt.reserve * SCORE_SCALE
        search.state["to_beat"] = min(len(best) - kept, MAX_LINE)
        if length := _shorter_win(search, to_position(later), meter, new_record(PLAN), rest):
            best = without_detours(start, np.concatenate([best[:kept], rest[:length]]))
    return to_moves(best)


@kernel
def _shorter_win(search: BeamSearch, pos: Position, meter: Meter, plan: Plan, moves: Moves) -> int:
    """Plays a win of fewer than `to_beat` moves, if it finds one. Writes the moves, and returns how many."""
    # An end's merit is minus its length, so none is good enough.
    search.state.good_enough, count = 0, 0
    beam.run_beam(search, pos, meter, _rank_child, _rank_reshuffle, _stop_unless_affordable)
    beam.write_best_plan(search.trail, plan)
    for number in range(plan.length):
        choice = plan.choices[number]
        if choice == RESHUFFLE_CHOICE:
            reshuffle(pos)
            moves[count] = RESHUFFLE_CODE
            count += 1
        else:
            step = search.planner.scratch.moves
            for at in range(beam.take_chosen_step(search.planner, pos, choice, step)):
                moves[count] = step[at]
                count += 1
    return count


@inner
def _rank_child(search: BeamSearch, next_level: Shortlist) -> None:
    state, child = search.state, search.state.child
    fewest = child.moves + child.pos.cards_left
    if fewest >= state.to_beat:
        return
    score = evaluate(search.planner.scorer, child.pos)
    merit = score - state.price * fewest + state.reserve * child.pos.reshuffles
    if child.pos.cards_left == 0:
        state.to_beat = fewest
        beam.offer_end(search, child, -fewest)
    elif score > LOST_SCORE and has_room_for(next_level, merit):
        lay_out(child.pos, state.layout)
        if not unanchored_suits(state.layout):
            offer(next_level, child, merit)


@pasted
def _rank_reshuffle(search: BeamSearch, next_level: Shortlist, node: Node, stuck: bool) -> None:
    if node.pos.reshuffles:
        reshuffle(search.state.child.pos)
        _rank_child(search, next_level)


@pasted
def _stop_unless_affordable(search: BeamSearch, next_level: Shortlist, meter: Meter) -> None:
    """Half a level would be wasted, and a narrower attempt may have a use for those nodes."""
    if meter.nodes + next_level.sizes.count > meter.limit:
        clear(next_level)
