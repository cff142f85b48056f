"""The network of `engine.network` in floating point, and gradient descent on its cross-entropy."""

import numpy as np
from scipy.special import expit

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.native.layers import HEAD_UNITS, MAX_ACTIVATION, SUIT_UNITS
from crescent_cli.engine.network.evaluation import PHASES, SCORE_SCALE, TABLE_SCALE, WEIGHT_SCALE
from crescent_cli.engine.records import Array, aligned_zeros
from scripts.training import kernels
from scripts.training.factors import BLOCKS, factor_numbers, mirrored_rows
from scripts.training.kernels import FEATURES, HALF

BATCH = 1024
CEILING = MAX_ACTIVATION / TABLE_SCALE
HEAD_HALF = HEAD_UNITS // 2
SAFE_SUM = 2**15 / TABLE_SCALE / 2
"""Half of what a suit's sum can reach in the engine before it wraps round. Larger sums are pulled back."""
OVERFLOW_PENALTY = 0.002


def _zeros(*shape: int) -> Array:
    return aligned_zeros(np.dtype(np.float32), int(np.prod(shape))).reshape(shape)


class Weights:
    """An array being trained, with its gradient and Adam's moments."""

    def __init__(self, values: Array) -> None:
        self.values, self.gradient, self.mean = (_zeros(*values.shape) for _ in range(3))
        self.values[...] = values
        self.square = np.full_like(self.values, 1e-4)  # damps the first steps

    def descend(self, rate: float) -> None:
        arrays = (self.values, self.gradient, self.mean, self.square)
        kernels.adam(*(array.reshape(-1) for array in arrays), np.float32(rate))


class Model:
    """Half of each layer's units, for every phase. The other half mirrors them."""

    numbers = factor_numbers(BLOCKS)
    mirror = mirrored_rows()
    list_rows = staticmethod(kernels.list_rows)

    def __init__(self, rng: np.random.Generator) -> None:
        def alike_in_all_phases(spread: float, *shape: int) -> Weights:
            return Weights(np.stack([rng.normal(0, spread, shape)] * PHASES))

        self.factors = Weights(rng.normal(0, 0.01, (self.numbers.max() + 1, HALF)))
        self.head = alike_in_all_phases(0.1, HEAD_HALF, SUIT_UNITS)
        self.head_bias = alike_in_all_phases(0.1, HEAD_HALF)
        self.output = alike_in_all_phases(0.15, HEAD_HALF)
        self.direct = alike_in_all_phases(0.1, HALF)

    def learn(self, examples: Array, rate: float) -> None:
        """One pass over shuffled examples."""
        for first in range(0, len(examples) - BATCH // 2, BATCH):
            batch = examples[first : first + BATCH]
            for phase in range(PHASES):
                self._add_gradient(phase, batch.compress(batch["pos"]["reshuffles"] == phase))
            for weights in (self.factors, self.head, self.head_bias, self.output, self.direct):
                weights.descend(rate)

    def _half_table(self, phase: int) -> Array:
        table = _zeros(len(self.mirror), HALF)
        kernels.compose(self.factors.values, self.numbers[phase], table)
        return table

    def _whole_head(self, phase: int) -> tuple[Array, Array, Array, Array]:
        head = self.head.values[phase]
        bias, output, direct = (
            np.tile(w.values[phase], 2) for w in (self.head_bias, self.output, self.direct)
        )
        return np.concatenate([head, np.roll(head, HALF, axis=1)]), bias, output, direct

    def _add_gradient(self, phase: int, examples: Array) -> None:
        count = len(examples)
        table = self._half_table(phase)
        features = np.zeros(count, FEATURES)
        suits = np.zeros((count, SUIT_COUNT, 2, HALF), np.float32)
        self.list_rows(examples, features)
        kernels.sum_rows(features, table, self.mirror, suits)
        head, bias, output, direct = self._whole_head(phase)
        pooled = suits.clip(0, CEILING).sum(axis=1).reshape(count, SUIT_UNITS)
        hidden = np.maximum(pooled @ head.T + bias, 0)
        chances = expit(hidden @ output + pooled @ direct)

        error = ((chances - examples["target"]) / BATCH).astype(np.float32)
        hidden_error = np.outer(error, output) * (hidden > 0)
        head_gradient = hidden_error.T @ pooled
        self.head.gradient[phase] = head_gradient[:HEAD_HALF] + np.roll(
            head_gradient[HEAD_HALF:], HALF, axis=1
        )
        self.head_bias.gradient[phase] = _fold(hidden_error.sum(axis=0))
        self.output.gradient[phase] = _fold(error @ hidden)
        self.direct.gradient[phase] = _fold(error @ pooled)
        pooled_error = (hidden_error @ head + np.outer(error, direct)).reshape(count, 1, 2, HALF)
        table.fill(0)
        suit_error = pooled_error * ((suits > 0) & (suits < CEILING))
        suit_error += (suits - suits.clip(-SAFE_SUM, SAFE_SUM)) * np.float32(OVERFLOW_PENALTY / BATCH)
        kernels.spread_rows(features, self.mirror, suit_error, table)
        kernels.decompose(table, self.numbers[phase], self.factors.gradient)

    def start_from(self, networks: Array) -> None:
        """Undoes `quantise`. Rows beyond those of the networks start at zero."""
        self.factors.values[:] = 0
        for phase, network in enumerate(networks):
            own_factors = self.numbers[phase, : len(network["table"]), -1]
            self.factors.values[own_factors] = network["table"][:, :HALF] / TABLE_SCALE
            head = network["head"].transpose(1, 0, 2).reshape(HEAD_UNITS, SUIT_UNITS)
            self.head.values[phase] = head[:HEAD_HALF] / WEIGHT_SCALE
            self.head_bias.values[phase] = network["head_bias"][:HEAD_HALF] / SCORE_SCALE
            self.output.values[phase] = network["output"][:HEAD_HALF] / WEIGHT_SCALE
            self.direct.values[phase] = network["direct"][:HALF] / WEIGHT_SCALE

    def quantise(self, networks: Array) -> None:
        """Rounds the model into the engine's networks."""
        for phase, network in enumerate(networks):
            table = self._half_table(phase)
            head, bias, output, direct = self._whole_head(phase)
            network["table"] = np.rint(np.hstack([table, table[self.mirror]]) * TABLE_SCALE)
            network["head"] = np.rint(head.reshape(HEAD_UNITS, HALF, 2).transpose(1, 0, 2) * WEIGHT_SCALE)
            network["head_bias"] = np.rint(bias * SCORE_SCALE)
            network["output"] = np.rint(output * WEIGHT_SCALE)
            network["direct"] = np.rint(direct * WEIGHT_SCALE)


def _fold(gradient: Array) -> Array:
    """Adds the mirrored units' gradient to their twins'."""
    return gradient.reshape(2, -1).sum(axis=0)
