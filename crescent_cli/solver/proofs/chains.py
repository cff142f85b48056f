"""A board's chains, and its cards that lie low enough to become finishers."""

from functools import cache
from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, Card
from crescent_cli.game.placed import Placed, placed_piles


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
    """Those that reshuffles might turn into a finisher, or replace with an Ace or King built on them."""
    reached = (each for pile in placed_piles(board) for each in pile[: board.reshuffles])
    own = (each for each in reached if each.card.suit in suits)
    return [each for each in own if each.height + distance(each.card) <= board.reshuffles]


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
