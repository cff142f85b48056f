"""Holds a player's step or reshuffle to the playbook, from where it began and by what had been seen then."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import mul
from typing import NamedTuple

import numpy as np

from crescent_cli.advice.hints import count_unseen
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.native.background import in_background
from crescent_cli.engine.policies.playbook import ALLOWED, FORBIDDEN, LAST_CHOICE, next_moves
from crescent_cli.engine.position import MOVE
from crescent_cli.engine.steps import MAX_DECISION
from crescent_cli.game.board import Board, View, after, as_seen
from crescent_cli.game.cards import ACE, KING, SUIT_NAMES, UNSEEN
from crescent_cli.game.moves import PILE_NUMBERS, RESHUFFLE, Move
from crescent_cli.game.playbook import POINTS, RULES, Points
from crescent_cli.game.steps import suits_moved, turning_points
from crescent_cli.policies.builtin import Playbook
from crescent_cli.solver.proofs.chains import Placed, distance, is_anchor, placed_piles
from crescent_cli.text import counted

_BETTER = {
    "clear_cards": "clears more cards",
    "keep_moving": "leaves more top cards that can move",
    "dig_deep": "digs a better pile",
}


class _Step(NamedTuple):
    base: Placed
    anchor: Placed | None  # if the step moves it
    standing: int
    counts: Points

    @property
    def points(self) -> tuple[int, int, int]:
        """By rule, as in `_BETTER`."""
        gained, movable, left, same_suit = map(mul, self.counts, POINTS)
        return gained, movable, left + same_suit


def broken_rules(start: Board, played: Sequence[Move], judged: int = 0) -> Iterator[str]:
    """A sentence for each, in the steps and reshuffles that end after the first so many moves."""
    lenient = start.copy()
    lenient.takeback = True  # so that only a base's move ends a step
    for began, ended in pairwise([0, *(number for number, _ in turning_points(lenient, played))]):
        if ended > judged:
            faults = _faults(after(start, played[:began]), played[began:ended])
            yield from (f"Move {ended} {fault}" for fault in faults)


def _faults(before: Board, moves: Sequence[Move]) -> Iterator[str]:
    *preparing, last = moves
    ready = after(before, preparing)
    *suits, suit = suits_moved(before, moves)
    if missed := [move for move in _tidying(as_seen(ready)) if suits_moved(ready, [move]) != [suit]]:
        pile = missed[0].source
        yield _broke("tidy", f"{ready.top(pile)} in pile {pile} lay on a neighbour and fitted a foundation")
    # The step begins once the other suits have been moved, and rules 1 and 4 have been followed.
    start = _tidied(after(before, [move for move, own in zip(preparing, suits, strict=True) if own != suit]))
    while (advice := _playbook_moves(start)) and not _step_in(start, start, advice):
        if last == RESHUFFLE:
            yield _broke("gather", f"more {SUIT_NAMES[suits_moved(start, advice)[0]]} could be cleared")
            return
        start = _tidied(after(start, advice))
    if fault := _fault(start, _step_in(start, ready, [last]), _step_in(start, start, advice)):
        yield fault


def _fault(start: Board, own: _Step | None, best: _Step | None) -> str:
    """Of the player's step beside the playbook's. Without a step, each reshuffles."""
    same = " another way" if own and best and own.base == best.base else ""
    instead = f" The playbook would move {best.base}{same}" if best else " The playbook would reshuffle"
    if not own:
        return f"{_broke('reshuffle_first', 'a step was still allowed')}{instead}." if best else ""
    if own.standing < (best.standing if best else LAST_CHOICE if start.reshuffles else FORBIDDEN):
        # While a card is unseen, the playbook's choice is not known. What it would never choose still is.
        return _forbidden(own) + ("" if count_unseen(as_seen(start)) else f"{instead}.")
    # The guide's version without arithmetic takes the counts in order, so a step that wins that way passes.
    if not best or own.standing > best.standing or own.counts[:-1] >= best.counts[:-1]:
        return ""
    gaps = [theirs - ours for theirs, ours in zip(best.points, own.points, strict=True)]
    rule = list(_BETTER)[gaps.index(max(gaps))]
    fault = _broke(rule, f"it scores {counted(sum(own.points), 'point')}")
    return f"{fault}{instead}, which {_BETTER[rule]} and scores {sum(best.points)}." if sum(gaps) > 0 else ""


def _forbidden(step: _Step) -> str:
    if step.anchor:
        return _broke("keep_anchors", f"{step.anchor} was the anchor of {SUIT_NAMES[step.anchor.card.suit]}")
    when = "for no gain" if step.standing == FORBIDDEN else "while another step was allowed"
    return _broke("keep_piles", f"it emptied pile {step.base.pile} {when}")


def _broke(rule: str, how: str) -> str:
    return f"broke rule {list(RULES).index(rule) + 1}: {how}."


def _playbook_moves(board: Board) -> list[Move]:
    """Its next decision. There is none if it would reshuffle, or while a card is unseen."""
    if count_unseen(as_seen(board)):
        return []
    moves = np.zeros(MAX_DECISION, MOVE)
    count = in_background(lambda: next_moves(Playbook().compiled(), to_position(board), moves))
    return to_moves(moves[:count])


def _step_in(start: Board, board: Board, moves: Sequence[Move]) -> _Step | None:
    """The step that began at `start` and has reached `board`, if one of these moves then moves a base."""
    for move in moves:
        if move.source in PILE_NUMBERS and not _is_loose(board, move):
            break
        board = after(board, [move])
    else:
        return None
    base, end = placed_piles(board)[int(move.source) - 1][-1], _tidied(after(board, [move]))
    suit, dug, anchor = base.card.suit, end.pile(base.pile), _anchor(as_seen(start), base.card.suit)
    finishes = (end.pile("up" + suit)[-1].rank, end.pile("down" + suit)[-1].rank) == (KING, ACE)
    if finishes or not anchor or anchor.pile != base.pile or anchor.height < base.height:
        anchor = None
    gained, movable = start.cards_left - end.cards_left, {each.source for each in end.legal_moves}
    standing = FORBIDDEN if anchor else ALLOWED if dug else LAST_CHOICE if gained > 0 else FORBIDDEN
    counts = gained, len(movable & set(PILE_NUMBERS)), len(dug), any(card.suit == suit for card in dug)
    return _Step(base, anchor, standing, Points(*counts))


def _anchor(board: Board, suit: str) -> Placed | None:
    """The one that rule 2 protects. None too if an unseen card might change which that is."""
    cards = [each for pile in placed_piles(board) for each in pile if each.card.suit == suit]
    anchors = sorted((each for each in cards if is_anchor(board, each)), key=lambda each: each.height)
    unseen = board.unseen_cards if isinstance(board, View) else ()
    if any(card.suit == suit and not distance(card) for card in unseen):
        return None
    if any(UNSEEN in board.pile(each.pile)[board.reshuffles : each.height] for each in anchors):
        return None
    return anchors[0] if anchors and not (anchors[1:] and anchors[0].height == anchors[1].height) else None


def _is_loose(board: Board, move: Move) -> bool:
    *others, top = board.pile(move.source)
    return bool(others) and top.is_neighbour(others[-1])


def _tidying(board: Board) -> list[Move]:
    return [move for move in board.legal_moves if move.kind == "foundation" and _is_loose(board, move)]


def _tidied(board: Board) -> Board:
    while moves := _tidying(board):
        board = after(board, moves[:1])
    return board
