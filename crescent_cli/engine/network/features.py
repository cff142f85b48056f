"""What the score sees of a position: for each suit, a list of rows in the network's table.

Every card picks one row from each of five blocks. Ranks are mostly given as distances from the
foundations, so that what is learned about one stage of a suit holds at the others.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from crescent_cli.engine.native.intrinsics import as_int, faces_among
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.position import (
    ACES,
    DOWN,
    KINGS,
    NEIGHBOURS,
    RANK_COUNT,
    SUIT_COUNT,
    SUIT_FACES,
    SUIT_STRIDE,
    UP,
    Array,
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
JAMS = 4  # chains that start above it with a card that has nowhere to go at present
FLAG = 2

_DISTANCE_ROWS = RANK_COUNT * DEPTHS * HEIGHTS * FLAG
FOUNDATION_BLOCK, UP_BLOCK, DOWN_BLOCK, ORDER_BLOCK, COVER_BLOCK, RANK_BLOCK, ROWS = accumulate(
    [
        RANK_COUNT * RANK_COUNT,
        _DISTANCE_ROWS,
        _DISTANCE_ROWS,
        (RANK_COUNT + 1) * RANK_COUNT * HEIGHTS,
        WAITS * WAITS * JAMS * FLAG,
        RANK_COUNT * DEPTHS * FLAG * FLAG * FLAG,
    ],
    initial=0,
)

# A row's number is a sum of parts. Looking those up is twice as fast as working them out for every card.
CARD_PARTS = np.dtype([(name, np.uint16) for name in ("up", "down", "cover", "rank", "wait")])
COVER_PARTS = np.dtype([(name, np.uint16) for name in ("site", "cover", "rank", "next")])
RANK_BITS, STAGE_BITS = 4, 8


def _card_parts() -> Array:
    """By a suit's *stage*, which is its foundations' two ranks, and a card's rank."""
    up, down, rank = np.indices((SUIT_STRIDE,) * 3).reshape(3, 1 << STAGE_BITS, SUIT_STRIDE)
    to_up, to_down = np.maximum(rank - up, 0), np.maximum(down - rank, 0)  # 0 once it has passed the card
    nearest = np.minimum(np.where(to_up, to_up, WAITS), np.where(to_down, to_down, WAITS))
    wait = nearest.clip(1, WAITS) - 1
    parts = np.zeros(rank.shape, CARD_PARTS)
    parts["up"] = UP_BLOCK + to_up * DEPTHS * HEIGHTS * FLAG
    parts["down"] = DOWN_BLOCK + to_down * DEPTHS * HEIGHTS * FLAG
    parts["cover"] = COVER_BLOCK + wait * WAITS * JAMS * FLAG
    parts["rank"] = RANK_BLOCK + rank * DEPTHS * FLAG**3
    parts["wait"] = wait * JAMS * FLAG
    return parts


def _cover_parts() -> Array:
    """By a card's *cover*, plus FLAG if it ends a chain, plus 1 if it has a place to go.

    A cover is the depth, the jams, and whether the card starts a chain. `next` is that of the card under it.
    """
    shape = (DEPTHS, JAMS, FLAG, FLAG, FLAG)
    depth, jams, continues, ends, has_place = np.indices(shape).reshape(len(shape), -1)
    starts = 1 - continues  # so that a top card's cover is 0
    parts = np.zeros(len(depth), COVER_PARTS)
    parts["site"] = depth * HEIGHTS * FLAG + ends
    parts["cover"] = jams * FLAG + ends
    parts["rank"] = ((depth * FLAG + ends) * FLAG + has_place) * FLAG + starts
    below = (depth + ends, jams + starts * (1 - has_place), 1 - ends, 0, 0)
    parts["next"] = np.ravel_multi_index(below, shape, mode="clip")
    return parts


BY_CARD, BY_COVER = _card_parts(), _cover_parts()


def describer(note_rows: Callable[..., None]) -> Callable[[Record, Any], None]:
    """Compiles `describe(pos, reader)`, which calls `note_rows(reader, suit, rows)` for every tuple of rows.

    The score adds rows up as they come, which hides the wait for memory. Training lists them.
    """

    @inline
    def describe_pile(pos: Record, pile: int, stages: int, placeable: int, reader: Any) -> None:
        card, cover, longest_wait = as_int(pos.top[pile]), 0, 0
        ranks_above = 0  # RANK_BITS a suit: one more than the rank of its nearest card above, or 0
        for cards_under in range(pos.size[pile] - 1, -1, -1):
            suit, rank, under = suit_of(card), rank_of(card), as_int(pos.below[card])
            ends_chain = ~NEIGHBOURS[card] >> face_of(under) & 1
            own = BY_CARD[stages >> STAGE_BITS * suit & (1 << STAGE_BITS) - 1, rank]
            above = BY_COVER[np.uint64(cover + ends_chain * FLAG + (placeable >> face_of(card) & 1))]
            rank_above = ranks_above >> RANK_BITS * suit & SUIT_STRIDE - 1
            height = min(cards_under, HEIGHTS - 1)
            site = height * FLAG + as_int(above.site)
            rows = (
                site + as_int(own.up),
                site + as_int(own.down),
                ORDER_BLOCK + (rank_above * RANK_COUNT + rank) * HEIGHTS + height,
                longest_wait + as_int(own.cover + above.cover),
                as_int(own.rank + above.rank),
            )
            note_rows(reader, suit, rows)
            ranks_above ^= (rank_above ^ rank + 1) << RANK_BITS * suit
            longest_wait = max(longest_wait, as_int(own.wait) & -ends_chain)
            card, cover = under, as_int(above.next)

    @inline
    def describe(pos: Record, reader: Any) -> None:
        stages = 0
        for suit in range(SUIT_COUNT):
            up, down = rank_of(pos.top[UP + suit]), rank_of(pos.top[DOWN + suit])
            note_rows(reader, suit, (FOUNDATION_BLOCK + up * RANK_COUNT + down,))
            stages |= up * SUIT_STRIDE + down << STAGE_BITS * suit
        placeable = neighbours_of(faces_among(pos.top)) | faces_wanted(pos)
        for pile in range(PILES):
            describe_pile(pos, pile, stages, placeable, reader)

    return describe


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
    for suit in range(SUIT_COUNT):
        faces = SUIT_FACES << suit * SUIT_STRIDE
        count += present & faces != 0 and anchors & faces == 0
    return count
