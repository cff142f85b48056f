"""The anchor rule: a proof of loss that needs no search. docs/solver.md has the argument.

A suit's last card to leave the piles is its Ace or King, and whatever lies under that card then belongs
to suits that finish later. So the suits must fall into an order, each anchored on later ones only.
"""

from crescent_cli.engine.layout import Layout
from crescent_cli.engine.native.intrinsics import has_bit
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.position import KING_INDEX, rank_of, suit_of
from crescent_cli.game.rules import PILES


@kernel
def unanchored_suits(layout: Layout) -> int:
    """The suits, as a mask, of which none can finish after all the others. Unless zero, the game is lost."""
    waiting = 0
    for i in range(layout.start[PILES]):
        waiting |= 1 << suit_of(layout.faces[i])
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
