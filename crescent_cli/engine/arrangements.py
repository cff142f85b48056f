"""The arrangements of one suit that reversible moves reach, breadth first.

Reversible moves touch only the suit's foundations and the top chains of the piles that show it. A chain
is a walk up and down the ranks from its fixed lowest card, so it packs into a *path*: a leading 1, then
a bit for each loose card, set if that card is one rank above the card under it. A foundation is such a chain
too, so one piece of code makes every move.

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
    rank_of,
)
from crescent_cli.engine.native.intrinsics import (
    add_to_key,
    as_index,
    as_int,
    copy_record,
    has_bit,
    pop_lowest,
    shift_right,
    wrapping_add,
)
from crescent_cli.engine.native.jit import inline, pasted, shared
from crescent_cli.engine.native.lanes import (
    Lanes,
    in_every_lane,
    lanes_from,
    piles_where,
    places_among,
    store_lanes,
)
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
from crescent_cli.game.rules import PILES
from crescent_cli.game.shuffle import mix

MAX_ARRANGEMENTS = 2048  # a survey stops at its limit, which may not be higher
SLOT_BITS = 13  # more slots than arrangements, so a probe always ends
BARE = 1  # the path of a chain with no loose card
ROOT = 0

# An arrangement's key is a sum of these, weighted by its paths and ranks, so a move updates it cheaply.
PLACE_KEYS, RANK_KEYS, SUIT_KEYS, RULE_KEYS, PIN_KEYS = (
    np.array([mix(salt * PLACES + n) | 1 for n in range(PLACES)], np.uint64).view(np.int64)
    for salt in (1, 2, 3, 4, 5)
)
RANK_UNDER = np.array(
    [[(rank + 1) % RANK_COUNT, (rank - 1) % RANK_COUNT] for rank in range(RANK_COUNT)], np.uint8
)
"""By a loose card's rank and its bit of the path."""
TAKES = -(NEIGHBOURS[:RANK_COUNT, None] >> np.arange(SUIT_STRIDE) & 1).astype(np.int16).ravel()
"""For each rank of a top card, a row with all bits set at the ranks that it takes."""

ARRANGEMENT = record_type(
    top=(np.uint8, PLACES),  # ranks; NO_CARD for the piles of other suits
    path=(np.int32, PLACES),  # a bit for each of a suit's 24 cards at most
    takers=(np.uint16, SUIT_STRIDE),  # by rank, the piles that take it, as a mask
    key=np.int64,
    loose=np.int32,  # the places whose top card is, as a mask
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
    untried=(np.int32, PLACES),  # targets, by source, in the arrangement that is being extended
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
    key = SUIT_KEYS[suit]
    for pile in range(PILES):
        root.top[pile] = NO_CARD
    survey.piles = piles = piles_showing(pos, faces_of_suit(suit))
    loose = 0
    takers = in_every_lane(0)
    while piles:
        pile, piles = pop_lowest(piles)
        rank = rank_of(pos.top[pile])
        path = _top_chain_path(pos, pile)
        root.top[pile] = rank
        root.path[pile] = path
        key = add_to_key(add_to_key(key, path, PLACE_KEYS[pile]), rank, RANK_KEYS[pile])
        loose |= (path != BARE) << pile
        takers = takers | _taken_by(pile, rank)
    store_lanes(root.takers, 0, takers)
    up, down = UP + suit, DOWN + suit
    root.up = root.top[up] = rank_of(pos.top[up])
    root.down = root.top[down] = rank_of(pos.top[down])
    root.path[up], root.path[down] = (2 << root.up) - 1, BARE << (KING_INDEX - root.down)
    key = add_to_key(add_to_key(key, root.path[up], PLACE_KEYS[up]), root.path[down], PLACE_KEYS[down])
    root.loose = loose | ((root.up > ACE_INDEX) << up) | ((root.down < KING_INDEX) << down)
    root.key = key
    root.depth = 0
    root.slot = shift_right(key, 64 - SLOT_BITS)
    survey.slots[root.slot] = ROOT + 1
    survey.suit = suit
    survey.count = 1
    return wrapping_add(key, RULE_KEYS[2 * survey.takeback + survey.transfer])


@inline
def _forget_moves(survey: Survey) -> None:
    for place in range(PLACES):
        for rank in range(SUIT_STRIDE):
            survey.tried[place, rank, 0] = survey.tried[place, rank, 1] = 0


@inline
def _top_chain_path(pos: Position, pile: int) -> int:
    card = pos.top[pile]
    path = 0
    length = 0
    while are_neighbours(card, pos.below[card]):
        path |= _rises(rank_of(card), rank_of(pos.below[card])) << length
        card = pos.below[card]
        length += 1
    return path | (BARE << length)


@inline
def _rises(rank: int, under: int) -> bool:
    return (rank == under + 1) | (rank + KING_INDEX == under)


@inline
def _taken_by(place: int, top: int) -> Lanes:
    """What a place with this rank on top adds to `takers`. A foundation's bit is past a lane's end."""
    return lanes_from(TAKES, top * SUIT_STRIDE) & (1 << place)


@inline
def places_for(survey: Survey, arrangement: Arrangement, rank: int) -> int:
    """The piles and foundations that take a card of this rank, as a mask."""
    return (
        as_int(arrangement.takers[as_index(rank)])
        | ((rank == arrangement.up + 1) << (UP + survey.suit))
        | ((rank == arrangement.down - 1) << (DOWN + survey.suit))
    )


@inline
def ranks_wanted(arrangement: Arrangement) -> int:
    """Those that the foundations take next, as a mask."""
    return ((2 << arrangement.up) | ((1 << arrangement.down) >> 1)) & SUIT_FACES


@inline
def ranks_taken(arrangement: Arrangement) -> int:
    """Those that some pile takes, as a mask."""
    return piles_where(lanes_from(arrangement.takers, 0))


@inline
def piles_with_a_move(arrangement: Arrangement) -> int:
    """Those whose top card has a place to go. Most have none, and one test for all spares a look at each."""
    return places_among(arrangement.top, ranks_taken(arrangement) | ranks_wanted(arrangement))


@shared(SURVEY, int)
def extend_survey(survey: Survey, index: int) -> None:
    """Adds the new arrangements that are one reversible move from a found one, up to the limit."""
    if index == ROOT:
        _forget_moves(survey)
    here = survey.found[index]
    from_pile = -1 if survey.bounce else ~ALL_PILES
    from_foundation = (ALL_PILES * survey.takeback) | (~ALL_PILES * survey.transfer)
    # The parent has already tried the card that it moved everywhere.
    loose = here.loose & ~(((index != ROOT) & (not survey.detours)) << target_of(here.move))
    piles = piles_with_a_move(here) & loose
    sources = 0
    while piles:
        pile, piles = pop_lowest(piles)
        sources |= _note_untried(survey, here, pile, from_pile)
    up, down = UP + survey.suit, DOWN + survey.suit
    sources |= _note_untried(survey, here, up, from_foundation * has_bit(loose, up))
    sources |= _note_untried(survey, here, down, from_foundation * has_bit(loose, down))
    while sources:
        source, sources = pop_lowest(sources)
        targets = as_int(survey.untried[source])
        while targets and survey.count < survey.limit:
            target, targets = pop_lowest(targets)
            _add_if_new(survey, index, source, target)


@inline
def _note_untried(survey: Survey, here: Arrangement, source: int, allowed: int) -> int:
    """Returns the source as a mask, or 0 if its card has nowhere new to go."""
    rank = as_int(here.top[source])
    move = as_index(source), as_index(rank), as_index(here.path[source] & 1)
    targets = places_for(survey, here, rank) & allowed
    if not survey.thorough:
        targets &= ~survey.tried[move]
    survey.tried[move] |= targets
    survey.untried[source] = targets
    return (targets != 0) << source


@pasted
def _add_if_new(survey: Survey, parent: int, source: int, target: int) -> None:
    here = survey.found[as_index(parent)]
    rank, covered = as_int(here.top[source]), as_int(here.top[target])
    shorter = here.path[source] >> 1
    longer = (here.path[target] << 1) | _rises(rank, covered)
    key = add_to_key(here.key, shorter - here.path[source], PLACE_KEYS[source])
    key = add_to_key(key, longer - here.path[target], PLACE_KEYS[target])
    slot = shift_right(key, 64 - SLOT_BITS)
    while survey.slots[slot]:
        if survey.found[as_index(survey.slots[slot] - 1)].key == key:
            return
        slot = (slot + 1) % len(survey.slots)
    new = survey.found[as_index(survey.count)]
    survey.count += 1
    survey.slots[slot] = survey.count
    copy_record(new, here)
    new.key = key
    new.slot = slot
    new.parent = parent
    new.depth = here.depth + 1
    new.move = move_code(source, target)
    uncovered = as_int(RANK_UNDER[as_index(rank), here.path[source] & 1])
    new.top[source], new.top[target] = uncovered, rank
    takers = lanes_from(here.takers, 0) ^ _taken_by(source, rank) ^ _taken_by(target, covered)
    store_lanes(new.takers, 0, takers | _taken_by(source, uncovered) | _taken_by(target, rank))
    new.path[source], new.path[target] = shorter, longer
    new.loose = (here.loose & ~((shorter == BARE) << source)) | (1 << target)
    new.up, new.down = new.top[as_index(UP + survey.suit)], new.top[as_index(DOWN + survey.suit)]


@inline
def write_route(survey: Survey, index: int, moves: Moves, start: int) -> int:
    """Writes the moves that lead to a found arrangement. Returns where they end."""
    end = start + survey.found[index].depth
    for at in range(end - 1, start - 1, -1):
        moves[at] = survey.found[index].move
        index = as_int(survey.found[index].parent)
    return end
