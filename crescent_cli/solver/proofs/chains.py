"""The cards of a board with their places, which is how proofs name them."""

from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, Card


class Placed(NamedTuple):
    """A card where it lies now."""

    card: Card
    pile: int  # from 1
    height: int  # from 0 at the bottom

    def __str__(self) -> str:
        return f"{self.card} in pile {self.pile}"


class Chain(NamedTuple):
    """A card that does not lie on a neighbour, and the run of neighbours on it."""

    base: Placed
    loose: tuple[Card, ...]
    covered: bool  # by the chain before it in `chains_of`


def distance(card: Card) -> int:
    """In ranks, to the nearer of Ace and King."""
    return min(card.rank - ACE, KING - card.rank)


def placed_piles(board: Board) -> list[list[Placed]]:
    return [
        [Placed(card, number, height) for height, card in enumerate(pile)]
        for number, pile in enumerate(board.piles, start=1)
    ]


def chains_of(board: Board) -> list[Chain]:
    """Pile by pile, from the top down."""
    chains = []
    for number, pile in enumerate(board.piles, start=1):
        end = len(pile)
        for height in reversed(range(end)):
            if not (height and pile[height].is_neighbour(pile[height - 1])):
                base = Placed(pile[height], number, height)
                chains.append(Chain(base, pile[height + 1 : end], covered=end < len(pile)))
                end = height
    return chains
