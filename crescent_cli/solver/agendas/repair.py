"""Local search for an agenda in which every chain has room to leave when its turn comes.

One entry is the reshuffle, or the end of the game, and those after it are free. The search slides a random
entry to the best place within its reach, with some noise. Entries that stay cramped grow heavier, which
pushes it out of dead ends. It uses whole numbers only, so it goes the same way on every machine.
"""

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.dealer import advance, draw, mix
from crescent_cli.engine.native.intrinsics import as_int, lowest_bit
from crescent_cli.engine.native.jit import inline, inner, kernel
from crescent_cli.engine.records import Record, record_type
from crescent_cli.game.rules import CARDS
from crescent_cli.solver.proofs.room.automaton import Automaton, has_room

MAX_ENTRIES = CARDS + 1
WEIGHT = 1024
"""Of a cramped entry, at first."""
_GROWTH = 300  # of a cramped entry's weight, once in as many slides as there are entries
_FADING = 100  # as often, each entry loses one part in this many of what it has gained
_NOISE = WEIGHT // 7  # each further step of this much is half as likely

ENTRY = record_type(
    suit=np.int64,
    base=np.int64,  # as rank counts, or 0 for the reshuffle
    # What its going does to each suit's rank counts.
    adds_moved=(np.int64, SUIT_COUNT),
    adds_bases=(np.int64, SUIT_COUNT),
    # Its own suit's rank counts when its turn comes.
    moved=np.int64,
    bases=np.int64,
    deferred=np.bool_,  # it is not before the reshuffle
    cramped=np.bool_,
    weight=np.int64,
)
Entry = Record
AGENDA = record_type(
    entries=(ENTRY, MAX_ENTRIES),
    order=(np.int64, MAX_ENTRIES),
    count=np.int64,
    cramped=np.int64,  # how many entries are
    random=np.int64,
    precedes=(np.uint8, (MAX_ENTRIES, MAX_ENTRIES)),
)
Agenda = Record


@kernel
def repair(agenda: Agenda, automaton: Automaton, shakes: int, first: int, end: int, most_slides: int) -> int:
    """Slides `shakes` entries from `order[first:end]`, then any until none is cramped. Returns the slides."""
    for number in range(agenda.count):
        _check(agenda, automaton, agenda.entries[number])
    slides = 0
    while slides < most_slides and (agenda.cramped or slides < shakes):
        if slides % agenda.count == 0:
            for number in range(agenda.count):
                entry = agenda.entries[number]
                entry.weight += _GROWTH * entry.cramped - (entry.weight - WEIGHT) // _FADING
        agenda.random = advance(agenda.random)
        low, high = (first, end) if slides < shakes else (0, agenda.count)
        at, later = divmod(draw(agenda.random, 2 * (high - low)), 2)
        _slide(agenda, automaton, low + at, later)
        slides += 1
    return slides


@inline
def _slide(agenda: Agenda, automaton: Automaton, at: int, later: int) -> None:
    """Takes an entry as far as it may go in one direction, and then back to the best place on the way."""
    step = 1 if later else -1
    pair = best_pair = at + later - 1  # the next two places to swap begin here
    cost = 0
    best = -_noise(agenda)
    while 0 <= pair < agenda.count - 1 and not agenda.precedes[agenda.order[pair], agenda.order[pair + 1]]:
        cost += _swap(agenda, automaton, pair)
        pair += step
        doubted = cost - _noise(agenda)
        if doubted < best:
            best = doubted
            best_pair = pair
    while pair != best_pair:
        pair -= step
        _swap(agenda, automaton, pair)


@inline
def _noise(agenda: Agenda) -> int:
    agenda.random = advance(agenda.random)
    return _NOISE * lowest_bit(mix(agenda.random) | (1 << 32)) + draw(agenda.random, _NOISE)


@inner
def _swap(agenda: Agenda, automaton: Automaton, at: int) -> int:
    """Exchanges an entry with the next. Returns the change in the weight of those that are cramped."""
    first, second = agenda.order[at], agenda.order[at + 1]
    agenda.order[at] = second
    agenda.order[at + 1] = first
    cost = 0
    for number, other_number, sign in ((first, second, as_int(1)), (second, first, as_int(-1))):
        entry = agenda.entries[number]
        other = agenda.entries[other_number]
        if other.adds_bases[entry.suit] | other.adds_moved[entry.suit] or not other.base:
            entry.moved += sign * other.adds_moved[entry.suit]
            entry.bases += sign * other.adds_bases[entry.suit]
            entry.deferred ^= not other.base
            cost += _check(agenda, automaton, entry) * entry.weight
    return cost


@inline
def _check(agenda: Agenda, automaton: Automaton, entry: Entry) -> int:
    """Notes whether an entry is cramped. Returns 1 if it newly is, -1 if it no longer is, or else 0."""
    cramped = not (entry.deferred or has_room(automaton, entry.moved, entry.bases, entry.base))
    change = as_int(cramped) - as_int(entry.cramped)
    entry.cramped = cramped
    agenda.cramped += change
    return change
