"""The arrangements of one suit that reversible moves reach, breadth first.

Reversible moves touch only the suit's foundations and the top chains of the piles that show it. A chain
is a walk up and down the ranks from its fixed lowest card, so it packs into a *path*: a leading 1, then
a bit for each loose card, set if that card is one rank above the card under it.

Most arrangements only combine moves that have nothing to do with each other. So unless a survey is
*thorough*, it makes each move once: the first time that a rank can go from one place to another.
"""

import numpy as np

from crescent_cli.engine.cards import (
    ACE_INDEX,
    KING_INDEX,
    NEIGHBOURS,
    NO_CARD,
    RANK_COUNT,
    SUIT_FACES,
    SUIT_STRIDE,
    are_neighbours,
    faces_of_suit,
    neighbours_of,
    rank_of,
)
from crescent_cli.engine.native.intrinsics import (
    add_to_key,
    as_int,
    copy_record,
    faces_among,
    places_among,
    pop_lowest,
    shift_right,
    wrapping_add,
)
from crescent_cli.engine.native.jit import inline, pasted, shared
from crescent_cli.engine.position import (
    ALL_PILES,
    DOWN,
    MOVE,
    PLACES,
    POSITION,
    UP,
    Moves,
    Position,
    move_code,
    piles_showing,
    target_of,
)
from crescent_cli.engine.records import Record, record_type
from crescent_cli.game.deals import mix
from crescent_cli.game.rules import PILES

MAX_ARRANGEMENTS = 2048  # a survey stops at its limit, which may not be higher
SLOT_BITS = 13  # more slots than arrangements, so a probe always ends
BARE = 1  # the path of a chain with no loose card
ROOT = 0

# An arrangement's key is a sum of these, weighted by its paths and ranks, so a move updates it cheaply.
PLACE_KEYS, RANK_KEYS, SUIT_KEYS, RULE_KEYS = (
    np.array([mix(salt * PLACES + n) | 1 for n in range(PLACES)], np.uint64).view(np.int64)
    for salt in (1, 2, 3, 4)
)
RANK_ABOVE = np.roll(np.arange(RANK_COUNT, dtype=np.uint8), -1)
RANK_BELOW = np.roll(np.arange(RANK_COUNT, dtype=np.uint8), 1)

ARRANGEMENT = record_type(
    top=(np.uint8, PILES),  # ranks; NO_CARD for the piles of other suits
    path=(np.int32, PILES),  # a bit for each of a suit's 24 cards at most
    key=np.int64,
    up=np.uint8,
    down=np.uint8,
    parent=np.uint16,
    move=MOVE,  # from the parent
    depth=np.uint16,
    slot=np.uint16,
)

SURVEY = record_type(
    suit=np.int64,
    piles=np.int64,  # those that show the suit, as a mask
    count=np.int64,
    limit=np.int64,
    thorough=np.bool_,
    bounce=np.bool_,  # whether loose cards may move between piles
    detours=np.bool_,  # whether a card may move twice running, to change foundations by way of a pile
    takeback=np.bool_,
    transfer=np.bool_,
    tried=(np.int32, (PLACES, SUIT_STRIDE, 2)),  # targets, by source, rank and the path's last bit
    slots=(np.uint16, 1 << SLOT_BITS),  # a hash set: one more than a place in `found`, or 0
    found=(ARRANGEMENT, MAX_ARRANGEMENTS),
)
Arrangement = Record
Survey = Record


@shared(SURVEY, POSITION, int, returns=int)
def begin_survey(survey: Survey, pos: Position, suit: int) -> int:
    """Makes the suit's present arrangement the only one found. Returns a key for it and the rules."""
    for i in range(survey.count):
        survey.slots[survey.found[i].slot] = 0
    root = survey.found[ROOT]
    root.up, root.down = rank_of(pos.top[UP + suit]), rank_of(pos.top[DOWN + suit])
    key = add_to_key(SUIT_KEYS[suit], root.up, PLACE_KEYS[UP + suit])
    key = add_to_key(key, root.down, PLACE_KEYS[DOWN + suit])
    for pile in range(PILES):
        root.top[pile] = NO_CARD
    survey.piles = piles = piles_showing(pos, faces_of_suit(suit))
    while piles:
        pile, piles = pop_lowest(piles)
        root.top[pile], root.path[pile] = rank_of(pos.top[pile]), _top_chain_path(pos, pile)
        key = add_to_key(add_to_key(key, root.path[pile], PLACE_KEYS[pile]), root.top[pile], RANK_KEYS[pile])
    root.key, root.depth, root.slot = key, 0, shift_right(key, 64 - SLOT_BITS)
    survey.slots[root.slot] = ROOT + 1
    survey.suit, survey.count = suit, 1
    return wrapping_add(key, RULE_KEYS[2 * survey.takeback + survey.transfer])


@inline
def _forget_moves(survey: Survey) -> None:
    for place in range(PLACES):
        for rank in range(SUIT_STRIDE):
            survey.tried[place, rank, 0] = survey.tried[place, rank, 1] = 0


@inline
def _top_chain_path(pos: Position, pile: int) -> int:
    card, path, length = pos.top[pile], 0, 0
    while are_neighbours(card, pos.below[card]):
        path |= (rank_of(card) == RANK_ABOVE[rank_of(pos.below[card])]) << length
        card, length = pos.below[card], length + 1
    return path | (BARE << length)


@inline
def places_for(survey: Survey, arrangement: Arrangement, rank: int) -> int:
    """The piles and foundations that take a card of this rank, as a mask."""
    return (
        places_among(arrangement.top, NEIGHBOURS[rank])
        | ((rank == arrangement.up + 1) << (UP + survey.suit))
        | ((rank == arrangement.down - 1) << (DOWN + survey.suit))
    )


@inline
def piles_with_a_move(arrangement: Arrangement) -> int:
    """Those whose top card has a place to go. Most have none, and one test for all spares a look at each."""
    wanted = ((2 << arrangement.up) | ((1 << arrangement.down) >> 1)) & SUIT_FACES
    return places_among(arrangement.top, neighbours_of(faces_among(arrangement.top)) | wanted)


@shared(SURVEY, int)
def extend_survey(survey: Survey, index: int) -> None:
    """Adds the new arrangements that are one reversible move from a found one, up to the limit."""
    if index == ROOT:
        _forget_moves(survey)
    here = survey.found[index]
    from_pile = -1 if survey.bounce else ~ALL_PILES
    from_foundation = (ALL_PILES * survey.takeback) | (~ALL_PILES * survey.transfer)
    sources = piles_with_a_move(here) | ((here.up > ACE_INDEX) << (UP + survey.suit))
    sources |= (here.down < KING_INDEX) << (DOWN + survey.suit)
    if index != ROOT and not survey.detours:
        sources &= ~(1 << target_of(here.move))  # the parent has already tried that card everywhere
    while sources:
        source, sources = pop_lowest(sources)
        if source < PILES:
            rank, rises = as_int(here.top[source]), here.path[source] & 1
            allowed = from_pile * (here.path[source] != BARE)
        else:
            rank, rises, allowed = as_int(here.up if source < DOWN else here.down), 0, from_foundation
        targets = places_for(survey, here, rank) & allowed
        if not survey.thorough:
            targets &= ~survey.tried[source, rank, rises]
            survey.tried[source, rank, rises] |= targets
        while targets and survey.count < survey.limit:
            target, targets = pop_lowest(targets)
            _add_if_new(survey, index, source, target, rank)


@pasted
def _add_if_new(survey: Survey, parent: int, source: int, target: int, rank: int) -> None:
    here = survey.found[parent]
    rises = target < PILES and rank == RANK_ABOVE[here.top[target]]
    # What the move adds to each place's path or rank.
    lost = (here.path[source] >> 1) - here.path[source] if source < PILES else -1 if source < DOWN else 1
    gained = here.path[target] + rises if target < PILES else 1 if target < DOWN else -1
    key = add_to_key(add_to_key(here.key, lost, PLACE_KEYS[source]), gained, PLACE_KEYS[target])
    slot = shift_right(key, 64 - SLOT_BITS)
    while survey.slots[slot]:
        if survey.found[survey.slots[slot] - 1].key == key:
            return
        slot = (slot + 1) % len(survey.slots)
    new = survey.found[survey.count]
    survey.count += 1
    survey.slots[slot] = survey.count
    copy_record(new, here)
    new.key, new.slot, new.parent, new.depth = key, slot, parent, here.depth + 1
    new.move = move_code(source, target)
    if source < PILES:
        new.top[source] = RANK_BELOW[rank] if here.path[source] & 1 else RANK_ABOVE[rank]
        new.path[source] >>= 1
    else:
        new.up -= source < DOWN
        new.down += source >= DOWN
    if target < PILES:
        new.top[target], new.path[target] = rank, (here.path[target] << 1) | rises
    else:
        new.up += target < DOWN
        new.down -= target >= DOWN


@inline
def write_route(survey: Survey, index: int, moves: Moves, start: int) -> int:
    """Writes the moves that lead to a found arrangement. Returns where they end."""
    end = start + survey.found[index].depth
    for at in range(end - 1, start - 1, -1):
        moves[at] = survey.found[index].move
        index = as_int(survey.found[index].parent)
    return end
