"""Steps: any reversible moves in one suit, then one move that removes a chain for good.

This is for playing, never for proofs: it looks at a limited number of arrangements, and keeps few of the
ways to remove each chain. It keeps those that leave the most cards on the foundations, because a card
there buries nothing.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.arrangements import (
    BARE,
    MAX_ARRANGEMENTS,
    SURVEY,
    Arrangement,
    Survey,
    begin_survey,
    extend_survey,
    piles_with_a_move,
    places_for,
    ranks_taken,
    ranks_wanted,
    write_route,
)
from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.native.intrinsics import as_int, either, has_bit, lowest_bit, pop_lowest, shift_right
from crescent_cli.engine.native.jit import inline, inner, pasted, shared
from crescent_cli.engine.native.lanes import (
    by_pile,
    in_every_lane,
    is_among,
    lanes_from,
    lanes_of,
    piles_where,
    where,
)
from crescent_cli.engine.position import (
    ALL_PILES,
    MOVE,
    PLACES,
    POSITION,
    UP,
    Moves,
    Position,
    faces_wanted,
    foundation_for,
    is_loose,
    move_card,
    move_code,
    piles_showing,
)
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.game.rules import PILES

MAX_SUIT_STEPS = 24
MAX_SUIT_MOVES = 226
"""Of all a suit's steps together. A way that would pass either limit is left out."""
MAX_DECISION = SUIT_COUNT * MAX_SUIT_MOVES
"""A step has one suit's moves and tidies at most 96 cards. A preparation has a route in each suit."""
MAX_CHAIN = 24  # all of a suit but the foundations' starting cards
MEMO_BITS = 11
NO_FLOORS = np.zeros(PILES, np.uint8)
NO_WAY = -(2**15)
"""Below any merit. Merits fit a lane: they are within 14 * MAX_ARRANGEMENTS of zero."""

SUIT_STEPS = record_type(
    key=np.int64,
    count=np.int16,
    start=(np.uint16, MAX_SUIT_STEPS + 1),  # step i is moves[start[i] : start[i + 1]]
    moves=(MOVE, MAX_SUIT_MOVES),
)

FINDER = record_type(
    takeback=np.bool_,  # whether to use take-backs where the rules allow them
    ways=np.int64,
    memo_mask=np.int64,
    reached=(np.int64, PILES),  # by pile, the places that its top chain can go to
    merit=(np.int32, (PILES, PLACES)),  # of the best way to each of those: see `_merit`
    survey=SURVEY,
    memo=(SUIT_STEPS, 1 << MEMO_BITS),
)
Finder = Record
SuitSteps = Record


class StepLimits(NamedTuple):
    """How hard a player looks for steps."""

    arrangements: int  # of each suit, at most
    ways: int  # to remove each chain, at most, each to another place
    thorough: bool = False  # see `arrangements`


def new_finder(
    limits: StepLimits, *, bounce: bool = True, takeback: bool = True, wide: bool = False
) -> Finder:
    """Scratch space for finding steps. A `wide` search revisits many arrangements, so remembers more."""
    if limits.arrangements > MAX_ARRANGEMENTS:
        raise ValueError(f"a survey holds at most {MAX_ARRANGEMENTS} arrangements")
    finder = new_record(FINDER)
    survey = finder["survey"]
    survey["limit"] = limits.arrangements
    survey["thorough"] = limits.thorough
    survey["bounce"] = bounce
    finder["ways"] = limits.ways
    finder["takeback"] = takeback
    finder["memo_mask"] = (1 << MEMO_BITS if wide else 64) - 1
    return finder


@inline
def survey_suit(finder: Finder, pos: Position, suit: int) -> int:
    """`begin_survey` under the position's rules."""
    finder.survey.takeback, finder.survey.transfer = pos.takeback and finder.takeback, pos.transfer
    return begin_survey(finder.survey, pos, suit)


@shared(FINDER, POSITION, int, returns=SUIT_STEPS)
def suit_steps(finder: Finder, pos: Position, suit: int) -> SuitSteps:
    """The suit's steps, valid until the next call. A step leaves most suits alone, so they are remembered."""
    key = survey_suit(finder, pos, suit)
    steps = finder.memo[shift_right(key, 64 - MEMO_BITS) & finder.memo_mask]
    if steps.key == key:
        return steps
    steps.key = key
    steps.count = 0
    for pile in range(PILES):
        finder.reached[pile] = 0
    survey = finder.survey
    index = as_int(0)
    while survey.piles and index < survey.count < survey.limit:
        extend_survey(survey, index)
        index += 1
    if finder.ways == 1:
        _note_best_ways(finder)
    else:
        for index in range(survey.count):
            _note_ways(finder, index)
    # Every chain's best way comes before any second best, in case the list fills up.
    for _ in range(finder.ways):
        for pile in range(PILES):
            if finder.reached[pile]:
                _add_best_way(finder, pile, steps)
    return steps


@pasted
def _note_best_ways(finder: Finder) -> None:
    """As `_note_ways` for every arrangement, where only each chain's best way is wanted."""
    survey = finder.survey
    best = in_every_lane(NO_WAY)
    for index in range(survey.count):
        here = survey.found[index]
        ranks = lanes_from(here.top, 0)
        bare = lanes_of(~here.loose)
        to_foundation = is_among(ranks, ranks_wanted(here)) & bare
        to_pile = is_among(ranks, ranks_taken(here)) & (bare | as_int(survey.bounce))
        merit = _merit(here, index, as_int(0))
        best = max(best, where(to_foundation, merit + MAX_ARRANGEMENTS, where(to_pile, merit, NO_WAY)))
    piles = piles_where(best != NO_WAY)
    merits = by_pile(best)
    while piles:
        pile, piles = pop_lowest(piles)
        merit = as_int(np.int16(merits[pile]))  # with its sign
        target = lowest_bit(_ways_out(survey, survey.found[_arrangement_of(merit)], pile))
        finder.reached[pile] = 1 << target
        finder.merit[pile, target] = merit


@inline
def _ways_out(survey: Survey, here: Arrangement, pile: int) -> int:
    """Where a top chain can go, as a mask. A whole chain can follow its top to a pile."""
    targets = places_for(survey, here, as_int(here.top[pile]))
    targets &= either(here.path[pile] == BARE, -1, ALL_PILES * survey.bounce)
    return either(targets > ALL_PILES, targets & ~ALL_PILES, targets)  # a foundation, if one will have it


@pasted
def _note_ways(finder: Finder, index: int) -> None:
    """Notes where each top chain can go from an arrangement."""
    survey = finder.survey
    here = survey.found[index]
    piles = piles_with_a_move(here)
    while piles:
        pile, piles = pop_lowest(piles)
        targets = _ways_out(survey, here, pile)
        while targets:
            target, targets = pop_lowest(targets)
            known = either(has_bit(finder.reached[pile], target), finder.merit[pile, target], NO_WAY)
            finder.merit[pile, target] = max(known, _merit(here, index, target))
            finder.reached[pile] |= 1 << target


@inline
def _merit(arrangement: Arrangement, index: int, target: int) -> int:
    """Ranks a way by the cards on the foundations after it, and then by how early it was found."""
    founded = as_int(arrangement.up) - as_int(arrangement.down) + (target >= UP)
    return founded * MAX_ARRANGEMENTS + MAX_ARRANGEMENTS - 1 - index


@inline
def _arrangement_of(merit: int) -> int:
    return MAX_ARRANGEMENTS - 1 - merit % MAX_ARRANGEMENTS


@pasted
def _add_best_way(finder: Finder, pile: int, steps: SuitSteps) -> None:
    """Makes a step of the best way to remove a pile's top chain that is not one yet."""
    targets = finder.reached[pile]
    target = lowest_bit(targets)
    while targets:
        other, targets = pop_lowest(targets)
        if finder.merit[pile, other] > finder.merit[pile, target]:
            target = other
    finder.reached[pile] ^= 1 << target
    index = _arrangement_of(finder.merit[pile, target])
    start = as_int(steps.start[steps.count])
    here = finder.survey.found[index]
    if steps.count == MAX_SUIT_STEPS or start + here.depth + MAX_CHAIN > MAX_SUIT_MOVES:
        return
    end = write_route(finder.survey, index, steps.moves, start)
    path = here.path[pile]
    while path:
        steps.moves[end] = move_code(pile, target)
        path = path >> 1
        end += 1
    steps.count += 1
    steps.start[steps.count] = end


@inner
def take_step(pos: Position, steps: SuitSteps, index: int, moves: Moves) -> int:
    """Plays a step and tidies. Writes the moves made, and returns how many."""
    count = as_int(0)
    for at in range(steps.start[index], steps.start[index + 1]):
        move_card(pos, steps.moves[at])
        moves[count] = steps.moves[at]
        count += 1
    return tidy(pos, moves, count)


@inner
def tidy(pos: Position, moves: Moves, count: int) -> int:
    """Sends loose cards to the foundations while any can go. Writes from `count`; returns the new count."""
    return tidy_above(NO_FLOORS, pos, moves, count)


@inline
def tidy_above(floors: Array, pos: Position, moves: Moves, count: int) -> int:
    """As `tidy`, but each pile keeps at least as many cards as its floor."""
    piles = piles_showing(pos, faces_wanted(pos))
    while piles:
        pile, piles = pop_lowest(piles)
        if is_loose(pos, pile) and pos.size[pile] > floors[pile]:
            move = move_code(pile, foundation_for(pos, pos.top[pile]))
            move_card(pos, move)
            moves[count] = move
            count += 1
            piles = piles_showing(pos, faces_wanted(pos))
    return count
