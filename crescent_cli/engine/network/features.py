"""What the score sees of a position: for each suit, a list of rows in the network's table.

Every card picks one row from each of five blocks. Ranks are mostly given as distances from the
foundations, so that what is learned about one stage of a suit holds at the others.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

from crescent_cli.engine.cards import (
    ACE_INDEX,
    ACES,
    KING_INDEX,
    KINGS,
    RANK_BITS,
    RANK_COUNT,
    RANK_MASK,
    SECOND_COPY,
    SUIT_COUNT,
    SUIT_STRIDE,
    face_of,
    faces_of_suit,
    neighbours_of,
    rank_of,
    suit_of,
)
from crescent_cli.engine.native.jit import inline, inner, pasted
from crescent_cli.engine.native.lanes import (
    Lanes,
    by_pile,
    faces_among,
    in_every_lane,
    is_among,
    lanes_from,
    pick,
    piles_where,
    where,
)
from crescent_cli.engine.position import DOWN, PLACES, UP, Position, faces_wanted
from crescent_cli.game.rules import PILES

# How many values of each measure are told apart; the last stands for all larger ones.
DEPTHS = 6  # chains above the card
HEIGHTS = 4  # cards under it: reshuffles bring these to the top in turn
WAITS = 8  # cards that must reach a foundation before it can
BLOCKERS = 4  # chains that start above it with a card that has nowhere to go at present
FLAG = 2

SITES = DEPTHS * HEIGHTS * FLAG
LAST_PLACES = PLACES - PILES  # sixteen places from here hold all the foundations

FOUNDATION_BLOCK, UP_BLOCK, DOWN_BLOCK, ORDER_BLOCK, COVER_BLOCK, RANK_BLOCK, ROWS = accumulate(
    [
        RANK_COUNT * RANK_COUNT,
        RANK_COUNT * SITES,
        RANK_COUNT * SITES,
        (RANK_COUNT + 1) * RANK_COUNT * HEIGHTS,
        WAITS * WAITS * BLOCKERS * FLAG,
        RANK_COUNT * DEPTHS * FLAG * FLAG * FLAG,
    ],
    initial=0,
)


class Level(NamedTuple):
    """One card of each pile, all equally far from the top."""

    piles: int  # those that have such a card, as a mask
    card: Lanes
    under: Lanes  # how many known cards lie under it
    depth: Lanes
    suit: Lanes
    rows: tuple[Lanes, Lanes, Lanes, Lanes, Lanes]


@pasted
def describe(pos: Position, note_rows: Callable, note_level: Callable, reader: Any) -> None:
    """Calls `note_rows(reader, suit, rows)` for each suit's foundations, and then walks the piles.

    The score adds the rows up, and training lists them.
    """
    for suit in range(SUIT_COUNT):
        stage = rank_of(pos.top[UP + suit]) * RANK_COUNT + rank_of(pos.top[DOWN + suit])
        note_rows(reader, suit, (FOUNDATION_BLOCK + stage,))
    placeable = neighbours_of(faces_among(pos.top)) | faces_wanted(pos)
    none = in_every_lane(0)
    walk_piles(pos, placeable, none, none, note_level, reader)


@pasted
def walk_piles(
    pos: Position, placeable: int, hidden: Lanes, capped: Lanes, note_level: Callable, reader: Any
) -> tuple[int, Lanes, Lanes, Lanes]:
    """Goes down all the piles at once, and gives each `Level` to `note_level`.

    Face down, each pile has some `hidden` cards at its bottom, and may be `capped` by one. Returns the union
    of the masks that `note_level` returned, and what lies above the hidden cards: depth, cover and ranks.
    """
    last_ranks = lanes_from(pos.top, LAST_PLACES) & RANK_MASK
    card = lanes_from(pos.top, 0)
    left = lanes_from(pos.size, 0) - hidden
    depth = blockers = capped  # an unknown card on top counts as a chain with nowhere to go
    longest_wait = ranks_above = in_every_lane(0)
    starts_chain = in_every_lane(1)
    noted = 0
    while piles_where(left):
        piles = piles_where(left)
        going = left > 0
        left = max(left - 1, 0)
        under = pick(pos.below, card)
        height = min(left + hidden, HEIGHTS - 1)
        suit, rank = (card >> RANK_BITS) & (SUIT_COUNT - 1), card & RANK_MASK
        ends_chain = ends_a_chain(card, under) & going
        has_place = is_among(card, placeable)
        # Each is 0 once that foundation has passed the card.
        to_up = max(rank - pick(last_ranks, suit + (UP - LAST_PLACES)), 0)
        to_down = max(pick(last_ranks, suit + (DOWN - LAST_PLACES)) - rank, 0)
        wait = wait_of(to_up, to_down)
        site = (depth * HEIGHTS + height) * FLAG + ends_chain
        rank_above, swapped = swap_rank_above(ranks_above, suit, rank + 1)
        chain = (ends_chain * FLAG + has_place) * FLAG + starts_chain
        rows = (
            UP_BLOCK + to_up * SITES + site,
            DOWN_BLOCK + to_down * SITES + site,
            ORDER_BLOCK + (rank_above * RANK_COUNT + rank) * HEIGHTS + height,
            COVER_BLOCK + ((wait * WAITS + longest_wait) * BLOCKERS + blockers) * FLAG + ends_chain,
            RANK_BLOCK + (rank * DEPTHS + depth) * FLAG**3 + chain,
        )
        noted |= note_level(reader, Level(piles, card, left, depth, suit, rows))
        depth = min(depth + ends_chain, DEPTHS - 1)
        blockers = min(blockers + ((starts_chain > has_place) & going), BLOCKERS - 1)
        longest_wait = max(longest_wait, wait * ends_chain)
        card = under
        starts_chain = ends_chain
        ranks_above = where(going, swapped, ranks_above)
    return noted, depth, longest_wait * BLOCKERS + blockers, ranks_above


@pasted
def rows_by_pile(level: Level) -> Any:
    up, down, order, cover, ranked = level.rows
    return by_pile(up), by_pile(down), by_pile(order), by_pile(cover), by_pile(ranked)


@pasted
def wait_of(to_up: Lanes, to_down: Lanes) -> Lanes:
    return min(min(where(to_up, to_up, WAITS), where(to_down, to_down, WAITS)), WAITS) - 1


@inline
def ends_a_chain(card: Lanes, under: Lanes) -> Lanes:
    """Whether a card lies on anything but a neighbour."""
    rank, suit = card & RANK_MASK, card & (SECOND_COPY - SUIT_STRIDE)
    higher = where(rank == KING_INDEX, ACE_INDEX, rank + 1)
    lower = where(rank, rank - 1, KING_INDEX)
    face = under & (SECOND_COPY - 1)
    return (face != suit + higher) & (face != suit + lower)


@inline
def swap_rank_above(ranks: Lanes, suit: Lanes, new: Lanes) -> tuple[Lanes, Lanes]:
    """A suit's number in `ranks`, which has RANK_BITS for each, and `ranks` with `new` in its place."""
    odd = suit & 1
    high = suit >> 1
    pair = where(high, ranks >> (2 * RANK_BITS), ranks)
    old = where(odd, pair >> RANK_BITS, pair) & RANK_MASK
    return old, ranks + (new - old) * where(odd, SUIT_STRIDE, 1) * where(high, SUIT_STRIDE**2, 1)


@inner
def suits_without_anchor(pos: Position) -> int:
    """How many suits are on the piles with neither Ace nor King the lowest of its suit in its pile.

    With no reshuffle left, one such suit loses the game. Face down, an unseen Ace or King may be an anchor.
    """
    present = anchors = 0
    unseen_ends = ACES | KINGS
    for suit in range(SUIT_COUNT):
        unseen_ends &= ~(KINGS & (1 << face_of(pos.top[UP + suit])))
        unseen_ends &= ~(ACES & (1 << face_of(pos.top[DOWN + suit])))
    for pile in range(PILES):
        card = pos.top[pile]
        lowest = 0
        while rank_of(card) < RANK_COUNT:
            lowest = (lowest & ~faces_of_suit(suit_of(card))) | (1 << face_of(card))
            unseen_ends &= ~lowest
            card = pos.below[card]
        present |= lowest
        anchors |= lowest & (ACES | KINGS)
    anchors |= unseen_ends
    count = 0
    for suit in range(SUIT_COUNT):
        count += (present & faces_of_suit(suit)) != 0 and (anchors & faces_of_suit(suit)) == 0
    return count
