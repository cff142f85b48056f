"""What the players that use the score share: the best step, and the best way into a reshuffle."""

from collections.abc import Callable
from typing import Any, NamedTuple

from crescent_cli.engine.arrangements import ROOT, extend_survey, write_route
from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inner, pasted
from crescent_cli.engine.network.evaluation import SCORE_SCALE, Scorer, evaluate, new_scorer, trained_weights
from crescent_cli.engine.position import MOVE, POSITION, Moves, Position, move_card, reshuffle
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.engine.steps import (
    MAX_DECISION,
    Finder,
    StepLimits,
    new_finder,
    suit_steps,
    survey_suit,
    take_step,
)

NO_SCORE = -(2**62)
# Fewer than about 36 arrangements cannot finish a suit that has all gone onto one pile: a common ending.
EXPERT_LIMITS = StepLimits(arrangements=48, ways=1)
GOOD_ENOUGH = 4 * SCORE_SCALE
"""A 98% chance. Looking on for a better step would take a third longer, for under a point of wins."""
PREPARATIONS = 16
"""Arrangements of each suit to try before a reshuffle. No route to one has as many moves."""

SCRATCH: dict[str, Any] = {
    "trial": POSITION,
    "reshuffled": POSITION,
    "route": (MOVE, MAX_DECISION),
    "moves": (MOVE, MAX_DECISION),
}


class Planner(NamedTuple):
    finder: Finder
    scorer: Scorer
    scratch: Record


def new_planner(limits: StepLimits = EXPERT_LIMITS, *, wide: bool = False) -> Planner:
    scratch = new_record(record_type(**SCRATCH))
    return Planner(new_finder(limits, wide=wide), new_scorer(trained_weights()), scratch)


@inner
def best_step(planner: Planner, pos: Position, moves: Moves) -> int:
    """Writes the moves of the best step, or of a good enough one. Returns how many, 0 if there is none."""
    trial = planner.scratch.trial
    best = NO_SCORE
    length = 0
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, pos, suit)
        for index in range(as_int(steps.count)):
            copy_record(trial, pos)
            count = take_step(trial, steps, index, planner.scratch.moves)
            score = evaluate(planner.scorer, trial)
            if score > best:
                best = score
                length = count
                for at in range(count):
                    moves[at] = planner.scratch.moves[at]
        if best >= GOOD_ENOUGH:
            break
    return length


@inner
def prepare_reshuffle(planner: Planner, pos: Position, moves: Moves) -> int:
    """Rearranges the suits, one after another, for the best score after a reshuffle.

    Plays the moves on `pos`, but not the reshuffle. Writes them, and returns how many.
    """
    return prepare_by(score_reshuffled, planner, pos, moves)


@pasted
def prepare_by(score_after: Callable, planner: Planner, pos: Position, moves: Moves) -> int:
    """`prepare_reshuffle` with any function in place of `score_reshuffled`."""
    survey = planner.finder.survey
    trial = planner.scratch.trial
    route = planner.scratch.route
    best = score_after(planner, pos)
    count = as_int(0)
    for suit in range(SUIT_COUNT):
        survey_suit(planner.finder, pos, suit)
        choice = index = as_int(ROOT)
        while index < min(survey.count, PREPARATIONS):
            if survey.count < PREPARATIONS:
                extend_survey(survey, index)
            if index != ROOT:
                copy_record(trial, pos)
                for at in range(write_route(survey, index, route, as_int(0))):
                    move_card(trial, route[at])
                score = score_after(planner, trial)
                if score > best:
                    best = score
                    choice = index
            index += 1
        start = count
        count = write_route(survey, choice, moves, count)
        for at in range(start, count):
            move_card(pos, moves[at])
    return count


@inner
def score_reshuffled(planner: Planner, pos: Position) -> int:
    """The score of reshuffling now."""
    copy_record(planner.scratch.reshuffled, pos)
    reshuffle(planner.scratch.reshuffled)
    return evaluate(planner.scorer, planner.scratch.reshuffled)
