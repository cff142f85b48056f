"""What the score sees of a position: for each suit, a list of rows in the network's table.

Every card picks one row from each of five blocks. Ranks are mostly given as distances from the
foundations, so that what is learned about one stage of a suit holds at the others.
"""

from itertools import accumulate

import numpy as np

from crescent_cli.engine.intrinsics import faces_among
from crescent_cli.engine.jit import inline, inner
from crescent_cli.engine.position import (
    ACES,
    DOWN,
    KINGS,
    NEIGHBOURS,
    RANKS,
    SUIT_FACES,
    SUIT_STRIDE,
    SUITS,
    UP,
    Record,
    face_of,
    faces_wanted,
    neighbours_of,
    rank_of,
    suit_of,
)
from crescent_cli.game.rules import PILES

# How many values of each measure are told apart; the last stands for all larger ones.
DEPTHS = 6  # chains above the card
HEIGHTS = 4  # cards under it: reshuffles bring these to the top in turn
WAITS = 8  # cards that must reach a foundation before it can
JAMS = 4  # chains above it whose lowest card has nowhere to go at present
FLAG = 2

_DISTANCE_ROWS = RANKS * DEPTHS * HEIGHTS * FLAG
FOUNDATION_BLOCK, UP_BLOCK, DOWN_BLOCK, ORDER_BLOCK, COVER_BLOCK, RANK_BLOCK, ROWS = accumulate(
    [
        RANKS * RANKS,
        _DISTANCE_ROWS,
        _DISTANCE_ROWS,
        (RANKS + 1) * RANKS * HEIGHTS,
        WAITS * WAITS * JAMS * FLAG,
        RANKS * DEPTHS * FLAG * FLAG * FLAG,
    ],
    initial=0,
)
ROWS_PER_CARD = 5
MAX_SUIT_ROWS = 1 + 24 * ROWS_PER_CARD

WAIT = np.array(
    [
        [min(to_up or WAITS, to_down or WAITS, WAITS) - 1 for to_down in range(SUIT_STRIDE)]
        for to_up in range(SUIT_STRIDE)
    ],
    np.uint8,
)
"""By a card's distances from its up and down foundations, where 0 means that one has passed it."""

FEATURES = np.dtype(
    [("count", np.uint64, SUITS), ("rows", np.uint16, (SUITS, MAX_SUIT_ROWS))],
    align=True,
)


@inner
def describe(pos: Record, features: Record) -> None:
    """Fills in each suit's rows."""
    for suit in range(SUITS):
        up, down = rank_of(pos.top[UP + suit]), rank_of(pos.top[DOWN + suit])
        features.rows[suit, 0] = FOUNDATION_BLOCK + up * RANKS + down
        features.count[suit] = 1
    placeable = neighbours_of(faces_among(pos.top)) | faces_wanted(pos)
    for pile in range(PILES):
        _describe_pile(pos, pile, placeable, features)


@inline
def _describe_pile(pos: Record, pile: int, placeable: int, features: Record) -> None:
    card = pos.top[pile]
    depth = jams = longest_wait = 0
    ranks_above = 0  # four bits a suit: one more than the rank of its nearest card above, or 0
    for cards_under in range(pos.size[pile] - 1, -1, -1):
        suit, rank, under = suit_of(card), rank_of(card), pos.below[card]
        height = min(cards_under, HEIGHTS - 1)
        ends_chain = ~NEIGHBOURS[card] >> face_of(under) & 1
        has_place = placeable >> face_of(card) & 1
        to_up = max(rank - rank_of(pos.top[UP + suit]), 0)
        to_down = max(rank_of(pos.top[DOWN + suit]) - rank, 0)
        wait = np.int64(WAIT[to_up, to_down])
        rank_above = ranks_above >> 4 * suit & 15

        site = (depth * HEIGHTS + height) * FLAG + ends_chain
        cover = ((wait * WAITS + longest_wait) * JAMS + jams) * FLAG + ends_chain
        flags = (ends_chain * FLAG + has_place) * FLAG + (height == 0)
        rows, at = features.rows[suit], np.int64(features.count[suit] & 127)
        rows[at] = UP_BLOCK + to_up * DEPTHS * HEIGHTS * FLAG + site
        rows[at + 1] = DOWN_BLOCK + to_down * DEPTHS * HEIGHTS * FLAG + site
        rows[at + 2] = ORDER_BLOCK + (rank_above * RANKS + rank) * HEIGHTS + height
        rows[at + 3] = COVER_BLOCK + cover
        rows[at + 4] = RANK_BLOCK + (rank * DEPTHS + depth) * FLAG * FLAG * FLAG + flags
        features.count[suit] = at + ROWS_PER_CARD

        ranks_above ^= (rank_above ^ rank + 1) << 4 * suit
        depth = min(depth + ends_chain, DEPTHS - 1)
        jams = min(jams + (ends_chain & ~has_place), JAMS - 1)
        longest_wait = max(longest_wait, wait * ends_chain)
        card = under


@inner
def suits_without_anchor(pos: Record) -> int:
    """How many suits are on the piles with neither Ace nor King the lowest of its suit in its pile.

    With no reshuffle left, one such suit loses the game.
    """
    present = anchors = 0
    for pile in range(PILES):
        card, lowest = pos.top[pile], 0
        for _ in range(pos.size[pile]):
            lowest = lowest & ~(SUIT_FACES << suit_of(card) * SUIT_STRIDE) | 1 << face_of(card)
            card = pos.below[card]
        present |= lowest
        anchors |= lowest & (ACES | KINGS)
    count = 0
    for suit in range(SUITS):
        faces = SUIT_FACES << suit * SUIT_STRIDE
        count += present & faces != 0 and anchors & faces == 0
    return count
