"""Whether there is room for a suit's moved cards, as an automaton that reads the ranks from Ace to King.

A moved card is on a foundation, or in a chain on a *base*: an unmoved card that shows. One more card, the
*mover*, must lie on top of something. How the cards would get there is ignored.

A chain joins only neighbouring ranks, so little crosses from one rank to the next: see `_Cut`. The
automaton's states are the sets of cuts that the ranks read so far allow.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import RANK_COUNT
from crescent_cli.engine.native.intrinsics import as_int
from crescent_cli.engine.native.jit import inline
from crescent_cli.engine.records import Array
from crescent_cli.game.cards import ACE, Card

COPIES = 2
_RANK_BITS = 2
_COUNTS = COPIES + 1, COPIES + 1, 2  # how many moved cards, bases and movers a rank can have
_START = 0


class _Cut(NamedTuple):
    """What crosses between a rank and the next."""

    rising: int  # cards of the next rank that lie on this one
    falling: int  # cards of this rank that lie on the next
    grounded: bool  # whether the ranks that such cards join have included a base
    up: bool  # whether the up foundation holds the next rank
    down: bool  # whether the down foundation holds this rank
    wrap: tuple[int, int]  # `rising` and `falling` between King and Ace: guessed first, checked last
    first: bool = False  # the next rank is the Ace
    unfinished: bool = False  # the mover is on the down foundation, so this rank must not be the King

    @property
    def closes(self) -> bool:
        """Whether it may follow the King."""
        return self.down and not (self.up or self.unfinished) and (self.rising, self.falling) == self.wrap


class Automaton(NamedTuple):
    following: Array
    """The next state, by state and a rank's moved cards, bases and movers. Starting cards count as moved."""
    fits: Array
    """By the state after the King."""


def rank_counts(cards: Iterable[Card]) -> int:
    """Some cards of one suit as a number that counts each rank in two bits, so that such counts add up."""
    return sum(1 << (_RANK_BITS * (card.rank - ACE)) for card in cards)


@inline
def has_room(automaton: Automaton, moved: int, bases: int, mover: int) -> bool:
    """Whether one of the bases can leave. All three arguments are rank counts."""
    state = as_int(_START)
    bases = bases - mover
    for rank in range(RANK_COUNT):
        state = automaton.following[state, _count(moved, rank), _count(bases, rank), _count(mover, rank)]
    return automaton.fits[state]


@inline
def _count(cards: int, rank: int) -> int:
    return (cards >> (_RANK_BITS * rank)) & ((1 << _RANK_BITS) - 1)


def _next_cuts(cut: _Cut, moved: int, bases: int, movers: int) -> Iterator[_Cut]:
    grounded = cut.grounded or bases > 0
    for up, down in product({False, cut.up}, {True, cut.down}):
        on_piles = moved + movers - cut.up - down
        falling = on_piles - cut.rising
        # The mover tops a pile, the up foundation or the down one. It is not their starting card.
        tops = {"pile": on_piles > 0, "up": cut.up and not (up or cut.first), "down": down and not cut.down}
        for place in [place for place, free in tops.items() if free] if movers else ["none"]:
            supports = on_piles - (place == "pile") + bases - cut.falling
            for rising in range(supports + 1 if falling >= 0 else 0):
                joined = bool(rising or falling)
                unfinished = place == "down"
                if joined or grounded or not on_piles:
                    yield _Cut(
                        rising, falling, joined and grounded, up, down, cut.wrap, unfinished=unfinished
                    )


@cache
def room_automaton() -> Automaton:
    # The piles have one Ace and one King at most. Cards joined across the wrap are taken to have a base.
    wraps = (0, 0), (0, 1), (1, 0)
    states = [frozenset(_Cut(*wrap, any(wrap), True, False, wrap, first=True) for wrap in wraps)]
    numbers = {states[_START]: _START}
    rows = []
    inputs = {
        counts: cache(lambda cut, counts=counts: frozenset(_next_cuts(cut, *counts)))
        for counts in np.ndindex(_COUNTS)
        if sum(counts) <= COPIES
    }
    for state in states:
        rows.append(row := np.zeros(_COUNTS, np.int16))
        for counts, next_cuts in inputs.items():
            after = frozenset().union(*map(next_cuts, state))
            if after not in numbers:
                numbers[after] = len(states)
                states.append(after)
            row[counts] = numbers[after]
    return Automaton(np.array(rows), np.array([any(cut.closes for cut in state) for state in states]))
