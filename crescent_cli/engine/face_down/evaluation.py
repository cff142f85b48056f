"""The face-down score: the log-odds of winning from a view, for a player who takes the best-scored step.

The network has the face-up one's shape, with the longer table of `features`. `scripts/train_face_down.py`
makes the weights.
"""

from pathlib import Path

import numpy as np

from crescent_cli.engine.convert import aligned_copy
from crescent_cli.engine.face_down.features import ROWS, describer
from crescent_cli.engine.face_down.unseen import UNSEEN, Unseen
from crescent_cli.engine.native.jit import inline, shared
from crescent_cli.engine.network.evaluation import (
    LOST_SCORE,
    SCORE_SCALE,
    SUMS,
    WON_SCORE,
    Scorer,
    Sums,
    Weights,
    add_to_suit,
    network_for,
    score_from,
    weights_type,
)
from crescent_cli.engine.position import POSITION, Position

VIEW_WEIGHTS = weights_type(ROWS)
VIEW_WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

_add_all_rows = describer(add_to_suit)


def new_view_scorer(weights: Weights) -> Scorer:
    return Scorer(weights, aligned_copy(np.zeros(1, SUMS))[0])


@inline
def evaluate_view(scorer: Scorer, view: Position, unseen: Unseen) -> int:
    """The view's score, on the scale of the face-up one."""
    return _evaluate_view(scorer.weights, scorer.sums, view, unseen)


@shared(VIEW_WEIGHTS, SUMS, POSITION, UNSEEN, returns=int)
def _evaluate_view(weights: Weights, sums: Sums, view: Position, unseen: Unseen) -> int:
    if view.cards_left == 0:
        return WON_SCORE
    network = network_for(weights, view)
    unanchored = _add_all_rows(view, unseen, (sums, network))
    score = score_from(sums, network)
    return LOST_SCORE - view.cards_left * SCORE_SCALE if unanchored and view.reshuffles == 0 else score
