"""Between layouts and arrangements, within one *phase*: the play from one reshuffle to the next.

During a phase, every card under a pile's top chain still lies as it did when the phase began. So the
phase's first layout and an arrangement for each suit describe a position completely.
"""

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT, are_neighbours, rank_of, suit_of
from crescent_cli.engine.layout import Layout
from crescent_cli.engine.native.intrinsics import as_int, count_bits, has_bit, pop_lowest
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.position import DOWN, PLACE_BITS, UP
from crescent_cli.engine.records import Array, Record, record_type
from crescent_cli.game.rules import CARDS, PILES
from crescent_cli.solver.proofs.exact.arrangements import (
    BASE,
    CODE_BITS,
    CODE_MASK,
    TAGS,
    PackedSuit,
    code_at,
    rank_after,
    with_card,
)
from crescent_cli.solver.proofs.exact.tables import NONE

PHASE = record_type(
    # By a card's index in the layout.
    tag=(np.int8, CARDS),
    pile=(np.int8, CARDS),
    index=(np.int8, (SUIT_COUNT, TAGS)),  # by suit and tag
    kept=(np.int64, PILES),  # the faces at or under its top base, in every position composed
    failed_alone=np.int64,  # a bit for each mask of suits that, in some position, each had no finisher
    failed_together=np.int64,  # the suits that, in other positions, blocked each other's finishers
    # Scratch space for `compose`, by pile.
    base=(np.int64, PILES),
    codes=(np.int64, PILES),
)
Phase = Record


@inline
def begin_phase(phase: Phase, layout: Layout) -> None:
    """Tags the cards of the phase's first layout."""
    seen = 0
    for pile in range(PILES):
        for index in range(layout.start[pile], layout.start[pile + 1]):
            face = layout.faces[index]
            tag = 2 * rank_of(face) + has_bit(seen, face)
            seen |= 1 << face
            phase.tag[index] = tag
            phase.pile[index] = pile
            phase.index[suit_of(face), tag] = index


@inner
def uncover(phase: Phase, layout: Layout, top: int, arrangement: PackedSuit) -> None:
    """Adds to an arrangement the chain whose top card has the index `top` in the phase's first layout."""
    base = top
    while base > layout.start[phase.pile[top]] and are_neighbours(layout.faces[base], layout.faces[base - 1]):
        base -= 1
    # Chains are in the order of their tags, so this one goes after those with lower tags.
    earlier = count_bits(arrangement.bases & ((1 << phase.tag[base]) - 1))
    at = 0
    while arrangement.chains >> at and (earlier or code_at(arrangement.chains, at) != BASE):
        earlier -= code_at(arrangement.chains, at) == BASE
        at += CODE_BITS
    arrangement.bases |= 1 << phase.tag[base]
    for index in range(base, top + 1):
        under = rank_of(layout.faces[index - 1]) if index > base else NONE
        arrangement.chains = with_card(arrangement.chains, at, rank_of(layout.faces[index]), under)
        at += CODE_BITS


@inner
def compose(phase: Phase, layout: Layout, arrangements: Array, chosen: Array, result: Layout) -> None:
    """Writes out the position in which each suit has the arrangement numbered `chosen[suit]`."""
    for pile in range(PILES):
        phase.base[pile] = NONE
    for suit in range(SUIT_COUNT):
        arrangement = arrangements[chosen[suit]]
        result.up[suit], result.down[suit] = arrangement.up, arrangement.down
        bases = as_int(arrangement.bases)
        codes = arrangement.chains
        while bases:
            tag, bases = pop_lowest(bases)
            index = phase.index[suit, tag]
            codes >>= CODE_BITS
            phase.base[phase.pile[index]] = index
            phase.codes[phase.pile[index]] = codes
            while (codes & CODE_MASK) > BASE:
                codes >>= CODE_BITS
    for index in range(CARDS):
        result.faces[index] = 0
    end = as_int(0)
    for pile in range(PILES):
        if phase.base[pile] == NONE:
            phase.kept[pile] = 0
        else:
            end = _write_pile(phase, layout, pile, result, end)
        result.start[pile + 1] = end
    result.reshuffles = layout.reshuffles


@inline
def _write_pile(phase: Phase, layout: Layout, pile: int, result: Layout, end: int) -> int:
    faces = 0
    for index in range(layout.start[pile], phase.base[pile] + 1):
        result.faces[end] = layout.faces[index]
        faces |= 1 << layout.faces[index]
        end += 1
    phase.kept[pile] &= faces
    codes = phase.codes[pile]
    while (codes & CODE_MASK) > BASE:
        under = result.faces[end - 1]
        result.faces[end] = under - rank_of(under) + rank_after(rank_of(under), codes & CODE_MASK)
        end += 1
        codes >>= CODE_BITS
    return end


def move_between(phase: Phase, suit: int, before: PackedSuit, after: PackedSuit) -> int:
    """The code of the move that turns one arrangement of a suit into another."""
    piles = phase["pile"][phase["index"][suit]].tolist()
    old, new = (_heights(arrangement, suit, piles) for arrangement in (before, after))
    changes = {new.get(place, 0) - height: place for place, height in old.items()}
    return (changes[-1] << PLACE_BITS) | changes[1]


def _heights(arrangement: PackedSuit, suit: int, piles: list[int]) -> dict[int, int]:
    """For each of a suit's places, a number that grows by one with each card that it takes."""
    heights = {UP + suit: int(arrangement["up"]), DOWN + suit: -int(arrangement["down"])}
    bases, chains = int(arrangement["bases"]), int(arrangement["chains"])
    for tag in range(TAGS):
        if bases & (1 << tag):
            heights[piles[tag]] = 1
            while ((chains := chains >> CODE_BITS) & CODE_MASK) > BASE:
                heights[piles[tag]] += 1
    return heights
