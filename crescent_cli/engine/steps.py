"""Steps: any reversible moves in one suit, then one move that removes a chain for good.

This is for playing, never for proofs: it looks at a limited number of arrangements, and keeps few of the
ways to remove each chain.
"""

import numpy as np

from crescent_cli.engine.arrangements import (
    BARE,
    SURVEY,
    begin_survey,
    extend_survey,
    places_for,
    write_route,
)
from crescent_cli.engine.convert import new_record
from crescent_cli.engine.intrinsics import lowest_bit, shift_right
from crescent_cli.engine.jit import inline, inner
from crescent_cli.engine.position import (
    MOVE,
    SUITS,
    UP,
    Array,
    Record,
    faces_wanted,
    foundation_for,
    is_loose,
    move_card,
    move_code,
    piles_showing,
)
from crescent_cli.game.rules import PILES

MAX_SUIT_STEPS = 24
MAX_SUIT_MOVES = 226
MAX_DECISION = SUITS * MAX_SUIT_MOVES
"""No step, and no preparation for a reshuffle, has more moves."""
MEMO_BITS = 11

SUIT_STEPS = np.dtype(
    [
        ("key", np.int64),
        ("count", np.int16),
        ("start", np.uint16, MAX_SUIT_STEPS + 1),  # step i is moves[start[i] : start[i + 1]]
        ("moves", MOVE, MAX_SUIT_MOVES),
    ],
    align=True,
)

FINDER = np.dtype(
    [
        ("takeback", np.bool_),  # whether to use take-backs where the rules allow them
        ("memo_mask", np.int64),
        ("reached", np.int64, PILES),  # by pile, the places that its chain's lowest card has reached
        ("survey", SURVEY),
        ("memo", SUIT_STEPS, 1 << MEMO_BITS),
    ],
    align=True,
)


def new_finder(
    arrangements: int, *, bounce: bool = True, takeback: bool = True, wide: bool = False
) -> Record:
    """Scratch space for finding steps. A `wide` search revisits many arrangements, so remembers more."""
    finder = new_record(FINDER)
    finder["survey"]["limit"], finder["survey"]["bounce"] = arrangements, bounce
    finder["takeback"] = takeback
    finder["memo_mask"] = (1 << MEMO_BITS if wide else 64) - 1
    return finder


@inline
def survey_suit(finder: Record, pos: Record, suit: int) -> int:
    """`begin_survey` under the position's rules."""
    finder.survey.takeback, finder.survey.transfer = pos.takeback and finder.takeback, pos.transfer
    return begin_survey(finder.survey, pos, suit)


@inner
def suit_steps(finder: Record, pos: Record, suit: int) -> Record:
    """The suit's steps, valid until the next call. A step leaves most suits alone, so they are remembered."""
    key = survey_suit(finder, pos, suit)
    steps = finder.memo[shift_right(key, 64 - MEMO_BITS) & finder.memo_mask]
    if steps.key == key:
        return steps
    steps.key, steps.count = key, 0
    for pile in range(PILES):
        finder.reached[pile] = 0
    survey, index = finder.survey, 0
    while survey.piles and index < survey.count:
        _add_steps_from(finder, index, steps)
        if survey.count < survey.limit:
            extend_survey(survey, index)
        index += 1
    return steps


@inline
def _add_steps_from(finder: Record, index: int, steps: Record) -> None:
    survey = finder.survey
    here, piles = survey.found[index], survey.piles
    while piles:
        pile = lowest_bit(piles)
        piles &= piles - 1
        targets = places_for(survey, here, here.top[pile]) * (here.path[pile] == BARE)
        # Once moved the card is loose, so all the targets of one arrangement come to the same thing,
        # and arrangements that share a target usually do.
        is_new = targets != 0 and targets & finder.reached[pile] == 0
        finder.reached[pile] |= targets
        if is_new and steps.count < MAX_SUIT_STEPS and steps.start[steps.count] + here.depth < MAX_SUIT_MOVES:
            end = write_route(survey, index, steps.moves, np.int64(steps.start[steps.count]))
            steps.moves[end] = move_code(pile, lowest_bit(targets >> UP << UP or targets))
            steps.count += 1
            steps.start[steps.count] = end + 1


@inner
def take_step(pos: Record, steps: Record, index: int, moves: Array) -> int:
    """Plays a step and tidies. Writes the moves made, and returns how many."""
    count = 0
    for at in range(steps.start[index], steps.start[index + 1]):
        move_card(pos, steps.moves[at])
        moves[count] = steps.moves[at]
        count += 1
    return tidy(pos, moves, count)


@inner
def tidy(pos: Record, moves: Array, count: int) -> int:
    """Sends loose cards to the foundations while any can go. Writes from `count`; returns the new count."""
    piles = piles_showing(pos, faces_wanted(pos))
    while piles:
        pile = lowest_bit(piles)
        piles &= piles - 1
        if is_loose(pos, pile):
            move = move_code(pile, foundation_for(pos, pos.top[pile]))
            move_card(pos, move)
            moves[count] = move
            count += 1
            piles = piles_showing(pos, faces_wanted(pos))
    return count
