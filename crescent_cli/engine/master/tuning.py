"""The constants that `master` plays by. `scripts.training.master` finds them, along with its weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from crescent_cli.engine.network.evaluation import SCORE_SCALE
from crescent_cli.engine.records import Record, new_record, record_type

TUNING_FILE = Path(__file__).with_name("tuning.json")
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

POINTS = 256
"""To one log-odds. `master` counts scores in points, which fit a lane, and shares in 1 / POINTS."""
SCORE_PER_POINT = SCORE_SCALE // POINTS

TUNING = record_type(
    # A step's promise, which says in what order to try the steps.
    to_pile=np.int64,  # if its chain goes straight onto a pile
    empties_pile=np.int64,
    uncovers_for_pile=np.int64,  # if the card that it uncovers can go on a pile
    uncovers_for_foundation=np.int64,
    uncovers_own_suit=np.int64,
    per_card_under=np.int64,
    per_card_founded=np.int64,  # of its suit
    recall=np.int64,  # the share of a step's last surprise that is expected again
    # The target: the merit at which a step is taken without looking further.
    target_base=np.int64,
    target_share=np.int64,  # of the present score
    target_ceiling=np.int64,
    impatience=np.int64,  # what the target drops by with each step tried
    hopeless=np.int64,  # below this score, any step will do
    promise_share=np.int64,  # a step's merit is the score after it, and this share of its promise
    hope=np.int64,  # a step is not tried if it is more than this behind the best, going by its promise
    reshuffle_cost=np.int64,  # a reshuffle's merit is the score after it, less this
    reshuffle_slack=np.int64,  # how far below the target a reshuffle may be, and still spare the surveys
    # Looking ahead.
    low=np.int64,  # it looks ahead when the score is below this
    fine=np.int64,  # and tries no more lines once one ends above this
    noise=np.int64,  # the spread of what is added to the scores in each line but the first
)
Tuning = Record


def new_tuning(values: Mapping[str, int] | None = None) -> Tuning:
    """By default, the trained values."""
    tuning = new_record(TUNING)
    for name, value in (values or json.loads(TUNING_FILE.read_bytes())).items():
        tuning[name] = value
    return tuning
