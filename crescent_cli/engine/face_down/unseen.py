"""What can be worked out from a view about its unseen cards: how many lie where, and which they are."""

import numpy as np

from crescent_cli.engine.convert import UNSEEN_CARD
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inner
from crescent_cli.engine.position import ALL_FACES, PLACES, Position, Record, face_of, reshuffle
from crescent_cli.game.rules import PILES

UNSEEN = np.dtype(
    [
        ("count", np.uint8, PLACES),  # at the bottom of each place
        ("faces", np.int64),  # those with an unseen copy
        ("pairs", np.int64),  # those with two
        ("capped", np.int64),  # the piles that a trial reshuffle has put one on, which the view leaves out
    ],
    align=True,
)
Unseen = Record
"""Steps on the view leave this as it is."""


@inner
def count_unseen(view: Position, unseen: Unseen) -> None:
    once = twice = 0
    for place in range(PLACES):
        card, left = view.top[place], as_int(view.size[place])
        while left and card != UNSEEN_CARD:
            twice |= once & (1 << face_of(card))
            once |= 1 << face_of(card)
            card, left = view.below[card], left - 1
        unseen.count[place] = left
    unseen.faces, unseen.pairs, unseen.capped = ALL_FACES & ~twice, ALL_FACES & ~once, 0


@inner
def try_reshuffle(view: Position, unseen: Unseen, after: Position, unseen_after: Unseen) -> None:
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
