"""The score: a small network's estimate of the log-odds that `expert` wins from a position.

The suits share one table. Each sums its rows of it (see `features`); the four results are clipped and
added, and a second layer turns that into the score. There is a network for each setting of transfer
and take-back, and each number of reshuffles left up to three. `scripts.training.face_up` makes the weights.
"""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.native.intrinsics import as_index, as_int, as_int32, pop_lowest
from crescent_cli.engine.native.jit import inline, pasted, shared
from crescent_cli.engine.native.lanes import store_lanes
from crescent_cli.engine.native.layers import (
    HEAD_UNITS,
    ROW_WORDS,
    SUIT_UNITS,
    add_products,
    add_rows,
    drain_suit,
)
from crescent_cli.engine.network.features import ROWS, Level, describe, suits_without_anchor
from crescent_cli.engine.position import POSITION, Position
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.game.rules import PILES

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
PHASES = 4
# What 1.0 is stored as, in the table and in the later layers.
TABLE_SCALE, WEIGHT_SCALE = 512, 1024
WEIGHT_BITS = 10
SCORE_SCALE = TABLE_SCALE * WEIGHT_SCALE
WON_SCORE = 1000 * SCORE_SCALE
LOST_SCORE = -WON_SCORE
"""At or below this, the finisher rule has lost the game."""


def weights_type(rows: int) -> np.dtype:
    """A network for each setting of transfer and take-back, and each phase."""
    network = record_type(
        table=(np.int16, (rows, SUIT_UNITS)),
        head=(np.int16, (SUIT_UNITS // 2, HEAD_UNITS, 2)),
        head_bias=(np.int32, HEAD_UNITS),
        output=(np.int16, HEAD_UNITS),
        direct=(np.int16, SUIT_UNITS),  # from the suits straight to the score
    )
    return record_type(networks=(network, (2, 2, PHASES)))


WEIGHTS = weights_type(ROWS)
BATCH = 64
"""Cards' rows are added four levels at a time, because the end of each loop over cards is mispredicted."""
SUMS = record_type(
    pooled=(np.int16, SUIT_UNITS),
    head=(np.int32, HEAD_UNITS),
    suits=(np.int16, (SUIT_COUNT, SUIT_UNITS)),  # zero between calls, as are `cards` and `filled`
    # The batch, by card. Its suits and rows are in words, which an instruction can address with no shift.
    # The table has fewer than 2^15 words.
    **dict.fromkeys(["suit", "up", "down", "order", "cover", "ranked"], (np.uint16, BATCH)),
    cards=np.int64,  # the lanes that have one, as a mask
    filled=np.int64,  # lanes
)
Network = Record
Weights = Record
Sums = Record


class Scorer(NamedTuple):
    weights: Weights  # shared, and only read
    sums: Sums  # scratch space for one thread


@cache
def trained_weights(kind: np.dtype = WEIGHTS, file: Path = WEIGHTS_FILE) -> Weights:
    weights = new_record(kind)
    with np.load(file) as stored:
        for name, layer in stored.items():
            weights["networks"][name] = layer
    return weights


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2  # `exp` would overflow for a won game


def new_scorer(weights: Weights) -> Scorer:
    return Scorer(weights, new_record(SUMS))


@inline
def add_to_suit(reader: tuple[Sums, Network], suit: int, rows: tuple[int, ...]) -> None:
    sums, network = reader
    add_rows(sums.suits, suit, network.table, rows, ROW_WORDS)


@pasted
def _add_to_batch(reader: tuple[Sums, Network], level: Level) -> int:
    sums, network = reader
    start = sums.filled
    up, down, order, cover, ranked = level.rows
    store_lanes(sums.suit, start, level.suit * ROW_WORDS)
    store_lanes(sums.up, start, up * ROW_WORDS)
    store_lanes(sums.down, start, down * ROW_WORDS)
    store_lanes(sums.order, start, order * ROW_WORDS)
    store_lanes(sums.cover, start, cover * ROW_WORDS)
    store_lanes(sums.ranked, start, ranked * ROW_WORDS)
    sums.cards |= level.piles << start
    sums.filled = start + PILES
    if sums.filled == BATCH:
        _add_batch(sums, network)
    return 0


@inline
def _add_batch(sums: Sums, network: Network) -> None:
    cards = sums.cards
    while cards:
        lane, cards = pop_lowest(cards)
        at = as_index(lane)
        rows = sums.up[at], sums.down[at], sums.order[at], sums.cover[at], sums.ranked[at]
        add_rows(sums.suits, sums.suit[at], network.table, rows, 1)
    sums.cards = sums.filled = 0


@inline
def evaluate(scorer: Scorer, pos: Position) -> int:
    """The position's score, in units of 1 / SCORE_SCALE. Higher is better."""
    return _evaluate(scorer.weights, scorer.sums, pos)


@shared(WEIGHTS, SUMS, POSITION, returns=int)
def _evaluate(weights: Weights, sums: Sums, pos: Position) -> int:
    if pos.cards_left == 0:
        return WON_SCORE
    if pos.reshuffles == 0 and suits_without_anchor(pos):
        return LOST_SCORE - pos.cards_left * SCORE_SCALE
    network = network_for(weights, pos)
    describe(pos, add_to_suit, _add_to_batch, (sums, network))
    _add_batch(sums, network)
    return score_from(sums, network)


@inline
def network_for(weights: Weights, pos: Position) -> Network:
    return weights.networks[as_int(pos.transfer), as_int(pos.takeback), min(pos.reshuffles, PHASES - 1)]


@pasted
def score_from(sums: Sums, network: Network) -> int:
    """Turns the suits' sums into the score, and zeroes them."""
    pooled = sums.pooled
    head = sums.head
    for unit in range(SUIT_UNITS):
        pooled[unit] = 0
    for suit in range(SUIT_COUNT):
        drain_suit(pooled, sums.suits[suit])
    for unit in range(HEAD_UNITS):
        head[unit] = network.head_bias[unit]
    add_products(head, pooled, network.head)
    score = 0
    for unit in range(HEAD_UNITS):
        score += as_int32((max(head[unit], 0) >> WEIGHT_BITS) * network.output[unit])
    for unit in range(SUIT_UNITS):
        score += as_int32(pooled[unit] * network.direct[unit])
    return min(max(score, LOST_SCORE + 1), WON_SCORE - 1)
