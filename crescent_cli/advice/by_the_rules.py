"""The playbook on the plain board, for a player: tidying, gathering, and what its rules see in a step.

None of it needs the engine, so a move never waits for compiling.
"""

from collections.abc import Sequence
from operator import attrgetter, mul
from typing import NamedTuple

from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.board import Board
from crescent_cli.game.cards import KING, SUITS, Card
from crescent_cli.game.moves import PILE_NUMBERS, Move
from crescent_cli.game.placed import Placed, base_of, top_of
from crescent_cli.game.playback import after, before_each
from crescent_cli.game.playbook import GATHER_REACH, POINTS, Points
from crescent_cli.game.steps import Suit


def tidying(board: Board, anchors: Sequence[Placed] | None = None) -> list[Move]:
    """Rule 1. The anchors stay: by default, the board's own."""
    anchors = list(anchors_of(board).values()) if anchors is None else anchors
    for move in board.legal_moves:
        if move.kind == "foundation":
            top = top_of(board, int(move.source))
            if top != base_of(board, top.pile) and top not in anchors:
                return [move, *tidying(after(board, [move]), anchors)]
    return []


def gathering(board: Board) -> list[Move]:
    """Rules 1 and 4, until neither gives a move."""
    moves = tidying(board) or _first_gain(board)
    return moves + gathering(after(board, moves)) if moves else []


def _first_gain(board: Board) -> list[Move]:
    anchors = anchors_of(board).values()
    for suit in (Suit(board, name, anchors) for name in SUITS):
        founded = sum(map(len, suit.start[-2:]))
        for route, stacks, _ in suit.arrangements(attrgetter("prepares")):
            if len(route) > GATHER_REACH:
                break
            if sum(map(len, stacks[-2:])) > founded:
                return list(route)
    return []


class Judged(NamedTuple):
    """A step as rules 3, 6, 7 and 8 see it."""

    pile: int
    counts: Points

    @property
    def points(self) -> tuple[int, int, int]:
        """For each of the last three rules."""
        gained, movable, left, same_suit = map(mul, self.counts, POINTS)
        return gained, movable, left + same_suit


def judge(board: Board, moves: Sequence[Move]) -> Judged:
    """The last move must take a card from a pile."""
    pile = int(moves[-1].source)
    end = after(board, moves[:-1])
    suit = end.pile(pile)[-1].suit
    end.play(moves[-1])
    end = after(end, tidying(end, list(anchors_of(board).values())))
    left = end.pile(pile)
    movable = {move.source for move in end.legal_moves if move.source in PILE_NUMBERS}
    holds_suit = any(card.suit == suit for card in left)
    return Judged(pile, Points(board.cards_left - end.cards_left, len(movable), len(left), holds_suit))


def anchors_moved(board: Board, moves: Sequence[Move]) -> list[Placed]:
    """Rule 2: the board's anchors that these moves shift too soon. Only the last may be a reshuffle."""
    shifted = [
        top_of(before, int(move.source))
        for move, before in before_each(board, moves)
        if move.source in PILE_NUMBERS and not _is_last_of_its_suit(before, before.pile(move.source)[-1])
    ]
    return [anchor for anchor in anchors_of(board).values() if anchor in shifted]


def _is_last_of_its_suit(board: Board, card: Card) -> bool:
    return len(board.pile("up" + card.suit)) + len(board.pile("down" + card.suit)) == 2 * KING - 1
