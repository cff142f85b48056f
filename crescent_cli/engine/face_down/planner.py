"""What `sampler` and its training share: the score of a reshuffle, and the best way into one."""

import numpy as np

from crescent_cli.engine.arrangements import ROOT, extend_survey, write_route
from crescent_cli.engine.convert import new_record
from crescent_cli.engine.face_down.evaluation import evaluate_view, new_view_scorer
from crescent_cli.engine.face_down.unseen import UNSEEN, Unseen, try_reshuffle
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inner
from crescent_cli.engine.position import MOVE, POSITION, SUIT_COUNT, Moves, Position, Record, move_card
from crescent_cli.engine.search.planner import EXPERT_SIGHT, PREPARATIONS, Planner
from crescent_cli.engine.steps import MAX_DECISION, new_finder, survey_suit

SCRATCH = np.dtype(
    [
        ("score", np.int64),  # at the end of the last plan
        ("unseen", UNSEEN),  # of the view that is being planned from
        ("trial", POSITION),
        ("reshuffled", POSITION),
        ("unseen_reshuffled", UNSEEN),
        ("route", MOVE, MAX_DECISION),
        ("moves", MOVE, MAX_DECISION),
    ],
    align=True,
)


def new_view_planner(weights: Record) -> Planner:
    return Planner(new_finder(EXPERT_SIGHT, wide=True), new_view_scorer(weights), new_record(SCRATCH))


@inner
def score_reshuffled(planner: Planner, view: Position, unseen: Unseen) -> int:
    """The score of reshuffling now. The result stays in the scratch space."""
    scratch = planner.scratch
    try_reshuffle(view, unseen, scratch.reshuffled, scratch.unseen_reshuffled)
    return evaluate_view(planner.scorer, scratch.reshuffled, scratch.unseen_reshuffled)


@inner
def prepare_view(planner: Planner, view: Position, unseen: Unseen, moves: Moves) -> int:
    """Rearranges the suits, one after another, for the best score after a reshuffle.

    Plays the moves on `view`, but not the reshuffle. Writes them, and returns how many.
    """
    survey, trial, route, count = (
        planner.finder.survey,
        planner.scratch.trial,
        planner.scratch.route,
        as_int(0),
    )
    best = score_reshuffled(planner, view, unseen)
    for suit in range(SUIT_COUNT):
        survey_suit(planner.finder, view, suit)
        choice = index = as_int(ROOT)
        while index < min(survey.count, PREPARATIONS):
            if survey.count < PREPARATIONS:
                extend_survey(survey, index)
            if index != ROOT:
                copy_record(trial, view)
                for at in range(write_route(survey, index, route, as_int(0))):
                    move_card(trial, route[at])
                score = score_reshuffled(planner, trial, unseen)
                if score > best:
                    best, choice = score, index
            index += 1
        start, count = count, write_route(survey, choice, moves, count)
        for at in range(start, count):
            move_card(view, moves[at])
    return count
