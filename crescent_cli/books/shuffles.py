"""The shuffles of `game.shuffle` and of PySolFC, for many games at once. Tests hold them to the plain ones.

Each is Fisher and Yates's, from the last card down. An array of *picks* has a line for each swap and a
column for each game.
"""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from crescent_cli.books.starts import NUMBERS
from crescent_cli.game.cards import ACE, KING
from crescent_cli.game.rules import CARDS, PILE_SIZE, PILES
from crescent_cli.game.shuffle import GOLDEN_GAMMA, PACK, mix
from crescent_cli.notation.games import FIRST_TWISTER_GAME, PYSOL_DECK

AT_ONCE = 1024
"""So many games' picks fit the processor's cache."""

_PACK = np.array([NUMBERS[card] for card in PACK], np.uint8)
_TO_A_FOUNDATION = 255
_PYSOL_PACK = np.array(
    [_TO_A_FOUNDATION if card.rank in (ACE, KING) else NUMBERS[card] for card in PYSOL_DECK]
    + [NUMBERS[card] for card in PYSOL_DECK],
    np.uint8,
)
_MICROSOFT_MULTIPLIER, _MICROSOFT_INCREMENT = 214013, 2531011


def seeded_cards(seeds: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """A row of cards for each deal, pile by pile. The arguments have one length."""
    cards = np.empty((len(deals), CARDS), np.uint8)
    mixed: Any = mix  # it takes arrays as it does numbers
    states = mixed(mixed(seeds.astype(np.uint64)) + deals.astype(np.uint64))
    steps = np.arange(1, CARDS, dtype=np.uint64)[:, None] * np.uint64(GOLDEN_GAMMA)
    for first in range(0, len(cards), AT_ONCE):
        some = slice(first, first + AT_ONCE)
        cards[some] = _shuffled(_PACK, (mixed(states[some] + steps) >> 32) * _choices(_PACK) >> 32)
    return cards


def pysol_cards(numbers: Sequence[int], microsoft: bool) -> np.ndarray:
    """The same for PySolFC's game numbers. `microsoft` is their prefix `ms`."""
    cards = np.empty((len(numbers), CARDS), np.uint8)
    is_old = np.array([microsoft or number < FIRST_TWISTER_GAME for number in numbers], bool)
    for picks_for, rows in (
        (_microsoft_picks, np.flatnonzero(is_old)),
        (_twister_picks, np.flatnonzero(~is_old)),
    ):
        for first in range(0, len(rows), AT_ONCE):
            some = rows[first : first + AT_ONCE]
            cards[some] = _dealt_in_rows(
                _shuffled(_PYSOL_PACK, picks_for([numbers[row] for row in some.tolist()]))
            )
    return cards


def _dealt_in_rows(packs: np.ndarray) -> np.ndarray:
    """PySolFC deals from the end of the pack, a card to each pile in turn."""
    dealt = packs[packs != _TO_A_FOUNDATION].reshape(-1, CARDS)[:, ::-1]
    return dealt.reshape(-1, PILE_SIZE, PILES).transpose(0, 2, 1).reshape(-1, CARDS)


def _choices(pack: np.ndarray) -> np.ndarray:
    """How many cards each swap picks from."""
    return np.arange(len(pack), 1, -1, dtype=np.uint64)[:, None]


def _shuffled(pack: np.ndarray, picks: np.ndarray) -> np.ndarray:
    games = picks.shape[1]
    cards = np.repeat(pack[:, None], games, axis=1)
    cells = cards.ravel()
    for last, picked in zip(cards[:0:-1], picks.astype(np.intp) * games + np.arange(games), strict=True):
        taken = cells[picked]
        cells[picked] = last
        last[:] = taken
    return np.ascontiguousarray(cards.T)


def _microsoft_picks(numbers: list[int]) -> np.ndarray:
    """Numbers from 2^31 and from 2^32 each read the generator in their own way."""
    seeds = np.array(numbers, np.int64)
    states = np.empty((len(_PYSOL_PACK) - 1, len(seeds)), np.uint32)  # no higher bit is ever read
    state = seeds.astype(np.uint32)
    for line in states:
        line[:] = state = state * np.uint32(_MICROSOFT_MULTIPLIER) + np.uint32(_MICROSOFT_INCREMENT)
    kept = np.where(seeds < 2**32, 0x7FFF, 0xFFFF).astype(np.uint32)
    added = np.select([seeds < 2**31, seeds < 2**32], [0, 0x8000], 1).astype(np.uint32)
    return ((states >> 16 & kept) + added) % _choices(_PYSOL_PACK).astype(np.uint32)


def _twister_picks(numbers: list[int]) -> np.ndarray:
    """As `random.random` makes a fraction, from 27 bits of one word and 26 of the next."""
    swaps = len(_PYSOL_PACK) - 1
    data = b"".join(Random(number).randbytes(8 * swaps) for number in numbers)
    high, low = np.frombuffer(data, "<u4").reshape(-1, swaps, 2).T
    fractions = ((high >> 5) * 2.0**26 + (low >> 6)) / 2.0**53
    return fractions * _choices(_PYSOL_PACK)
