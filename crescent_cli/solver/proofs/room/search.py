"""Tests whether each suit has room under each outline. docs/solver.md has the argument.

It searches one suit alone: in what order can its chains leave, with room for its cards each time? A state is
the set of the suit's chains that have gone. Chains leave a pile from the top, so counting them pile by pile
numbers the states without gaps. There are at most 3^8 * 2^8, for 24 chains on 16 piles.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import RANK_COUNT
from crescent_cli.engine.native.intrinsics import as_int, has_bit, pop_lowest
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.engine.search.beam import Meter, nodes_left, spend
from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUITS
from crescent_cli.game.placed import Placed
from crescent_cli.solver.proofs.chains import Chain, chains_of
from crescent_cli.solver.proofs.room.automaton import COPIES, Automaton, has_room, rank_counts, room_automaton
from crescent_cli.solver.proofs.room.outlines import Outline, members, outlines_of

STATES_PER_NODE = 48
NODES_PER_OUTLINE = 16  # for setting it up


class Shortage(NamedTuple):
    """Why one outline fails."""

    held: list[Placed]
    suit: str
    cards: list[Placed]
    """Of that suit. They have to move before the next reshuffle, or the end, and cannot all do so."""
    circular: bool
    """Whether that is because one of them waits for itself, rather than for room."""


class NoRoom(NamedTuple):
    """Every outline fails."""

    shortages: list[Shortage]


class RoomTest:
    """Of one position."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.chains = chains_of(board)
        self._untested = outlines_of(board, self.chains)
        self._passed: list[Outline] = []
        self._shortages: list[Shortage] = []

    def proof(self, meter: Meter) -> NoRoom | None:
        if next(self.passing(meter), None) or self._untested:
            return None
        return NoRoom(self._shortages)

    def passing(self, meter: Meter) -> Iterator[Outline]:
        """The outlines that pass. Each is tested once, when it is first needed."""
        yield from list(self._passed)
        while self._untested:
            shortage, states = self._test(self._untested[0], nodes_left(meter) * STATES_PER_NODE)
            if not spend(meter, NODES_PER_OUTLINE + states // STATES_PER_NODE):
                return
            outline = self._untested.pop(0)
            if shortage:
                self._shortages.append(shortage)
            else:
                self._passed.append(outline)
                yield outline

    def _test(self, outline: Outline, most_states: int) -> tuple[Shortage | None, int]:
        """Also returns the states searched. If that is too many, the answer means nothing."""
        if not outline.due:
            return None, 0
        held = self._bases(outline.held)
        states = 0
        for number in members(outline.due):
            if outline.shows_after[number] & (1 << number):
                base = self.chains[number].base
                return Shortage(held, base.card.suit, [base], circular=True), states
        for suit in SUITS:
            stuck, searched = _stuck_chains(self.board, self.chains, outline, suit, most_states - states)
            states += searched
            if stuck:
                return Shortage(held, suit, self._bases(stuck), circular=False), states
        return None, states

    def _bases(self, chains: int) -> list[Placed]:
        return [self.chains[number].base for number in members(chains)]


def founded(board: Board, suit: str) -> int:
    return rank_counts(board.pile("up" + suit) + board.pile("down" + suit))


def _stuck_chains(
    board: Board, chains: Sequence[Chain], outline: Outline, suit: str, most_states: int
) -> tuple[int, int]:
    """The chains at which the suit runs out of room, if it does, and how many states were searched."""
    own = [number for number, chain in enumerate(chains) if chain.base.card.suit == suit]
    own.sort(key=lambda number: (not outline.due & (1 << number), outline.leaves_after[number].bit_count()))

    def renumbered(mask: int) -> int:
        return sum(1 << index for index, number in enumerate(own) if mask & (1 << number))

    weights = {}
    size = 1
    for pile, count in Counter(chains[number].base.pile for number in own).items():
        weights[pile] = size
        size *= count + 1
    search = new_record(SUIT_SEARCH)
    search["count"] = len(own)
    search["due"] = renumbered(outline.due)
    search["founded"] = founded(board, suit)
    for index, number in enumerate(own):
        base, loose, _ = chains[number]
        orders = renumbered(outline.shows_after[number]), renumbered(outline.leaves_after[number])
        search["chains"][index] = *orders, rank_counts([base.card]), rank_counts(loose), weights[base.pile]
    if not runs_out(search, np.zeros(size, np.bool_), room_automaton(), most_states):
        return 0, int(search["states"])
    due = int(search["due"])
    never = ~int(search["ever_gone"])
    first = [at for at in members(due & never) if not search["chains"][at]["leaves_after"] & never]
    return sum(1 << own[at] for at in first or members(due)), int(search["states"])


MAX_CHAINS = COPIES * (RANK_COUNT - 1)
"""Of one suit: all its cards but the two that start its foundations."""

_CHAIN = record_type(
    shows_after=np.int64,  # the suit's chains that must have gone, as a mask
    leaves_after=np.int64,
    base=np.int64,  # rank counts
    loose=np.int64,
    weight=np.int64,  # what its going adds to the state's number
)
_VISIT = record_type(gone=np.int64, number=np.int64, untried=np.int64)
SUIT_SEARCH = record_type(
    chains=(_CHAIN, MAX_CHAINS),
    count=np.int64,
    due=np.int64,  # the chains that have to go, as a mask
    founded=np.int64,  # the foundations' rank counts
    states=np.int64,  # searched so far
    ever_gone=np.int64,  # in any of those
    path=(_VISIT, MAX_CHAINS + 1),  # each move takes a chain
)
SuitSearch = Record


@kernel
def runs_out(search: SuitSearch, seen: Array, automaton: Automaton, most_states: int) -> bool:
    """Whether it is proved, within so many states, that the chains that are due cannot all go."""
    depth = as_int(0)
    while depth >= 0:
        visit = search.path[depth]
        if not search.due & ~visit.gone or search.states > most_states:
            return False
        if not seen[visit.number]:
            visit.untried = _free_to_leave(search, automaton, visit.gone)
            seen[visit.number] = True
            search.states += 1
            search.ever_gone |= visit.gone
        if visit.untried:
            chain, visit.untried = pop_lowest(visit.untried)
            depth += 1
            child = search.path[depth]
            child.gone = visit.gone | (1 << chain)
            child.untried = 0
            child.number = visit.number + search.chains[chain].weight
        else:
            depth -= 1
    return True


@inline
def _free_to_leave(search: SuitSearch, automaton: Automaton, gone: int) -> int:
    """The chains whose base can go next, as a mask."""
    moved = search.founded
    bases = as_int(0)
    ready = as_int(0)
    free = as_int(0)
    for index in range(search.count):
        chain = search.chains[index]
        if has_bit(gone, index):
            moved += chain.loose + chain.base
        elif not chain.shows_after & ~gone:
            moved += chain.loose
            bases += chain.base
            ready |= (not chain.leaves_after & ~gone) << index
    while ready:
        index, ready = pop_lowest(ready)
        free |= has_room(automaton, moved, bases, search.chains[index].base) << index
    return free
