"""A step on the plain board as the playbook sees it: what it moves, and what its rules count."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from crescent_cli.engine.policies.playbook import ALLOWED, FORBIDDEN, LAST_CHOICE
from crescent_cli.game.board import Board, View, as_seen, with_rules
from crescent_cli.game.cards import ACE, KING, UNSEEN, Card
from crescent_cli.game.moves import PILE_NUMBERS, Move
from crescent_cli.game.playback import after, turning_points
from crescent_cli.game.playbook import POINTS, Points
from crescent_cli.solver.proofs.chains import Placed, is_anchor, top_of


class Judged(NamedTuple):
    base: Placed
    anchor: Placed | None  # if the step moves it
    standing: int
    counts: Points
    end: Board  # tidied

    @property
    def points(self) -> tuple[int, int, int]:
        """For each of the last three rules."""
        gained, movable, left, same_suit = map(mul, self.counts, POINTS)
        return gained, movable, left + same_suit

    def behind(self, other: "Judged") -> list[int]:
        """The points by which it trails another step under each of those rules."""
        return [theirs - ours for theirs, ours in zip(other.points, self.points, strict=True)]


def step_ends(start: Board, played: Sequence[Move]) -> list[int]:
    """The numbers of the moves that move a base or reshuffle."""
    lenient = with_rules(start, takeback=True)  # or a card that goes to a foundation would end a step too
    return [number for number, _ in turning_points(lenient, played)]


def judge(start: Board, board: Board, moves: Sequence[Move]) -> Judged | None:
    """The step that began at `start` and has reached `board`, if one of these moves then moves a base."""
    for move in moves:
        if move.source in PILE_NUMBERS and not _is_loose(board, move):
            break
        board = after(board, [move])
    else:
        return None
    base = top_of(board, int(move.source))
    end = tidied(after(board, [move]))
    suit = base.card.suit
    dug = end.pile(base.pile)
    anchor = _anchor(as_seen(start), base.card.suit)
    finishes = (end.pile("up" + suit)[-1].rank, end.pile("down" + suit)[-1].rank) == (KING, ACE)
    if finishes or not anchor or anchor.pile != base.pile or anchor.height < base.height:
        anchor = None
    gained = start.cards_left - end.cards_left
    movable = {each.source for each in end.legal_moves}
    if anchor:
        standing = FORBIDDEN
    elif dug:
        standing = ALLOWED
    else:
        standing = LAST_CHOICE if gained > 0 else FORBIDDEN
    counts = gained, len(movable & set(PILE_NUMBERS)), len(dug), any(card.suit == suit for card in dug)
    return Judged(base, anchor, standing, Points(*counts), end)


def _anchor(board: Board, suit: str) -> Placed | None:
    """The one that rule 2 protects. None too if an unseen card might change which that is."""
    ends = (Card(ACE, suit), Card(KING, suit))
    piles = enumerate(board.piles, start=1)
    cards = (Placed(end, number, pile.index(end)) for number, pile in piles for end in ends if end in pile)
    anchors = sorted((each for each in cards if is_anchor(board, each)), key=lambda each: each.height)
    unseen = board.unseen_cards if isinstance(board, View) else ()
    if any(end in unseen for end in ends):
        return None
    if any(UNSEEN in board.pile(each.pile)[board.reshuffles : each.height] for each in anchors):
        return None
    are_level = len(anchors) > 1 and anchors[0].height == anchors[1].height
    return None if are_level or not anchors else anchors[0]


def _is_loose(board: Board, move: Move) -> bool:
    *others, top = board.pile(move.source)
    return bool(others) and top.is_neighbour(others[-1])


def tidying(board: Board) -> list[Move]:
    return [move for move in board.legal_moves if move.kind == "foundation" and _is_loose(board, move)]


def tidied(board: Board) -> Board:
    while moves := tidying(board):
        board = after(board, moves[:1])
    return board
