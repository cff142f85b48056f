"""Each suit's anchor: the card that a player keeps for last. `engine.policies.playbook.anchors` agrees."""

from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING
from crescent_cli.game.placed import Placed, placed_piles


def may_finish(board: Board, placed: Placed) -> bool:
    """An Ace or King that covers none of its suit, but for bottom cards that reshuffles will take away."""
    covered = board.pile(placed.pile)[board.reshuffles : placed.height]
    return placed.card.rank in (ACE, KING) and all(card.suit != placed.card.suit for card in covered)


def anchors_of(board: Board) -> dict[str, Placed]:
    """By suit, of those that have one: the lower card that may finish it, or the King if they are level.

    An unseen card counts as one of no suit.
    """
    ends = [each for pile in placed_piles(board) for each in pile if may_finish(board, each)]
    anchors: dict[str, Placed] = {}
    for each in sorted(ends, key=lambda each: (each.height, each.card.rank != KING)):
        anchors.setdefault(each.card.suit, each)
    return anchors
