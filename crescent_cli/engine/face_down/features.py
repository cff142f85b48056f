"""What the face-down score sees of a view: for each suit, a list of rows in the network's table.

A seen card picks the rows that it does face up. Further blocks say what it lies on, which of the suit's
cards are unseen, where those may be, and how its Ace and King lie. The view is the one just before
a card is turned, so the score can be learned as the mean over all that the card may be.
"""

from collections.abc import Callable
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from crescent_cli.engine.cards import (
    ACE_INDEX,
    ACES,
    ALL_FACES,
    ALL_SUITS,
    KING_INDEX,
    KINGS,
    RANK_BITS,
    RANK_COUNT,
    RANK_MASK,
    SECOND_COPY,
    SUIT_COUNT,
    SUIT_FACES,
    SUIT_STRIDE,
    face_of,
    faces_of_suit,
    neighbours_of,
    rank_of,
    suit_of,
)
from crescent_cli.engine.face_down.view import UnseenCards
from crescent_cli.engine.native.intrinsics import as_int, count_bits, has_bit, pop_lowest
from crescent_cli.engine.native.jit import inline, pasted
from crescent_cli.engine.native.lanes import (
    Lanes,
    by_pile,
    faces_among,
    is_among,
    lanes_from,
    piles_where,
    sum_of,
)
from crescent_cli.engine.network import features as face_up
from crescent_cli.engine.network.features import (
    BLOCKERS,
    DEPTHS,
    FLAG,
    FOUNDATION_BLOCK,
    HEIGHTS,
    WAITS,
    Level,
)
from crescent_cli.engine.position import DOWN, UP, Position, faces_wanted
from crescent_cli.game.rules import CARDS, PILE_SIZE, PILES

# How many values of each measure are told apart; the last stands for all larger ones.
HIDDEN = PILE_SIZE  # unseen cards at the bottom of a pile
SHALLOWS = 3  # chains above a seen card
SHARES = 6  # of the unseen cards that are the suit's, in tenths
TURNS = 3  # cards about to be turned: see `_TURNS`
TOTALS = 6  # unseen cards: see `_TOTALS`
SUIT_TOTALS = 2 * RANK_COUNT - 1  # unseen cards of the suit
MEANS = 5  # the unseen cards' mean depth, or twice their mean height

# How an Ace or a King lies. From ON_OTHER_SUITS, the ways count on by how many suits are seen under it.
FOUNDED, NOT_SEEN, ON_OWN_SUIT, ON_OTHER_SUITS = range(4)
WAYS_TO_LIE = ON_OTHER_SUITS + SUIT_COUNT

BLOCKS = (
    {"rank": RANK_COUNT, "hidden": HEIGHTS, "depth": SHALLOWS, "capped": FLAG, "lowest": FLAG},
    {"share": SHARES, "hidden": HIDDEN, "depth": DEPTHS, "capped": FLAG, "suited": FLAG},
    {"share": SHARES, "longest": WAITS, "blockers": BLOCKERS, "hidden": HEIGHTS},
    {"distance": RANK_COUNT, "pair": FLAG, "depth": MEANS},
    {"distance": RANK_COUNT, "pair": FLAG, "depth": MEANS},
    {"rank": RANK_COUNT, "pair": FLAG, "place": FLAG, "turns": TURNS, "total": TOTALS},
    {"wait": WAITS, "place": FLAG, "turns": TURNS, "height": MEANS},
    {"count": SUIT_TOTALS, "turns": TURNS},
    {"ace": WAYS_TO_LIE, "king": WAYS_TO_LIE, "finishable": FLAG},
)
"""The blocks that follow the face-up ones, by their measures."""
(
    OVER_UNSEEN_BLOCK,
    HIDDEN_BLOCK,
    HIDDEN_COVER_BLOCK,
    UNSEEN_UP_BLOCK,
    UNSEEN_DOWN_BLOCK,
    UNSEEN_RANK_BLOCK,
    UNSEEN_WAIT_BLOCK,
    COUNT_BLOCK,
    FINISHER_BLOCK,
    ROWS,
) = accumulate((prod(measures.values()) for measures in BLOCKS), initial=face_up.ROWS)

_TURNS = np.digitize(np.arange(PILES + 1), [1, 4]).astype(np.uint8)
_TOTALS = np.digitize(np.arange(CARDS + 1), [4, 8, 16, 28, 48]).astype(np.uint8)
_LANE_NUMBERS = np.arange(PILES, dtype=np.uint8)


@inline
def _count_among(unseen: UnseenCards, faces: int) -> int:
    return count_bits(unseen.faces & faces) + count_bits(unseen.pairs & faces)


@inline
def _placeable(view: Position, unseen: UnseenCards) -> int:
    """The faces that are known to have somewhere to go."""
    shown = 0 if unseen.capped else faces_among(view.top)
    for pile in range(PILES if unseen.capped else 0):
        shown |= as_int(not has_bit(unseen.capped, pile)) << face_of(view.top[pile])
    return neighbours_of(shown) | faces_wanted(view)


@inline
def _summary(unseen: UnseenCards, turned: Lanes, depths: Lanes, heights: Lanes) -> tuple[int, int, int, int]:
    """The measures of all the unseen cards: turns, total, depth and height. Takes each pile's sums."""
    total = _count_among(unseen, ALL_FACES)
    depth = sum_of(depths)
    height = sum_of(heights)
    depth = min(depth // max(total, 1), MEANS - 1)
    height = min(2 * height // max(total, 1), MEANS - 1)
    return as_int(_TURNS[count_bits(piles_where(turned))]), as_int(_TOTALS[total]), depth, height


def describer(note_rows: Callable[..., None]) -> Callable[[Position, UnseenCards, Any], int]:
    """Compiles `describe(view, unseen, reader)`, which reports rows as the face-up one does.

    It returns the suits that have no finisher.
    """

    @pasted
    def note_level(context: tuple[Any, Lanes, Lanes], level: Level) -> int:
        """A card over unseen ones has a sixth row. Returns the piles where the card is an Ace or King."""
        reader, hidden, capped = context
        suits = by_pile(level.suit)
        up, down, order, cover, ranked = face_up.rows_by_pile(level)
        site = ((level.card & RANK_MASK) * HEIGHTS + min(hidden, HEIGHTS - 1)) * SHALLOWS
        site = (site + min(level.depth, SHALLOWS - 1)) * FLAG + capped
        sixth = by_pile(OVER_UNSEEN_BLOCK + site * FLAG + (level.under == 0))
        with_unseen = piles_where(hidden | capped)
        piles = level.piles & ~with_unseen
        over_unseen = level.piles & with_unseen
        while piles:
            at, piles = pop_lowest(piles)
            note_rows(reader, suits[at], (up[at], down[at], order[at], cover[at], ranked[at]))
        while over_unseen:
            at, over_unseen = pop_lowest(over_unseen)
            note_rows(reader, suits[at], (up[at], down[at], order[at], cover[at], ranked[at], sixth[at]))
        return level.piles & piles_where(is_among(level.card, ACES | KINGS))

    @inline
    def describe_hidden(
        unseen: UnseenCards, suit: int, piles: int, site: Lanes, cover: Lanes, reader: Any
    ) -> None:
        """Where the suit's unseen cards may be."""
        count = _count_among(unseen, faces_of_suit(suit))
        if count:
            share = min(10 * count // _count_among(unseen, ALL_FACES), SHARES - 1)
            sites = by_pile(HIDDEN_BLOCK + share * (HIDDEN * DEPTHS * FLAG * FLAG) + site)
            covers = by_pile(HIDDEN_COVER_BLOCK + share * (WAITS * BLOCKERS * HEIGHTS) + cover)
            while piles:
                at, piles = pop_lowest(piles)
                note_rows(reader, suit, (sites[at], covers[at]))

    @inline
    def describe_unseen(
        view: Position, unseen: UnseenCards, suit: int, placeable: int, summary: tuple[int, ...], reader: Any
    ) -> None:
        """Which of the suit's cards are unseen. Here a lane is a rank."""
        turns, total, depth, height = summary
        up, down = rank_of(view.top[UP + suit]), rank_of(view.top[DOWN + suit])
        count_row = COUNT_BLOCK + _count_among(unseen, faces_of_suit(suit)) * TURNS + turns
        note_rows(reader, suit, (FOUNDATION_BLOCK + up * RANK_COUNT + down, count_row))
        rank = lanes_from(_LANE_NUMBERS, 0)
        face = rank + suit * SUIT_STRIDE
        to_up = max(rank - up, 0)
        to_down = max(down - rank, 0)
        pair = is_among(face, unseen.pairs)
        place = is_among(face, placeable)
        ups = by_pile(UNSEEN_UP_BLOCK + (to_up * FLAG + pair) * MEANS + depth)
        downs = by_pile(UNSEEN_DOWN_BLOCK + (to_down * FLAG + pair) * MEANS + depth)
        kind = (rank * FLAG + pair) * FLAG + place
        ranked = by_pile(UNSEEN_RANK_BLOCK + (kind * TURNS + turns) * TOTALS + total)
        kind = face_up.wait_of(to_up, to_down) * FLAG + place
        waits = by_pile(UNSEEN_WAIT_BLOCK + (kind * TURNS + turns) * MEANS + height)
        ranks = (unseen.faces >> (suit * SUIT_STRIDE)) & SUIT_FACES
        while ranks:
            at, ranks = pop_lowest(ranks)
            note_rows(reader, suit, (ups[at], downs[at], ranked[at], waits[at]))

    @inline
    def describe(view: Position, unseen: UnseenCards, reader: Any) -> int:
        hidden = lanes_from(unseen.count, 0)
        capped = is_among(lanes_from(_LANE_NUMBERS, 0), unseen.capped)
        placeable = _placeable(view, unseen)
        walked = face_up.walk_piles(view, placeable, hidden, capped, note_level, (reader, hidden, capped))
        with_ends, depth, cover, ranks_above = walked
        within = (hidden * (hidden - 1)) >> 1  # the sum of those cards' heights, and also of their depths
        turned = capped | ((hidden > 0) & (depth == 0))
        heights = within + capped * lanes_from(view.size, 0)
        summary = _summary(unseen, turned, hidden * depth + within, heights)
        site = ((min(hidden, HIDDEN - 1) * DEPTHS + depth) * FLAG + capped) * FLAG
        cover = cover * HEIGHTS + min(hidden, HEIGHTS - 1)
        piles = piles_where(hidden | capped)
        suits_under = suits_under_ends(view, unseen, with_ends)
        unfinishable = unfinishable_suits(view, suits_under, unseen)
        for suit in range(SUIT_COUNT):
            suited = ((ranks_above >> (RANK_BITS * suit)) & RANK_MASK) != 0
            describe_hidden(unseen, suit, piles, site + suited, cover, reader)
            describe_unseen(view, unseen, suit, placeable, summary, reader)
            ace = way_to_lie(suits_under, unseen, suit * SUIT_STRIDE + ACE_INDEX)
            king = way_to_lie(suits_under, unseen, suit * SUIT_STRIDE + KING_INDEX)
            row = (ace * WAYS_TO_LIE + king) * FLAG + (not has_bit(unfinishable, suit))
            note_rows(reader, suit, (FINISHER_BLOCK + row,))
        return unfinishable

    return describe


# ---- The finisher rule, as far as the seen cards tell. An unseen Ace or King may be a finisher.

# `suits_under` has a byte for each Ace and King: the suits seen under it, and ON_A_PILE if it is seen.
ON_A_PILE = 1 << SUIT_COUNT
_SHIFT = np.zeros(SECOND_COPY, np.int64)
_FIRST_BIT = np.zeros(SECOND_COPY, np.int64)
for _byte, _face in enumerate(face for face in range(SECOND_COPY) if (ACES | KINGS) & (1 << face)):
    _SHIFT[_face] = 8 * _byte
    _FIRST_BIT[_face] = 1 << (8 * _byte)


@inline
def suits_under_ends(view: Position, unseen: UnseenCards, piles: int) -> int:
    """`piles` are those in which an Ace or a King is seen."""
    suits_under = 0
    while piles:
        pile, piles = pop_lowest(piles)
        card = view.top[pile]
        above = 0
        for _ in range(as_int(view.size[pile]) - as_int(unseen.count[pile])):
            suits_under |= above << suit_of(card)
            above |= _FIRST_BIT[face_of(card)]
            card = view.below[card]
        suits_under |= above * ON_A_PILE
    return suits_under


@inline
def way_to_lie(suits_under: int, unseen: UnseenCards, face: int) -> int:
    under = suits_under >> _SHIFT[face]
    if not under & ON_A_PILE:
        return NOT_SEEN if has_bit(unseen.faces, face) else FOUNDED
    return ON_OWN_SUIT if has_bit(under, suit_of(face)) else ON_OTHER_SUITS + count_bits(under & ALL_SUITS)


@inline
def unfinishable_suits(view: Position, suits_under: int, unseen: UnseenCards) -> int:
    """The suits, as a mask, that no order can finish without another reshuffle."""
    waiting = before = 0
    for suit in range(SUIT_COUNT):
        waiting |= (view.size[UP + suit] + view.size[DOWN + suit] < 2 * RANK_COUNT) << suit
    while waiting != before:
        before = waiting
        for suit in range(SUIT_COUNT):
            for face in (suit * SUIT_STRIDE + ACE_INDEX, suit * SUIT_STRIDE + KING_INDEX):
                under = suits_under >> _SHIFT[face]
                finishes = has_bit(unseen.faces, face) | (under & (ON_A_PILE | waiting) == ON_A_PILE)
                waiting &= ~(finishes << suit)
    return waiting
