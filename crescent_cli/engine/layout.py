"""A position written out flat, pile by pile from the bottom up, which is how proofs read it."""

import numpy as np

from crescent_cli.engine.deals import CARDS
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.position import DOWN, SUIT_COUNT, UP, Position, Record, face_of, rank_of
from crescent_cli.game.rules import PILES

LAYOUT = np.dtype(
    [
        ("faces", np.int8, CARDS),  # zero past the last pile, so that equal positions are equal bytes
        ("start", np.int8, PILES + 1),  # pile p is faces[start[p] : start[p + 1]]
        ("up", np.int8, SUIT_COUNT),  # ranks
        ("down", np.int8, SUIT_COUNT),
        ("reshuffles", np.int8),
        ("padding", np.int8, 6),  # to whole words, for hashing
    ]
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
