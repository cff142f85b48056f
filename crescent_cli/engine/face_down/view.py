"""The compiled view: a position that holds no unseen card.

Every unseen card is the one `UNSEEN_CARD`, which has no neighbour and fits no foundation, so moves and
steps work on a view as they are, and stop where a card is turned. A reshuffle and the face-up score do not.
It lies on itself, so the piles of a view must be walked by their sizes.
"""

import numpy as np

from crescent_cli.engine.convert import UNSEEN_CARD
from crescent_cli.engine.native.intrinsics import as_int, has_bit
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.position import NO_CARD, PLACES, SECOND_COPY, Position, Record, face_of
from crescent_cli.game.rules import PILES

WATCH = np.dtype(
    [
        ("unseen", np.uint8, PLACES),  # at the bottom of each place
        ("reshuffles", np.int64),  # left at the last look
    ],
    align=True,
)
Watch = Record


@inline
def begin_watch(watch: Watch, pos: Position) -> None:
    """Starts a game in which only the piles' top cards have been seen."""
    for place in range(PLACES):
        watch.unseen[place] = pos.size[place] if place < PILES else 0
    watch.reshuffles = pos.reshuffles


@inner
def look(watch: Watch, pos: Position, view: Position) -> None:
    """Sets `view` to what is seen of `pos`, after one decision on the last view and then any reshuffles."""
    reshuffled, watch.reshuffles = watch.reshuffles - pos.reshuffles, pos.reshuffles
    for card in range(len(view.below)):
        view.below[card] = NO_CARD
    view.below[UNSEEN_CARD] = UNSEEN_CARD
    met = 0  # copies are numbered afresh, so that their numbers say nothing of the deal
    for place in range(PLACES):
        size = as_int(pos.size[place])
        unseen = max(min(as_int(watch.unseen[place]), size - 1) - reshuffled, 0)
        watch.unseen[place], view.size[place], view.top[place] = unseen, size, NO_CARD
        card, above = pos.top[place], NO_CARD
        for _ in range(size - unseen):
            shown = face_of(card) + has_bit(met, face_of(card)) * SECOND_COPY
            met |= 1 << face_of(card)
            if above == NO_CARD:
                view.top[place] = shown
            else:
                view.below[above] = shown
            card, above = pos.below[card], shown
        if unseen:
            view.below[above] = UNSEEN_CARD
    view.reshuffles, view.cards_left = pos.reshuffles, pos.cards_left
    view.transfer, view.takeback = pos.transfer, pos.takeback
