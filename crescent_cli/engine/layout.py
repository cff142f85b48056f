"""A position written out flat, pile by pile from the bottom up, and the finisher rule, which reads that.

The finisher rule proves a loss with no search. A suit's last card to leave the piles is its Ace or King, and
whatever lies under that card then belongs to suits that finish later. So the suits must fall into an order,
each with a finisher that covers later ones only. docs/solver.md has the argument.
"""

import numpy as np

from crescent_cli.engine.cards import (
    ACE_INDEX,
    KING_INDEX,
    SUIT_COUNT,
    are_neighbours,
    face_of,
    rank_of,
    suit_of,
)
from crescent_cli.engine.native.intrinsics import as_int, has_bit
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.position import DOWN, UP, Position
from crescent_cli.engine.records import Record, record_type
from crescent_cli.game.rules import CARDS, PILES

LAYOUT = record_type(
    faces=(np.int8, CARDS),  # zero past the last pile, so that equal positions are equal bytes
    start=(np.int8, PILES + 1),  # pile p is faces[start[p] : start[p + 1]]
    up=(np.int8, SUIT_COUNT),  # ranks
    down=(np.int8, SUIT_COUNT),
    reshuffles=np.int8,
    padding=(np.int8, 6),  # to whole words, for hashing
)
Layout = Record


@kernel
def lay_out(pos: Position, layout: Layout) -> None:
    """Writes out an engine position."""
    for i in range(CARDS):
        layout.faces[i] = 0
    for pile in range(PILES):
        end = layout.start[pile] + pos.size[pile]
        layout.start[pile + 1] = end
        card = pos.top[pile]
        for depth in range(pos.size[pile]):
            layout.faces[end - 1 - depth] = face_of(card)
            card = pos.below[card]
    for suit in range(SUIT_COUNT):
        layout.up[suit] = rank_of(pos.top[UP + suit])
        layout.down[suit] = rank_of(pos.top[DOWN + suit])
    layout.reshuffles = pos.reshuffles


@inner
def reshuffle(layout: Layout) -> None:
    for pile in range(PILES):
        for i in range(layout.start[pile] + 1, layout.start[pile + 1]):
            layout.faces[i - 1], layout.faces[i] = layout.faces[i], layout.faces[i - 1]
    layout.reshuffles -= 1


@inner
def arrange_ideally(layout: Layout) -> None:
    """Makes a layout that, once reshuffled, passes the finisher rule if any arrangement of this one would.

    No loose card is left in the way. A card that is alone in its pile becomes the neighbour nearer to an Ace
    or King, which might have been put on it.
    """
    end = as_int(0)
    for pile in range(PILES):
        bottom, base = as_int(layout.start[pile]), as_int(layout.start[pile + 1]) - 1
        while base > bottom and are_neighbours(layout.faces[base], layout.faces[base - 1]):
            base -= 1
        layout.start[pile] = end
        for index in range(bottom, base + 1):
            layout.faces[end] = layout.faces[index]
            end += 1
        if base == bottom:
            rank = rank_of(layout.faces[end - 1])
            if ACE_INDEX < rank < KING_INDEX:
                layout.faces[end - 1] += 1 if 2 * rank > KING_INDEX else -1
    layout.start[PILES] = end


@kernel
def unfinishable_suits(layout: Layout) -> int:
    """The suits, as a mask, of which none can finish after all the others. Unless zero, the game is lost."""
    waiting = as_int(0)
    for i in range(layout.start[PILES]):
        waiting |= 1 << suit_of(layout.faces[i])
    return unfinishable_among(layout, waiting)


@inner
def unfinishable_among(layout: Layout, waiting: int) -> int:
    """The same for some of the suits that are left, with the others taken to finish later."""
    before = 0
    while waiting and waiting != before:
        before = waiting
        for pile in range(PILES):
            bottom = layout.start[pile]
            for height in range(layout.start[pile + 1] - bottom):
                face = layout.faces[bottom + height]
                # Each reshuffle lowers a card by one, or hands the bottom to a neighbour placed on it.
                spare = max(layout.reshuffles - height, 0)
                if min(rank_of(face), KING_INDEX - rank_of(face)) <= spare:
                    waiting &= ~(1 << suit_of(face))
                if not spare and has_bit(waiting, suit_of(face)):
                    break
    return waiting
