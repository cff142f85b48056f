"""The sparse parts of training, compiled."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.native.intrinsics import ANY, instruction, load_at, pop_lowest
from crescent_cli.engine.native.jit import inline
from crescent_cli.engine.native.lanes import by_pile, store_at
from crescent_cli.engine.native.layers import SUIT_UNITS
from crescent_cli.engine.network.features import Level, describe, rows_by_pile
from crescent_cli.engine.records import Array, Record, record_type

HALF = SUIT_UNITS // 2
MOMENTUM = np.float32(0.9)
SMOOTHING = np.float32(0.995)
EPSILON = np.float32(1e-6)

# Face down, a suit has at most six rows for each of 24 cards, two for each pile, and three more.
MAX_SUIT_ROWS = 192
FEATURES = record_type(count=(np.int64, SUIT_COUNT), rows=(np.uint16, (SUIT_COUNT, MAX_SUIT_ROWS)))

fast = numba.njit(fastmath=True, error_model="numpy", _nrt=False)


@instruction(types.void, ANY, ANY)
def add_half(builder: Any, target: Any, source: Any) -> None:
    """`target[:HALF] += source[:HALF]` as one vector operation."""
    half = ir.VectorType(ir.FloatType(), HALF)
    store_at(builder, target, builder.fadd(load_at(builder, target, half), load_at(builder, source, half)))


@inline
def append_rows(features: Record, suit: int, rows: tuple[int, ...]) -> None:
    for row in rows:
        features.rows[suit, features.count[suit]] = row
        features.count[suit] += 1


@inline
def _append_level(features: Record, level: Level) -> int:
    piles = level.piles
    suits = by_pile(level.suit)
    up, down, order, cover, ranked = rows_by_pile(level)
    while piles:
        at, piles = pop_lowest(piles)
        append_rows(features, suits[at], (up[at], down[at], order[at], cover[at], ranked[at]))
    return 0


@fast
def list_rows(examples: Array, features: Array) -> None:
    """Describes each example into zeroed `features`."""
    for index in range(len(examples)):
        describe(examples[index].pos, append_rows, _append_level, features[index])


@fast
def compose(factors: Array, numbers: Array, table: Array) -> None:
    """Adds each row's factors into a zeroed half table."""
    for row in range(len(table)):
        for number in numbers[row]:
            add_half(table[row], factors[number])


@fast
def decompose(table_gradient: Array, numbers: Array, gradient: Array) -> None:
    for row in range(len(table_gradient)):
        for number in numbers[row]:
            add_half(gradient[number], table_gradient[row])


@fast
def sum_rows(features: Array, table: Array, mirror: Array, suits: Array) -> None:
    """Adds each example's rows into zeroed `suits`, by half."""
    for index in range(len(features)):
        for suit in range(SUIT_COUNT):
            for at in range(features[index].count[suit]):
                row = features[index].rows[suit, at]
                add_half(suits[index, suit, 0], table[row])
                add_half(suits[index, suit, 1], table[mirror[row]])


@fast
def spread_rows(features: Array, mirror: Array, suit_gradient: Array, table_gradient: Array) -> None:
    for index in range(len(features)):
        for suit in range(SUIT_COUNT):
            for at in range(features[index].count[suit]):
                row = features[index].rows[suit, at]
                add_half(table_gradient[row], suit_gradient[index, suit, 0])
                add_half(table_gradient[mirror[row]], suit_gradient[index, suit, 1])


@fast
def adam(weights: Array, gradient: Array, mean: Array, square: Array, rate: float) -> None:
    """One step of Adam (Kingma and Ba, 2015) on flat arrays. Zeroes the gradient."""
    for at in range(len(weights)):
        # The tiny offset keeps unused weights' moments away from denormal numbers, which are slow.
        slope = gradient[at] + EPSILON * EPSILON
        mean[at] = slope + MOMENTUM * (mean[at] - slope)
        square[at] = slope * slope + SMOOTHING * (square[at] - slope * slope)
        weights[at] -= rate * mean[at] / (np.sqrt(square[at]) + EPSILON)
        gradient[at] = 0
