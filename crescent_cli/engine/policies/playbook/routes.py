"""The playbook's routes in one suit: the shortest that free each base, and the first that gathers a card."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.arrangements import (
    BARE,
    MAX_ARRANGEMENTS,
    PIN_KEYS,
    ROOT,
    SURVEY,
    Arrangement,
    Survey,
    begin_survey,
    extend_survey,
    piles_with_a_move,
)
from crescent_cli.engine.cards import (
    KING_INDEX,
    SUIT_COUNT,
    SUIT_STRIDE,
    are_neighbours,
    face_of,
    neighbours_of,
)
from crescent_cli.engine.native.intrinsics import add_to_key, as_int, pop_lowest
from crescent_cli.engine.native.jit import inline, inner, pasted
from crescent_cli.engine.native.lanes import places_among
from crescent_cli.engine.position import ALL_PILES, Position, faces_wanted
from crescent_cli.engine.records import Array, Record, aligned_zeros, new_record, record_type
from crescent_cli.engine.steps import MAX_CHAIN
from crescent_cli.game.rules import PILES

ROUTES = record_type(
    survey=SURVEY,
    key=np.int64,  # of the arrangement that the survey began from
    barren_key=np.int64,  # of the last one that had nothing to gather
    bases=(np.uint8, PILES),
    count=np.int64,
    ends=(np.uint16, MAX_ARRANGEMENTS),  # the arrangements that end a shortest route, each once
    freed=(np.uint16, MAX_ARRANGEMENTS),  # the piles whose base each of those frees, as a mask
)
Routes = Record


class Router(NamedTuple):
    routes: Array  # by suit. A step leaves most suits alone, so they are remembered.
    survey: Survey  # for what need not be


def new_router() -> Router:
    router = Router(aligned_zeros(ROUTES, SUIT_COUNT), new_record(SURVEY))
    for survey in (router.survey, router.routes["survey"]):
        survey["limit"] = MAX_ARRANGEMENTS
        survey["thorough"] = True
        survey["bounce"] = True
    return router


@inner
def _begin(survey: Survey, pos: Position, suit: int, floors: Array) -> tuple[int, int]:
    """Returns a key for the survey, and the piles whose base is pinned under an anchor, as a mask.

    Such a chain is cut short, so that the survey takes the anchor for its base and never moves it.
    """
    survey.takeback = pos.takeback
    survey.transfer = pos.transfer
    survey.detours = not pos.transfer
    key = begin_survey(survey, pos, suit)
    root = survey.found[ROOT]
    piles = root.loose & ALL_PILES
    while piles:
        pile, piles = pop_lowest(piles)
        above = min(as_int(pos.size[pile]) - as_int(floors[pile]), MAX_CHAIN)
        if root.path[pile] >> above > BARE:
            root.path[pile] = (BARE << above) | (root.path[pile] & ((1 << above) - 1))
            root.loose &= ~((above == 0) << pile)
            return add_to_key(key, root.path[pile], PIN_KEYS[pile]), 1 << pile  # a suit has one anchor
    return key, as_int(0)


@pasted
def shortest_routes(router: Router, pos: Position, suit: int, floors: Array, reach: int) -> Routes:
    """Surveys one more preparing move at a time, until every base that might move has been freed."""
    routes = router.routes[suit]
    survey = router.routes[suit].survey
    key, pinned = _begin(router.survey, pos, suit, floors)
    if routes.key == key:
        return routes
    _begin(survey, pos, suit, floors)
    routes.key = key
    routes.count = 0
    waiting = _bases_with_a_neighbour(routes, pos) & ~pinned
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
        if waiting and survey.found[start].depth < reach:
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
def first_gain(router: Router, pos: Position, suit: int, floors: Array, reach: int) -> int:
    """The nearest arrangement in `router.survey` with more cards on the foundations, or else its root."""
    survey = router.survey
    root = router.survey.found[ROOT]
    key, _ = _begin(survey, pos, suit, floors)
    index = as_int(ROOT)
    while key != router.routes[suit].barren_key and root.loose & ALL_PILES and index < survey.count:
        if _founded(survey.found[index]) > _founded(root):
            return index
        if survey.found[index].depth < reach:
            extend_survey(survey, index)
        index += 1
    router.routes[suit].barren_key = key
    return as_int(ROOT)


@inline
def _founded(arrangement: Arrangement) -> int:
    """The cards on its foundations, less a constant."""
    return as_int(arrangement.up) - as_int(arrangement.down)
