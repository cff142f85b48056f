"""How promising it is to remove each pile's top chain, going by what lies under it. No step is played."""

from crescent_cli.engine.cards import KING_INDEX, RANK_BITS, RANK_MASK, SUIT_COUNT, neighbours_of
from crescent_cli.engine.master.tuning import Tuning
from crescent_cli.engine.native.jit import inline, pasted
from crescent_cli.engine.native.lanes import (
    Lanes,
    faces_among,
    is_among,
    lanes_from,
    lanes_of,
    pick,
    piles_where,
    where,
)
from crescent_cli.engine.network.features import LAST_PLACES, ends_a_chain
from crescent_cli.engine.position import DOWN, UP, Position, faces_wanted

MOST_UNDER = 6
"""More cards under a chain count as this many."""


@inline
def promises(tuning: Tuning, pos: Position, piles: int) -> Lanes:
    """In points, for the `piles` in a mask."""
    uncovered, under = _under_top_chains(pos, piles)
    suit = (lanes_from(pos.top, 0) >> RANK_BITS) & (SUIT_COUNT - 1)
    last_ranks = lanes_from(pos.top, LAST_PLACES) & RANK_MASK
    up, down = pick(last_ranks, suit + (UP - LAST_PLACES)), pick(last_ranks, suit + (DOWN - LAST_PLACES))
    own_suit = (uncovered >> RANK_BITS) & (SUIT_COUNT - 1) == suit
    uncovering = (
        is_among(uncovered, neighbours_of(faces_among(pos.top))) * tuning.uncovers_for_pile
        + is_among(uncovered, faces_wanted(pos)) * tuning.uncovers_for_foundation
        + own_suit * tuning.uncovers_own_suit
        + min(under, MOST_UNDER) * tuning.per_card_under
    )
    return where(under, uncovering, tuning.empties_pile) + (up + KING_INDEX - down) * tuning.per_card_founded


@pasted
def _under_top_chains(pos: Position, piles: int) -> tuple[Lanes, Lanes]:
    """The card under each top chain, and how many cards are."""
    card = lanes_from(pos.top, 0)
    left = lanes_from(pos.size, 0)
    in_chain = lanes_of(piles)
    while piles_where(in_chain):
        below = pick(pos.below, card)
        left = left - in_chain
        goes_on = in_chain > ends_a_chain(card, below)
        card = where(in_chain, below, card)
        in_chain = goes_on
    return card, left
