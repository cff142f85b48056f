"""How each Ace and King lies in a view, and the anchor rule as far as the seen cards tell.

docs/solver.md has the rule. An unseen Ace or King may be an anchor, and unseen cards may be of any suit.
"""

import numpy as np

from crescent_cli.engine.cards import (
    ACE_INDEX,
    KING_INDEX,
    RANK_COUNT,
    SECOND_COPY,
    SUIT_COUNT,
    SUIT_STRIDE,
    face_of,
    suit_of,
)
from crescent_cli.engine.face_down.view import Unseen
from crescent_cli.engine.native.intrinsics import as_int, count_bits, has_bit, pop_lowest
from crescent_cli.engine.native.jit import inline
from crescent_cli.engine.position import DOWN, UP, Position

# From ON_OTHER_SUITS, the ways to lie count on by how many suits are seen under the card.
FOUNDED, NOT_SEEN, ON_OWN_SUIT, ON_OTHER_SUITS = range(4)
WAYS_TO_LIE = ON_OTHER_SUITS + SUIT_COUNT

# *Footings* are a word with a byte for each Ace and King: the suits seen under it, and ON_A_PILE if seen.
ALL_SUITS = (1 << SUIT_COUNT) - 1
ON_A_PILE = 1 << SUIT_COUNT
_SHIFT = np.zeros(SECOND_COPY, np.int64)
_FIRST_BIT = np.zeros(SECOND_COPY, np.int64)
for _byte, _face in enumerate(
    suit * SUIT_STRIDE + rank for suit in range(SUIT_COUNT) for rank in (ACE_INDEX, KING_INDEX)
):
    _SHIFT[_face], _FIRST_BIT[_face] = 8 * _byte, 1 << (8 * _byte)


@inline
def find_footings(view: Position, unseen: Unseen, piles: int) -> int:
    """`piles` are those in which an Ace or a King is seen."""
    footings = 0
    while piles:
        pile, piles = pop_lowest(piles)
        card, above = view.top[pile], 0
        for _ in range(as_int(view.size[pile]) - as_int(unseen.count[pile])):
            footings |= above << suit_of(card)
            above |= _FIRST_BIT[face_of(card)]
            card = view.below[card]
        footings |= above * ON_A_PILE
    return footings


@inline
def way_to_lie(footings: int, unseen: Unseen, face: int) -> int:
    footing = footings >> _SHIFT[face]
    if not footing & ON_A_PILE:
        return NOT_SEEN if has_bit(unseen.faces, face) else FOUNDED
    return (
        ON_OWN_SUIT if has_bit(footing, suit_of(face)) else ON_OTHER_SUITS + count_bits(footing & ALL_SUITS)
    )


@inline
def unanchored_suits(view: Position, footings: int, unseen: Unseen) -> int:
    """The suits, as a mask, that no order can finish without another reshuffle."""
    waiting = before = 0
    for suit in range(SUIT_COUNT):
        waiting |= (view.size[UP + suit] + view.size[DOWN + suit] < 2 * RANK_COUNT) << suit
    while waiting != before:
        before = waiting
        for suit in range(SUIT_COUNT):
            for face in (suit * SUIT_STRIDE + ACE_INDEX, suit * SUIT_STRIDE + KING_INDEX):
                footing = footings >> _SHIFT[face]
                anchors = has_bit(unseen.faces, face) | (footing & (ON_A_PILE | waiting) == ON_A_PILE)
                waiting &= ~(anchors << suit)
    return waiting
