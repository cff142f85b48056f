"""Cards as kernels number them.

A *face* is `suit * 16 + rank`, with ranks from 0 (Ace) to 12 (King), so a set of faces fits one 64-bit
mask. A *card* is a face, plus `SECOND_COPY` for one of its two copies.
"""

import numpy as np

from crescent_cli.engine.native.intrinsics import has_bit
from crescent_cli.engine.native.jit import inline

SUIT_COUNT, RANK_COUNT = 4, 13
ALL_SUITS = (1 << SUIT_COUNT) - 1
ACE_INDEX, KING_INDEX = 0, RANK_COUNT - 1
RANK_BITS = 4
SUIT_STRIDE = 1 << RANK_BITS
RANK_MASK = SUIT_STRIDE - 1
SECOND_COPY = SUIT_COUNT * SUIT_STRIDE
NO_CARD = RANK_MASK  # a face of no rank: under every bottom card, and on top of an empty pile
UNSEEN_CARD = RANK_COUNT + 1
"""Every unseen card of a view. It lies on itself, so a view's piles must be walked by their sizes."""
SUIT_FACES = (1 << RANK_COUNT) - 1
ACES = sum(1 << (suit * SUIT_STRIDE) for suit in range(SUIT_COUNT))
KINGS = ACES << KING_INDEX
ALL_FACES = ACES * SUIT_FACES


@inline
def face_of(card: int) -> int:
    return card & (SECOND_COPY - 1)


@inline
def rank_of(card: int) -> int:
    return card & RANK_MASK


@inline
def suit_of(card: int) -> int:
    return (card >> RANK_BITS) & (SUIT_COUNT - 1)


@inline
def faces_of_suit(suit: int) -> int:
    return SUIT_FACES << (suit * SUIT_STRIDE)


@inline
def neighbours_of(faces: int) -> int:
    """The faces that are a neighbour of any face in a set."""
    faces &= ALL_FACES
    wrapped = ((faces & ACES) << KING_INDEX) | ((faces & KINGS) >> KING_INDEX)
    return ((faces << 1) | (faces >> 1) | wrapped) & ALL_FACES


NEIGHBOURS = np.array(
    [neighbours_of.py_func((1 << face) & ALL_FACES) for face in range(SECOND_COPY)] * 2,  # type: ignore[attr-defined]
    np.int64,
)
"""By card, the faces that it may lie on."""


@inline
def are_neighbours(card: int, other: int) -> bool:
    return has_bit(NEIGHBOURS[card], face_of(other))
