"""The face-down score: the log-odds of winning from a view, for a player who takes the best-scored step.

The network has the face-up one's shape, with the longer table of `features`. `scripts/training/face_down.py`
makes the weights.
"""

from pathlib import Path

from crescent_cli.engine.face_down.features import ROWS, describer
from crescent_cli.engine.face_down.view import UNSEEN_CARDS, UnseenCards, try_reshuffle
from crescent_cli.engine.native.jit import inline, inner, shared
from crescent_cli.engine.network.evaluation import (
    LOST_SCORE,
    SCORE_SCALE,
    SUMS,
    WON_SCORE,
    Sums,
    Weights,
    add_to_suit,
    network_for,
    new_scorer,
    score_from,
    weights_type,
)
from crescent_cli.engine.position import POSITION, Moves, Position
from crescent_cli.engine.records import new_record, record_type
from crescent_cli.engine.search.planner import EXPERT_LIMITS, SCRATCH, Planner, prepare_by
from crescent_cli.engine.steps import new_finder

VIEW_WEIGHTS = weights_type(ROWS)
VIEW_WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_SCRATCH = record_type(**SCRATCH, unseen=UNSEEN_CARDS, unseen_reshuffled=UNSEEN_CARDS)

_add_all_rows = describer(add_to_suit)


def new_view_planner(weights: Weights) -> Planner:
    return Planner(new_finder(EXPERT_LIMITS, wide=True), new_scorer(weights), new_record(_SCRATCH))


@inline
def evaluate_view(planner: Planner, view: Position) -> int:
    """The view's score, on the scale of the face-up one. `scratch.unseen` must describe the view."""
    return _evaluate_view(planner.scorer.weights, planner.scorer.sums, view, planner.scratch.unseen)


@inner
def score_view_reshuffled(planner: Planner, view: Position) -> int:
    """The score of reshuffling now. The result stays in the scratch space."""
    scorer = planner.scorer
    scratch = planner.scratch
    try_reshuffle(view, scratch.unseen, scratch.reshuffled, scratch.unseen_reshuffled)
    return _evaluate_view(scorer.weights, scorer.sums, scratch.reshuffled, scratch.unseen_reshuffled)


@inner
def prepare_view(planner: Planner, view: Position, moves: Moves) -> int:
    """As `prepare_reshuffle`, by the face-down score."""
    return prepare_by(score_view_reshuffled, planner, view, moves)


@shared(VIEW_WEIGHTS, SUMS, POSITION, UNSEEN_CARDS, returns=int)
def _evaluate_view(weights: Weights, sums: Sums, view: Position, unseen: UnseenCards) -> int:
    if view.cards_left == 0:
        return WON_SCORE
    network = network_for(weights, view)
    unfinishable = _add_all_rows(view, unseen, (sums, network))
    score = score_from(sums, network)
    return LOST_SCORE - view.cards_left * SCORE_SCALE if unfinishable and view.reshuffles == 0 else score
