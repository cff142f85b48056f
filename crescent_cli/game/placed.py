"""The cards of a board with their places, which is how proofs and advice name them."""

from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.cards import Card


class Placed(NamedTuple):
    """A card where it lies now."""

    card: Card
    pile: int  # from 1
    height: int  # from 0 at the bottom

    def __str__(self) -> str:
        return f"{self.card} in pile {self.pile}"


def top_of(board: Board, pile: int) -> Placed:
    return Placed(board.pile(pile)[-1], pile, len(board.pile(pile)) - 1)


def placed_piles(board: Board) -> list[list[Placed]]:
    return [
        [Placed(card, number, height) for height, card in enumerate(pile)]
        for number, pile in enumerate(board.piles, start=1)
    ]


def base_of(board: Board, pile: int) -> Placed:
    """The topmost card that does not lie on a neighbour. The pile must not be empty."""
    cards = board.pile(pile)
    height = len(cards) - 1
    while height and cards[height].is_neighbour(cards[height - 1]):
        height -= 1
    return Placed(cards[height], pile, height)
