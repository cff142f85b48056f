"""The random generators that a plug-in can reach, all seeded from the deal."""

import contextlib
import random
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from crescent_cli.game.board import Board
from crescent_cli.game.moves import PILE_NUMBERS
from crescent_cli.game.shuffle import GOLDEN_GAMMA, PACK, mix
from crescent_cli.text import spelled

_WORD_BITS = 64
_FLOAT_BITS = 53
# Up to here, scaling 32 random bits has a bias too small to matter.
_SMALL_RANGE = 2**16


class DealRandom(Random):
    """`random.Random` on a SplitMix64 stream: one number, cheap to copy."""

    @classmethod
    def after_dealing(cls, seed: int, deal: int) -> "DealRandom":
        """The generator as the shuffle of this deal left it."""
        return cls(mix(mix(seed) + deal) + (len(PACK) - 1) * GOLDEN_GAMMA)

    @classmethod
    def from_top_cards(cls, board: Board) -> "DealRandom":
        """For a face-down deal, whose own stream would give the unseen cards away."""
        return cls(" ".join(str(board.top(pile)) for pile in PILE_NUMBERS))

    @classmethod
    def from_position(cls, board: Board) -> "DealRandom":
        """For a game that no seed has dealt."""
        return cls(" / ".join(map(spelled, board.piles)))

    def fork(self) -> "DealRandom":
        """An unrelated generator, made without drawing from this one."""
        return DealRandom(mix(~self._state))

    def seed(self, a: Any = 0, version: int = 2) -> None:
        self._state = a if isinstance(a, int) else Random(a).getrandbits(_WORD_BITS)
        self.gauss_next = None

    def getstate(self) -> tuple[Any, ...]:
        return self._state, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._state, self.gauss_next = state

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        for _ in range(0, k, _WORD_BITS):
            self._state += GOLDEN_GAMMA
            bits = bits << _WORD_BITS | mix(self._state)
        return bits >> -k % _WORD_BITS

    def random(self) -> float:
        return self.getrandbits(_FLOAT_BITS) / 2**_FLOAT_BITS

    def _randbelow(self, n: int) -> int:
        """What `choice`, `randrange` and `shuffle` draw with. Python leaves its own free to change."""
        if n <= _SMALL_RANGE:
            return self.getrandbits(32) * n >> 32
        return self.getrandbits(n.bit_length() + _WORD_BITS) % n


_NUMPY_SEEDING: Any = np.random.bit_generator
"""`default_rng()` takes its seed from this module's `randbits`."""
_PYTHON_SEEDING: Any = Random
_USUAL_SEED = Random.seed


@contextlib.contextmanager
def generators_restored() -> Iterator[None]:
    """Undoes `seed_generators`, for a caller that has its own use for them."""
    state = random.getstate()
    numpy_state = np.random.get_state()
    seed = _PYTHON_SEEDING.seed
    entropy = _NUMPY_SEEDING.randbits
    try:
        yield
    finally:
        random.setstate(state)
        np.random.set_state(numpy_state)
        _PYTHON_SEEDING.seed = seed
        _NUMPY_SEEDING.randbits = entropy


def seed_generators(source: DealRandom) -> None:
    """Seeds the modules `random` and `numpy.random`, and each generator that is made with no seed."""

    def seed(generator: Random, a: Any = None, version: int = 2) -> None:
        _USUAL_SEED(generator, source.getrandbits(_WORD_BITS) if a is None else a, version)

    random.seed(source.getrandbits(_WORD_BITS))
    np.random.seed(source.getrandbits(32))
    _PYTHON_SEEDING.seed = seed
    _NUMPY_SEEDING.randbits = source.getrandbits
