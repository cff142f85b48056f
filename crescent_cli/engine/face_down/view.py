"""The compiled view: a position that holds no unseen card.

Every unseen card is the one `UNSEEN_CARD`, which has no neighbour and fits no foundation, so moves and
steps work on a view as they are, and stop where a card is turned. A reshuffle and the face-up score do not.
It lies on itself, so the piles of a view must be walked by their sizes.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import ALL_FACES, NO_CARD, SECOND_COPY, UNSEEN_CARD, face_of
from crescent_cli.engine.native.intrinsics import as_int, copy_record, has_bit
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.policies import EnginePolicy, Memory, decide
from crescent_cli.engine.position import PLACES, POSITION, Moves, Position, reshuffle
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.game.rules import PILES

VISIBILITY = record_type(
    unseen=(np.uint8, PLACES),  # at the bottom of each place
    reshuffles=np.int64,  # left when the view was last updated
)
Visibility = Record


@inline
def begin_view(visibility: Visibility, start: Record, reshuffles: int) -> None:
    """Starts a game in which only the piles' top cards have been seen, and any that `start` counts."""
    for place in range(PLACES):
        visibility.unseen[place] = 0
    for pile in range(PILES):
        visibility.unseen[pile] = max(as_int(start.heights[pile]) - 1 - as_int(start.seen[pile]), 0)
    visibility.reshuffles = reshuffles


@inner
def update_view(visibility: Visibility, pos: Position, view: Position) -> None:
    """Sets `view` to what is seen of `pos`, after one decision on the last view and then any reshuffles."""
    reshuffled = visibility.reshuffles - pos.reshuffles
    visibility.reshuffles = pos.reshuffles
    for card in range(len(view.below)):
        view.below[card] = NO_CARD
    view.below[UNSEEN_CARD] = UNSEEN_CARD
    met = 0  # copies are numbered afresh, so that their numbers say nothing of the deal
    for place in range(PLACES):
        size = as_int(pos.size[place])
        unseen = max(min(as_int(visibility.unseen[place]), size - 1) - reshuffled, 0)
        visibility.unseen[place] = unseen
        view.size[place] = size
        view.top[place] = NO_CARD
        card = pos.top[place]
        above = NO_CARD
        for _ in range(size - unseen):
            shown = face_of(card) + has_bit(met, face_of(card)) * SECOND_COPY
            met |= 1 << face_of(card)
            if above == NO_CARD:
                view.top[place] = shown
            else:
                view.below[above] = shown
            card = pos.below[card]
            above = shown
        if unseen:
            view.below[above] = UNSEEN_CARD
    view.reshuffles = pos.reshuffles
    view.cards_left = pos.cards_left
    view.transfer, view.takeback = pos.transfer, pos.takeback


# What can be worked out from a view about its unseen cards: how many lie where, and which they are.
UNSEEN_CARDS = record_type(
    count=(np.uint8, PLACES),  # at the bottom of each place
    faces=np.int64,  # those with an unseen copy
    pairs=np.int64,  # those with two
    capped=np.int64,  # the piles that a trial reshuffle has put one on, which the view leaves out
)
UnseenCards = Record
"""Steps on the view leave this as it is."""


@inner
def count_unseen(view: Position, unseen: UnseenCards) -> None:
    once = twice = 0
    for place in range(PLACES):
        card = view.top[place]
        left = as_int(view.size[place])
        while left and card != UNSEEN_CARD:
            twice |= once & (1 << face_of(card))
            once |= 1 << face_of(card)
            card = view.below[card]
            left -= 1
        unseen.count[place] = left
    unseen.faces = ALL_FACES & ~twice
    unseen.pairs = ALL_FACES & ~once
    unseen.capped = 0


@inner
def try_reshuffle(view: Position, unseen: UnseenCards, after: Position, unseen_after: UnseenCards) -> None:
    """Reshuffles a copy without turning a card. If that caps a pile, the copy is only fit for scoring."""
    copy_record(after, view)
    copy_record(unseen_after, unseen)
    for pile in range(PILES):
        after.size[pile] *= unseen.count[pile] == 0  # `reshuffle` passes over an empty pile
    reshuffle(after)
    for pile in range(PILES):
        if unseen.count[pile]:
            after.size[pile] = view.size[pile] - 1
            unseen_after.count[pile] -= 1
            unseen_after.capped |= 1 << pile


class FaceDown(NamedTuple):
    """Any compiled policy under the face-down rule. It is handed the view, and never the position."""

    inner: EnginePolicy
    seen: Position  # scratch space
    start: Record  # the dealer's: a strategy may have reshuffled before the first decision

    def memory_type(self) -> np.dtype:
        return record_type(inner=self.inner.memory_type(), visibility=VISIBILITY, begun=bool)

    @staticmethod
    def decide(policy: "FaceDown", pos: Position, memory: Memory, moves: Moves) -> int:
        if not memory.begun:
            begin_view(memory.visibility, policy.start, policy.start.reshuffles)
            memory.begun = True
        update_view(memory.visibility, pos, policy.seen)
        return decide(policy.inner, policy.seen, memory.inner, moves)


def face_down(policy: EnginePolicy, dealer: Record) -> FaceDown:
    return FaceDown(policy, new_record(POSITION), dealer["start"])
