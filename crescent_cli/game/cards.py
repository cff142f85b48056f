"""Cards."""

from typing import NamedTuple

SUITS = "CDHS"
SUIT_NAMES = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))
RANKS = "A23456789TJQK"
ACE, KING = 1, 13


class Card(NamedTuple):
    """A rank from 1 (Ace) to 13 (King) and a suit letter from `CDHS`. Prints as `TH`."""

    rank: int
    suit: str

    def is_neighbour(self, other: "Card") -> bool:
        """Same suit and one rank apart. King and Ace are neighbours."""
        return self.suit == other.suit and abs(self.rank - other.rank) in (1, KING - ACE)

    def __str__(self) -> str:
        return (RANKS[self.rank - 1] if self.rank else "?") + self.suit

    def __repr__(self) -> str:
        return str(self)


UNSEEN = Card(0, "?")
"""Stands for a card that has not been seen. It prints as `??`, and has no neighbour."""

CARDS_BY_NAME = {
    rank + suit: Card(number, suit) for suit in SUITS for number, rank in enumerate(RANKS, start=ACE)
}
"""Deals and foundations share these objects, since a table finds the very same object far sooner."""
ACE_TO_KING = {suit: tuple(CARDS_BY_NAME[rank + suit] for rank in RANKS) for suit in SUITS}
NEIGHBOURS = {card: tuple(filter(card.is_neighbour, run)) for run in ACE_TO_KING.values() for card in run}
