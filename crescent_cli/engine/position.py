"""The compiled position and its rules.

Every pile and foundation is a linked list from its top card down, which makes a move four stores.
"""

import numpy as np

from crescent_cli.engine.cards import (
    ALL_FACES,
    NEIGHBOURS,
    NO_CARD,
    SECOND_COPY,
    SUIT_COUNT,
    are_neighbours,
    face_of,
    neighbours_of,
    rank_of,
    suit_of,
)
from crescent_cli.engine.native.intrinsics import as_int, count_bits, either, has_bit, pop_lowest
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.native.lanes import faces_among, places_among
from crescent_cli.engine.records import Array, Record, record_type
from crescent_cli.game.rules import PILES

Position = Record
Moves = Array  # of move codes

# Places: the piles from 0, then a foundation per suit from UP and from DOWN.
UP, DOWN = PILES, PILES + SUIT_COUNT
PLACES = DOWN + SUIT_COUNT
ALL_PILES = (1 << PILES) - 1
# A move is one 16-bit code.
PLACE_BITS = 5
PLACE_MASK = (1 << PLACE_BITS) - 1
RESHUFFLE_CODE = (PLACES << PLACE_BITS) | PLACES
MOVE = np.int16
MAX_LEGAL_MOVES = 128  # each of 24 top cards has at most four neighbours, and there is the reshuffle

POSITION = record_type(
    top=(np.uint8, PLACES),
    size=(np.uint8, PLACES),
    below=(np.uint8, 2 * SECOND_COPY),
    reshuffles=np.int32,
    cards_left=np.int32,
    transfer=np.bool_,
    takeback=np.bool_,
)


@inline
def move_code(source: int, target: int) -> int:
    return (source << PLACE_BITS) | target


@inline
def source_of(move: int) -> int:
    return (move >> PLACE_BITS) & PLACE_MASK


@inline
def target_of(move: int) -> int:
    return move & PLACE_MASK


@inline
def is_loose(pos: Position, pile: int) -> bool:
    """Whether the pile's top card lies on a neighbour."""
    return are_neighbours(pos.top[pile], pos.below[pos.top[pile]])


@inline
def piles_showing(pos: Position, faces: int) -> int:
    """The piles whose top card is in a set of faces, as a mask."""
    return places_among(pos.top, faces)


@inline
def wanted_up_and_down(pos: Position) -> tuple[int, int]:
    """The faces that the up foundations take next, and those that the down foundations do."""
    ups = downs = 0
    for suit in range(SUIT_COUNT):
        ups |= 1 << face_of(pos.top[UP + suit])
        downs |= 1 << face_of(pos.top[DOWN + suit])
    return (ups << 1) & ALL_FACES, (downs >> 1) & ALL_FACES


@inline
def faces_wanted(pos: Position) -> int:
    """The faces that any foundation takes next."""
    up, down = wanted_up_and_down(pos)
    return up | down


@inline
def movable_tops(pos: Position) -> int:
    """How many piles' top cards have a place to go."""
    return count_bits(piles_showing(pos, neighbours_of(faces_among(pos.top)) | faces_wanted(pos)))


@inline
def fits_up(pos: Position, card: int) -> bool:
    return rank_of(card) == rank_of(pos.top[UP + suit_of(card)]) + 1


@inline
def fits_down(pos: Position, card: int) -> bool:
    return rank_of(card) == rank_of(pos.top[DOWN + suit_of(card)]) - 1


@inline
def foundation_for(pos: Position, card: int) -> int:
    """Where a wanted card goes: up before down."""
    return (UP if fits_up(pos, card) else DOWN) + suit_of(card)


@inline
def put(pos: Position, place: int, card: int) -> None:
    pos.below[card] = pos.top[place]
    pos.top[place] = card
    pos.size[place] += 1


@inline
def clear_places(pos: Position) -> None:
    for place in range(PLACES):
        pos.top[place] = NO_CARD
        pos.size[place] = 0
    pos.below[NO_CARD] = NO_CARD


@inline
def put_next_copy(pos: Position, place: int, face: int, met: int) -> int:
    """For laying out a position. `met` has the faces that are on the table. Returns it with this one."""
    put(pos, place, face + has_bit(met, face) * SECOND_COPY)
    return met | 1 << face


@inline
def move_card(pos: Position, move: int) -> None:
    """Plays a move other than the reshuffle, without checking it."""
    source, target = source_of(move), target_of(move)
    card = pos.top[source]
    pos.top[source] = pos.below[card]
    pos.size[source] -= 1
    put(pos, target, card)
    pos.cards_left += (target < PILES) - (source < PILES)


@inner
def reshuffle(pos: Position) -> None:
    tallest = 0
    for pile in range(PILES):
        tallest = max(tallest, as_int(pos.size[pile]))
    for pile in range(PILES):
        if pos.size[pile] < 2:
            continue
        second = as_int(pos.top[pile])
        for height in range(tallest, 2, -1):  # the same length for every pile, so that its end is predicted
            second = either(height <= pos.size[pile], pos.below[second], second)
        bottom = pos.below[second]
        pos.below[second] = NO_CARD
        pos.below[bottom] = pos.top[pile]
        pos.top[pile] = bottom
    pos.reshuffles -= 1


@inline
def play(pos: Position, move: int) -> None:
    """Plays any move, without checking it."""
    if move == RESHUFFLE_CODE:
        reshuffle(pos)
    else:
        move_card(pos, move)


@inner
def card_moves(pos: Position, moves: Moves) -> int:
    """Lists every legal move but the reshuffle, in the order of `Board.legal_moves`. Returns how many."""
    count = 0
    for source in range(PLACES):
        from_pile = source < PILES
        if pos.size[source] < (1 if from_pile else 2):
            continue
        card = pos.top[source]
        targets = piles_showing(pos, NEIGHBOURS[card]) if from_pile or pos.takeback else 0
        if from_pile or pos.transfer:
            targets |= fits_up(pos, card) << (UP + suit_of(card))
            targets |= fits_down(pos, card) << (DOWN + suit_of(card))
        while targets:
            target, targets = pop_lowest(targets)
            moves[count] = move_code(source, target)
            count += 1
    return count
