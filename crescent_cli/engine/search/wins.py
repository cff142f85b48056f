"""Looking for a win with a beam, guided by the score.

Between reshuffles it takes only steps. Each phase starts from the positions that score best once reshuffled.
"""

import sys

import numpy as np

from crescent_cli.engine.dealer import draw, mix
from crescent_cli.engine.layout import LAYOUT, lay_out, unfinishable_suits
from crescent_cli.engine.native.binding import bound
from crescent_cli.engine.native.intrinsics import copy_record, wrapping_add
from crescent_cli.engine.native.jit import inline, kernel, pasted
from crescent_cli.engine.network.evaluation import LOST_SCORE, SCORE_SCALE, evaluate
from crescent_cli.engine.position import MOVE, POSITION, RESHUFFLE_CODE, Moves, Position, reshuffle
from crescent_cli.engine.records import Array, new_record
from crescent_cli.engine.search import beam
from crescent_cli.engine.search.planner import (
    Planner,
    new_planner,
    prepare_reshuffle,
    score_reshuffled,
)
from crescent_cli.engine.search.shortlist import Node, Shortlist, clear, has_room_for, offer
from crescent_cli.engine.steps import MAX_DECISION, StepLimits

EXITS_PER_WIDTH = 2
_FIXED_BYTES, _BYTES_PER_WIDTH = 1_734_752, 4_096


def new_win_search(planner: Planner, width: int, *, patient: bool) -> beam.BeamSearch:
    """A `patient` search reshuffles only when stuck, and plays lost games out."""
    fields = {"patient": np.bool_, "noise": np.int64, "seed": np.int64, "layout": LAYOUT}
    search = beam.new_search(planner, width, EXITS_PER_WIDTH * width, **fields)
    search.state["patient"] = patient
    search.state["good_enough"] = 0  # an end's merit is minus its cards
    return search


class WinSearch:
    """A reusable search for a win. Making one compiles or loads its kernel."""

    def __init__(self, width: int, limits: StepLimits) -> None:
        self._search = new_win_search(new_planner(limits, wide=width > 1), width, patient=False)
        self._moves = np.empty(beam.MAX_PLAN * MAX_DECISION, MOVE)
        scratch = self._search, new_record(beam.PLAN), self._moves
        self._find_win = bound(_find_win, scratch, new_record(POSITION), beam.new_meter())

    @staticmethod
    def memory(width: int) -> int:
        """The bytes to allow for a beam of this width, leaving out the far end of the trail, seldom touched.

        It decides which beams a memory limit admits, so stored rows rest on these very numbers.
        """
        return _FIXED_BYTES + width * _BYTES_PER_WIDTH if width <= beam.MAX_WIDTH else sys.maxsize

    def search(self, pos: Position, meter: beam.Meter, noise: float = 0, seed: int = 0) -> Array | None:
        """The move codes of a win, or None if it finds none before the meter runs out.

        Up to `noise`, in log-odds, is added to every score, so that each `seed` tries other lines.
        """
        self._search.state["noise"] = noise * SCORE_SCALE
        self._search.state["seed"] = seed
        count = self._find_win(pos, meter)
        return self._moves[:count].copy() if count >= 0 else None


@kernel
def _find_win(
    search: beam.BeamSearch, plan: beam.Plan, moves: Moves, root: Position, meter: beam.Meter
) -> int:
    if not find_plan(search, root, meter, plan):
        return -1
    pos = search.state.child.pos
    count = 0
    copy_record(pos, root)
    for at in range(plan.length):
        count += follow(search.planner, pos, plan.choices[at], moves[count:])
        if plan.choices[at] == beam.RESHUFFLE_CHOICE:
            reshuffle(pos)
            moves[count] = RESHUFFLE_CODE
            count += 1
    return count


@pasted
def follow(planner: Planner, pos: Position, choice: int, moves: Moves) -> int:
    """Plays a plan's choice, short of any reshuffle itself. Writes the moves, and returns how many."""
    if choice == beam.RESHUFFLE_CHOICE:
        return prepare_reshuffle(planner, pos, moves)
    return beam.take_chosen_step(planner, pos, choice, moves)


@pasted
def find_plan(search: beam.BeamSearch, root: Position, meter: beam.Meter, plan: beam.Plan) -> bool:
    """Writes the plan that leaves the fewest cards. Returns whether it wins."""
    clear(search.exits)
    beam.run_beam(search, root, meter, _rank_step, _put_aside_or_end, _reshuffle_exits)
    beam.write_best_plan(search.trail, plan)
    return search.state.best == 0


@pasted
def _rank_step(search: beam.BeamSearch, next_level: Shortlist) -> None:
    if beam.is_new(search, search.state.child.pos):
        _offer_child(search, next_level)


@pasted
def _put_aside_or_end(search: beam.BeamSearch, next_level: Shortlist, node: Node, stuck: bool) -> None:
    """Exits are ranked before the costly preparation of their reshuffle."""
    if node.pos.reshuffles and node.pos.cards_left:
        if stuck or not search.state.patient:
            offer(search.exits, search.state.child, score_reshuffled(search.planner, node.pos))
    elif stuck:
        beam.offer_end(search, node, -node.pos.cards_left)


@pasted
def _reshuffle_exits(search: beam.BeamSearch, next_level: Shortlist, meter: beam.Meter) -> None:
    if next_level.sizes.count == 0:
        child = search.state.child
        for index in range(search.exits.sizes.count):
            copy_record(child, search.exits.nodes[index])
            prepare_reshuffle(search.planner, child.pos, search.planner.scratch.moves[:])
            reshuffle(child.pos)
            _offer_child(search, next_level)
        clear(search.exits)


@inline
def _offer_child(search: beam.BeamSearch, next_level: Shortlist) -> None:
    state = search.state
    score = evaluate(search.planner.scorer, search.state.child.pos)
    if score > LOST_SCORE:
        score += draw(wrapping_add(mix(state.seed), score), state.noise)
        # The score has only the finisher rule's simplest case. The whole rule is worth it for these few.
        if has_room_for(next_level, score):
            lay_out(state.child.pos, state.layout)
            if unfinishable_suits(state.layout):
                score += 2 * LOST_SCORE
    if score > LOST_SCORE or state.patient:
        offer(next_level, state.child, score)
