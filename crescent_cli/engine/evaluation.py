"""The score: a small network's estimate of the log-odds that `expert` wins from a position.

The suits share one table. Each sums its rows of it (see `features`); the four results are clipped and
added, and a second layer turns that into the score. There is a network for each number of reshuffles
left, up to three. `scripts/train.py` makes the weights.
"""

from functools import cache
from pathlib import Path

import numpy as np

from crescent_cli.engine.casts import as_int32
from crescent_cli.engine.convert import aligned_copy
from crescent_cli.engine.features import ROWS, describer, suits_without_anchor
from crescent_cli.engine.jit import inline, inner
from crescent_cli.engine.layers import HEAD_UNITS, SUIT_UNITS, add_products, add_rows, drain_suit
from crescent_cli.engine.position import SUITS, Record

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
PHASES = 4
# What 1.0 is stored as, in the table and in the later layers.
TABLE_SCALE, WEIGHT_SCALE = 512, 1024
WEIGHT_BITS = 10
SCORE_SCALE = TABLE_SCALE * WEIGHT_SCALE
WON_SCORE = 1000 * SCORE_SCALE
LOST_SCORE = -WON_SCORE
"""At or below this, the anchor rule has lost the game."""

NETWORK = np.dtype(
    [
        ("table", np.int16, (ROWS, SUIT_UNITS)),
        ("head", np.int16, (SUIT_UNITS // 2, HEAD_UNITS, 2)),
        ("head_bias", np.int32, HEAD_UNITS),
        ("output", np.int16, HEAD_UNITS),
        ("direct", np.int16, SUIT_UNITS),  # from the suits straight to the score
    ]
)

SCORER = np.dtype(
    [
        ("networks", NETWORK, PHASES),
        ("pooled", np.int16, SUIT_UNITS),
        ("sums", np.int32, HEAD_UNITS),
        ("totals", np.int16, (SUITS, SUIT_UNITS)),  # zero between calls
    ]
)


def blank_scorer() -> Record:
    """A scorer with no weights."""
    return aligned_copy(np.zeros(1, SCORER))[0]


def new_scorer() -> Record:
    """The trained weights, with scratch space for one thread."""
    scorer = blank_scorer()
    for name, weights in _trained_weights().items():
        scorer["networks"][name] = weights
    return scorer


@cache
def _trained_weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS_FILE) as stored:
        return dict(stored)


@inline
def _add_to_suit(reader: tuple[Record, Record], suit: int, rows: tuple[int, ...]) -> None:
    scorer, network = reader
    add_rows(scorer.totals[suit], network.table, rows)


_add_all_rows = describer(_add_to_suit)


@inner
def evaluate(scorer: Record, pos: Record) -> int:
    """The position's score, in units of 1 / SCORE_SCALE. Higher is better."""
    if pos.cards_left == 0:
        return WON_SCORE
    if pos.reshuffles == 0 and suits_without_anchor(pos):
        return LOST_SCORE - pos.cards_left * SCORE_SCALE
    network = scorer.networks[min(pos.reshuffles, PHASES - 1)]
    pooled, sums = scorer.pooled, scorer.sums
    _add_all_rows(pos, (scorer, network))
    for unit in range(SUIT_UNITS):
        pooled[unit] = 0
    for suit in range(SUITS):
        drain_suit(pooled, scorer.totals[suit])
    for unit in range(HEAD_UNITS):
        sums[unit] = network.head_bias[unit]
    add_products(sums, pooled, network.head)
    score = 0
    for unit in range(HEAD_UNITS):
        score += as_int32((max(sums[unit], 0) >> WEIGHT_BITS) * network.output[unit])
    for unit in range(SUIT_UNITS):
        score += as_int32(pooled[unit] * network.direct[unit])
    return min(max(score, LOST_SCORE + 1), WON_SCORE - 1)
