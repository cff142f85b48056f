"""The cards of a board with their places, which is how proofs name them."""

from functools import cache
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


@cache
def distance(card: Card) -> int:
    """In ranks, to the nearer of Ace and King."""
    return min(card.rank - ACE, KING - card.rank)


def low_cards(board: Board, suits: str) -> list[Placed]:
    """Those that reshuffles might turn into an anchor, or replace with an Ace or King built on them."""
    reached = (each for pile in placed_piles(board) for each in pile[: board.reshuffles])
    own = (each for each in reached if each.card.suit in suits)
    return [each for each in own if each.height + distance(each.card) <= board.reshuffles]


def is_anchor(board: Board, placed: Placed) -> bool:
    """An Ace or King that covers none of its suit, but for bottom cards that reshuffles will take away."""
    covered = board.pile(placed.pile)[board.reshuffles : placed.height]
    return placed.card.rank in (ACE, KING) and all(card.suit != placed.card.suit for card in covered)


def top_of(board: Board, pile: int) -> Placed:
    return Placed(board.pile(pile)[-1], pile, len(board.pile(pile)) - 1)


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
