"""Seeded deals. Stored runs name deals by seed and index alone, so this function is frozen for good."""

import operator

from crescent_cli.errors import InputError
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, KING, Card
from crescent_cli.game.rules import PILE_SIZE

MAX_NUMBER = 2**63 - 1
GOLDEN_GAMMA = 0x9E3779B97F4A7C15
MIX_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_WORD = 2**64 - 1

# Two decks, less the Aces and Kings that start the foundations.
PACK = tuple(card for card in CARDS_BY_NAME.values() for _ in range(1 if card.rank in (ACE, KING) else 2))


def mix(z: int) -> int:
    """SplitMix64's output function, modulo 2^64."""
    z &= _WORD
    z = (z ^ z >> 30) * MIX_MULTIPLIERS[0] & _WORD
    z = (z ^ z >> 27) * MIX_MULTIPLIERS[1] & _WORD
    return z ^ z >> 31


def require_a_deal(seed: int, index: int) -> tuple[int, int]:
    """The two as plain integers."""
    seed, index = operator.index(seed), operator.index(index)
    for name, number in (("seed", seed), ("index", index)):
        if not 0 <= number <= MAX_NUMBER:
            raise InputError(f"a deal's {name} must be from 0 to {MAX_NUMBER}, not {number}")
    return seed, index


def dealt_piles(seed: int, index: int) -> list[list[Card]]:
    """The sixteen piles of a deal, each from bottom to top."""
    seed, index = require_a_deal(seed, index)
    cards = list(PACK)
    state = mix(mix(seed) + index)
    for i in range(len(cards) - 1, 0, -1):
        state += GOLDEN_GAMMA
        j = (mix(state) >> 32) * (i + 1) >> 32
        cards[i], cards[j] = cards[j], cards[i]
    return [cards[first : first + PILE_SIZE] for first in range(0, len(cards), PILE_SIZE)]
