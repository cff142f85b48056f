"""`playbook`: the rules of docs/how-to-win.md. Any change here is a change to that guide."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.arrangements import (
    BARE,
    MAX_ARRANGEMENTS,
    ROOT,
    SURVEY,
    Survey,
    begin_survey,
    extend_survey,
    piles_with_a_move,
    places_for,
    write_route,
)
from crescent_cli.engine.cards import (
    ACES,
    KING_INDEX,
    KINGS,
    RANK_COUNT,
    SUIT_COUNT,
    SUIT_STRIDE,
    are_neighbours,
    face_of,
    faces_of_suit,
    neighbours_of,
)
from crescent_cli.engine.native.intrinsics import as_int, copy_record, has_bit, pop_lowest
from crescent_cli.engine.native.jit import inline, inner, pasted
from crescent_cli.engine.native.lanes import places_among
from crescent_cli.engine.policies import NO_MEMORY, Memory
from crescent_cli.engine.position import (
    ALL_PILES,
    DOWN,
    MOVE,
    POSITION,
    UP,
    Moves,
    Position,
    faces_wanted,
    movable_tops,
    move_card,
    move_code,
    source_of,
)
from crescent_cli.engine.records import Array, Record, aligned_zeros, new_record, record_type
from crescent_cli.engine.search.planner import NO_SCORE
from crescent_cli.engine.steps import MAX_DECISION, tidy
from crescent_cli.game.playbook import Points
from crescent_cli.game.rules import CARDS, PILES

FORBIDDEN, LAST_CHOICE, ALLOWED = range(3)
"""A step's standing under the rules on anchors and on emptying a pile."""
_NO_ANCHOR = CARDS * PILES  # an anchor is `height * PILES + pile`

PLAYBOOK_RULES = record_type(
    **dict.fromkeys(("tidy", "keep_anchors", "keep_piles", "gather", "reshuffle_first"), np.bool_),
    **dict.fromkeys(("reach", *Points._fields), np.int64),
)
ROUTES = record_type(
    survey=SURVEY,
    key=np.int64,  # of the arrangement that the survey began from
    bases=(np.uint8, PILES),
    count=np.int64,
    ends=(np.uint16, MAX_ARRANGEMENTS),  # the arrangements that end a shortest route, each once
    freed=(np.uint16, MAX_ARRANGEMENTS),  # the piles whose base each of those frees, as a mask
)
Routes = Record


class PlaybookPlayer(NamedTuple):
    rules: Record
    routes: Array  # by suit. A step leaves most suits alone, so they are remembered.
    survey: Survey
    trial: Position
    moves: Moves  # a step has under 100 preparing moves, and tidies at most 96 cards

    def memory_type(self) -> np.dtype:
        return NO_MEMORY

    @staticmethod
    def decide(policy: "PlaybookPlayer", pos: Position, memory: Memory, moves: Moves) -> int:
        copy_record(policy.trial, pos)
        count = tidy(policy.trial, moves, as_int(0)) if policy.rules.tidy else 0
        count = count or _best_step(policy, pos, moves, as_int(LAST_CHOICE))
        if count == 0 and policy.rules.gather:
            count = _gather(policy, pos, moves)
        if count == 0 and not (pos.reshuffles and policy.rules.reshuffle_first):
            count = _best_step(policy, pos, moves, as_int(FORBIDDEN))
        return count


def new_playbook(values: Mapping[str, int], points: Points) -> PlaybookPlayer:
    """`values` has the parameters of `playbook`."""
    rules = new_record(PLAYBOOK_RULES)
    routes = aligned_zeros(ROUTES, SUIT_COUNT)
    survey = new_record(SURVEY)
    for name in PLAYBOOK_RULES.names or ():
        rules[name] = {**values, **points._asdict()}[name]
    for each in (survey, routes["survey"]):
        each["limit"] = MAX_ARRANGEMENTS
        each["thorough"] = True
        each["bounce"] = True
    return PlaybookPlayer(rules, routes, survey, new_record(POSITION), np.zeros(MAX_DECISION, MOVE))


@inner
def _best_step(policy: PlaybookPlayer, pos: Position, moves: Moves, least_standing: int) -> int:
    """Writes its moves and the tidying after them. Returns how many, 0 if no step stands that high."""
    best = (least_standing, NO_SCORE, 0)
    length = as_int(0)
    for suit in range(SUIT_COUNT):
        routes = _shortest_routes(policy, pos, suit)
        anchor = anchor_of(pos, suit) if routes.count and policy.rules.keep_anchors else _NO_ANCHOR
        for route in range(routes.count):
            end = routes.survey.found[routes.ends[route]]
            piles = as_int(routes.freed[route])
            preparing = write_route(routes.survey, as_int(routes.ends[route]), policy.moves, as_int(0))
            while piles:
                pile, piles = pop_lowest(piles)
                targets = places_for(routes.survey, end, end.top[pile])
                targets = (targets & ~ALL_PILES) or targets  # a foundation, if one will have it
                while targets:
                    target, targets = pop_lowest(targets)
                    policy.moves[preparing] = move_code(pile, target)
                    standing, points, count = _try_step(policy, pos, preparing + 1, suit, anchor)
                    merit = standing, points, -(preparing * PILES + pile)
                    if merit > best:
                        best = merit
                        length = count
                        for at in range(count):
                            moves[at] = policy.moves[at]
    return length


@inline
def _try_step(
    policy: PlaybookPlayer, pos: Position, count: int, suit: int, anchor: int
) -> tuple[int, int, int]:
    """The standing and the points of the step in `policy.moves`, and its length once tidied."""
    rules = policy.rules
    after = policy.trial
    pile = source_of(policy.moves[count - 1])
    copy_record(after, pos)
    for at in range(count):
        move_card(after, policy.moves[at])
    moves_anchor = has_left(after, pile, anchor)
    count = tidy(after, policy.moves, count) if rules.tidy else count
    gained = pos.cards_left - after.cards_left
    standing = ALLOWED
    if rules.keep_piles and after.size[pile] == 0:
        standing = LAST_CHOICE if gained > 0 else FORBIDDEN
    if moves_anchor and not is_finished(after, suit):
        standing = FORBIDDEN
    points = rules.gained * gained + rules.movable * movable_tops(after) + rules.left * after.size[pile]
    return standing, points + rules.same_suit * holds_suit(after, pile, suit), count


@inline
def has_left(after: Position, pile: int, anchor: int) -> bool:
    """Whether an anchor went with the chain that has just been moved from this pile."""
    return anchor != _NO_ANCHOR and anchor % PILES == pile and anchor // PILES >= after.size[pile]


@inline
def is_finished(pos: Position, suit: int) -> bool:
    return pos.size[UP + suit] + pos.size[DOWN + suit] == 2 * RANK_COUNT


@inline
def holds_suit(pos: Position, pile: int, suit: int) -> bool:
    card = pos.top[pile]
    faces = 0
    for _ in range(pos.size[pile]):
        faces |= 1 << face_of(card)
        card = pos.below[card]
    return (faces & faces_of_suit(suit)) != 0


@inline
def anchor_of(pos: Position, suit: int) -> int:
    lowest = _NO_ANCHOR
    level = False
    for pile in range(PILES):
        card = pos.top[pile]
        found = _NO_ANCHOR
        for height in range(pos.size[pile] - 1, -1, -1):
            if has_bit(faces_of_suit(suit) & (ACES | KINGS), face_of(card)):
                found = height * PILES + pile
            elif has_bit(faces_of_suit(suit), face_of(card)) and height >= pos.reshuffles:
                found = _NO_ANCHOR
            card = pos.below[card]
        level |= found != _NO_ANCHOR and found // PILES == lowest // PILES  # a suit has just these two
        lowest = min(lowest, found)
    return _NO_ANCHOR if level else lowest


@inline
def _begin(survey: Survey, pos: Position, suit: int) -> int:
    survey.takeback, survey.transfer = pos.takeback, pos.transfer
    survey.detours = not pos.transfer
    return begin_survey(survey, pos, suit)


@pasted
def _shortest_routes(policy: PlaybookPlayer, pos: Position, suit: int) -> Routes:
    """Surveys one more preparing move at a time, until every base that might move has been freed."""
    routes = policy.routes[suit]
    survey = policy.routes[suit].survey
    if routes.key == _begin(policy.survey, pos, suit):
        return routes
    routes.key = _begin(survey, pos, suit)
    routes.count = 0
    waiting = _bases_with_a_neighbour(routes, pos)
    start = as_int(0)
    while waiting and start < survey.count:
        stop = survey.count
        unfreed = waiting
        for index in range(start, stop):
            piles = piles_with_a_move(survey.found[index]) & unfreed
            freed = 0
            while piles:
                pile, piles = pop_lowest(piles)
                freed |= (survey.found[index].path[pile] == BARE) << pile
            if freed:
                routes.ends[routes.count] = index
                routes.freed[routes.count] = freed
                routes.count += 1
                waiting &= ~freed
        if waiting and survey.found[start].depth < policy.rules.reach:
            for index in range(start, stop):
                extend_survey(survey, index)
        start = stop
    return routes


@inline
def _bases_with_a_neighbour(routes: Routes, pos: Position) -> int:
    """The other piles' bases have nowhere to go, however the suit is arranged."""
    root = routes.survey.found[ROOT]
    piles = routes.survey.piles
    founded = ((2 << root.up) - 2) | ((1 << KING_INDEX) - (1 << root.down))  # but for the starting cards
    faces = founded << (routes.survey.suit * SUIT_STRIDE)
    while piles:
        pile, piles = pop_lowest(piles)
        card = pos.top[pile]
        while are_neighbours(card, pos.below[card]):
            faces |= 1 << face_of(card)
            card = pos.below[card]
        faces |= 1 << face_of(card)
        routes.bases[pile] = card
    return routes.survey.piles & places_among(routes.bases, neighbours_of(faces) | faces_wanted(pos))


@pasted
def _gather(policy: PlaybookPlayer, pos: Position, moves: Moves) -> int:
    """Writes the first route that leaves more cards on a suit's foundations."""
    survey = policy.survey
    root = policy.survey.found[ROOT]
    for suit in range(SUIT_COUNT):
        _begin(survey, pos, suit)
        index = as_int(ROOT)
        while survey.piles and index < survey.count:
            here = survey.found[index]
            if as_int(here.up) - as_int(here.down) > as_int(root.up) - as_int(root.down):
                return write_route(survey, index, moves, as_int(0))
            if here.depth < policy.rules.reach:
                extend_survey(survey, index)
            index += 1
    return as_int(0)
