"""The cards of a board with their places, which is how proofs and advice name them."""

from collections.abc import Sequence
from typing import NamedTuple

from crescent_cli.game.board import Board
from crescent_cli.game.cards import Card
from crescent_cli.game.moves import PILE_NUMBERS, RESHUFFLE, Move, Place
from crescent_cli.game.playback import after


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


class Spot(NamedTuple):
    """Where a card lies, in a pile or on a foundation."""

    place: Place
    height: int


def top_spot(board: Board, place: Place) -> Spot:
    return Spot(place, len(board.pile(place)) - 1)


def spot_before(board: Board, moves: Sequence[Move], spot: Spot) -> Spot:
    """Where the card lies now that these moves would bring to `spot`."""
    board = after(board, moves)
    for move in reversed(moves):
        was_moved = move != RESHUFFLE and spot == top_spot(board, move.target)
        board.undo()
        if was_moved:
            spot = top_spot(board, move.source)
        elif move == RESHUFFLE and spot.place in PILE_NUMBERS:
            spot = Spot(spot.place, (spot.height + 1) % len(board.pile(spot.place)))
    return spot
