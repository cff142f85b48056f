"""The policy `sampler`, which is given nothing but the view, and its advice for a person.

It runs a beam over the steps that can be foreseen: a line ends where it turns a card, reshuffles or ends the
game. The score of such an end is already the mean over the cards that may turn up, so none need be dealt.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import UNSEEN_CARD
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.face_down import evaluation
from crescent_cli.engine.face_down.view import count_unseen
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inner, kernel, pasted
from crescent_cli.engine.network.evaluation import (
    LOST_SCORE,
    PHASES,
    SCORE_SCALE,
    WON_SCORE,
    chance,
    trained_weights,
)
from crescent_cli.engine.policies import Memory
from crescent_cli.engine.policies.asking import decision
from crescent_cli.engine.position import POSITION, Moves, Position, piles_showing
from crescent_cli.engine.records import new_record, record_type
from crescent_cli.engine.search import beam
from crescent_cli.engine.search.beam import PLAN, RESHUFFLE_CHOICE, BeamSearch, Meter, Plan, new_meter
from crescent_cli.engine.search.planner import GOOD_ENOUGH, Planner
from crescent_cli.engine.search.shortlist import Node, Shortlist, offer
from crescent_cli.engine.steps import tidy
from crescent_cli.errors import InputError
from crescent_cli.game.board import View
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.playback import after

SURE = 7 * SCORE_SCALE // 2
"""A 97% chance. A step this good is taken without a search."""
ADVICE_EFFORT = 32
MEMORY = record_type(
    reshuffles=np.int64,  # left when the plan was made
    next_choice=np.int64,
    plan=PLAN,
    prepared=np.bool_,
)


class Sampler(NamedTuple):
    search: BeamSearch
    meter: Meter  # without a limit
    effort: int
    trial: Position

    def memory_type(self) -> np.dtype:
        return MEMORY

    @staticmethod
    def decide(policy: "Sampler", view: Position, memory: Memory, moves: Moves) -> int:
        """It is stuck, too, when it prefers a reshuffle to every step."""
        if memory.reshuffles != view.reshuffles:
            memory.reshuffles = view.reshuffles
            memory.next_choice = memory.plan.length
            memory.prepared = False
        if memory.prepared:
            return 0
        planner = policy.search.planner
        count_unseen(view, planner.scratch.unseen)
        if memory.next_choice == memory.plan.length:
            # The more reshuffles are left, the more cards are unseen, and the less a search is worth.
            _plan(policy.search, view, policy.meter, max(policy.effort >> view.reshuffles, 1), memory.plan)
            memory.next_choice = 0
        choice = memory.plan.choices[memory.next_choice]
        memory.next_choice += 1
        copy_record(policy.trial, view)
        if choice != RESHUFFLE_CHOICE:
            return beam.take_chosen_step(planner, policy.trial, choice, moves)
        memory.prepared = True
        return evaluation.prepare_view(planner, policy.trial, moves) if view.reshuffles else 0


def new_sampler(effort: int) -> Sampler:
    weights = trained_weights(evaluation.VIEW_WEIGHTS, evaluation.VIEW_WEIGHTS_FILE)
    search = beam.new_search(evaluation.new_view_planner(weights), effort, one_step=np.bool_)
    return Sampler(search, new_meter(), effort, new_record(POSITION))


@inner
def _plan(search: BeamSearch, view: Position, meter: Meter, width: int, plan: Plan) -> None:
    """Writes the line with the best end. `width` is at most that of the search.

    `RESHUFFLE_CHOICE` ends a line that has no step left, even if no reshuffle is left either.
    """
    state = search.state
    search.level.sizes.capacity = search.next_level.sizes.capacity = width
    # First a look at the next step alone, which is all that a clear position needs.
    for one_step in (True, False):
        state.one_step = one_step
        state.good_enough = GOOD_ENOUGH if one_step else WON_SCORE
        beam.run_beam(search, view, meter, _rank_step, _rank_reshuffle, _keep_level)
        if width == 1 or not LOST_SCORE < state.best < SURE:
            break
    beam.write_best_plan(search.trail, plan)


@pasted
def _rank_step(search: BeamSearch, next_level: Shortlist) -> None:
    child = search.state.child
    if beam.is_new(search, child.pos):
        score = evaluation.evaluate_view(search.planner, child.pos)
        turns_a_card = piles_showing(child.pos, 1 << UNSEEN_CARD)
        if search.state.one_step or turns_a_card or not LOST_SCORE < score < WON_SCORE:
            beam.offer_end(search, child, score)
        else:
            offer(next_level, child, score)


@pasted
def _rank_reshuffle(search: BeamSearch, next_level: Shortlist, node: Node, stuck: bool) -> None:
    # One network serves for three reshuffles and more, so it cannot tell what spending one of those costs.
    if node.pos.reshuffles and (stuck or node.pos.reshuffles < PHASES):
        beam.offer_end(search, search.state.child, evaluation.score_view_reshuffled(search.planner, node.pos))
    elif stuck:
        beam.offer_end(search, search.state.child, LOST_SCORE - node.pos.cards_left * SCORE_SCALE)


@pasted
def _keep_level(search: BeamSearch, next_level: Shortlist, meter: Meter) -> None:
    pass


class Suggestion(NamedTuple):
    moves: list[Move]
    """A step, or moves that prepare a reshuffle and then the reshuffle. Empty if neither is left."""
    chance: float
    """An estimate of the chance of winning, and no proof."""


def advise(view: View) -> Suggestion:
    """Depends only on the cards that the view shows and on its rules. Every top card must be known."""
    if view.turned:
        raise InputError(f"the top card of pile {view.turned[0]} has not been named")
    if view.won:
        return Suggestion([], 1.0)
    policy = new_sampler(ADVICE_EFFORT)
    memory = new_record(MEMORY)
    moves = decision(policy, view, memory)
    if memory["prepared"] and view.reshuffles:
        moves.append(RESHUFFLE)
    return Suggestion(moves, chance(int(policy.search.state["best"]) / SCORE_SCALE))


def chance_at_a_turn(view: View, moves: Sequence[Move]) -> float:
    """After moves of which the last turns a card or reshuffles, and before what it turns is seen."""
    reshuffles = moves[-1] == RESHUFFLE
    end = to_position(after(view, moves[:-1] if reshuffles else moves))
    return chance(_score_at_a_turn(new_sampler(1).search.planner, end, reshuffles) / SCORE_SCALE)


@kernel
def _score_at_a_turn(planner: Planner, view: Position, reshuffles: bool) -> int:
    count_unseen(view, planner.scratch.unseen)
    if reshuffles:
        return evaluation.score_view_reshuffled(planner, view)
    tidy(view, planner.scratch.moves, as_int(0))  # as its own steps end
    return evaluation.evaluate_view(planner, view)
