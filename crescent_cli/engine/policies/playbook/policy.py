"""`playbook`'s decisions: which rule has the say, which step is best, and what a fallible player misses."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.arrangements import ROOT, places_for, write_route
from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.dealer import advance, draw, mixed_with_tops
from crescent_cli.engine.native.intrinsics import as_int, copy_record, pop_lowest
from crescent_cli.engine.native.jit import inline, inner, pasted
from crescent_cli.engine.policies import NO_MEMORY, Memory
from crescent_cli.engine.policies.playbook.anchors import (
    ANCHORS,
    find_anchors,
    holds_suit,
    is_finished,
)
from crescent_cli.engine.policies.playbook.routes import Router, first_gain, new_router, shortest_routes
from crescent_cli.engine.position import (
    ALL_PILES,
    MOVE,
    POSITION,
    Moves,
    Position,
    movable_tops,
    move_card,
    move_code,
    source_of,
)
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.engine.search.planner import NO_SCORE
from crescent_cli.engine.steps import MAX_DECISION, tidy_above
from crescent_cli.game.playbook import ALLOWED, FORBIDDEN, GATHER_REACH, LAST_CHOICE, Points
from crescent_cli.game.rules import PILES

_SWITCHES = (
    "tidy",
    "keep_anchors",
    "keep_piles",
    "gather",
    "reshuffle_first",
    "pin_anchors",
    "gather_first",
    "look_hard",
)
PLAYBOOK_RULES = record_type(
    **dict.fromkeys(_SWITCHES, np.bool_),
    **dict.fromkeys(("reach", *Points._fields), np.int64),
    **dict.fromkeys(("sight", "slips"), np.float64),
)
_STEP = record_type(
    standing=np.int64,
    count=np.int64,
    moves=(MOVE, MAX_DECISION),  # a step has under 100 preparing moves, and tidies at most 96 cards
)
_SCRATCH = record_type(
    anchors=ANCHORS,
    pins=(np.uint8, PILES),  # the floors that preparing moves and tidying respect
    after=POSITION,
    trial=_STEP,
    best=_STEP,
    second=_STEP,
    sight=np.float64,  # in the present look
    generator=np.int64,
)
_DRAWS = 1 << 30


class PlaybookPlayer(NamedTuple):
    rules: Record
    router: Router
    scratch: Record

    def memory_type(self) -> np.dtype:
        return NO_MEMORY

    @staticmethod
    def decide(policy: "PlaybookPlayer", pos: Position, memory: Memory, moves: Moves) -> int:
        rules = policy.rules
        if rules.keep_anchors:
            _note_anchors(policy, pos)
        copy_record(policy.scratch.after, pos)
        count = _tidy(policy, moves, as_int(0))
        if count == 0 and rules.sight < 1:
            count = _look(policy, pos, moves, as_int(ALLOWED), rules.sight)
        sight = 1.0 if rules.look_hard else rules.sight
        count = count or _look(policy, pos, moves, as_int(LAST_CHOICE), sight)
        if count == 0 and not (pos.reshuffles and rules.reshuffle_first):
            count = _look(policy, pos, moves, as_int(FORBIDDEN), sight)
        return count


def new_playbook(values: Mapping[str, float], points: Points) -> PlaybookPlayer:
    """`values` has the parameters of `playbook`."""
    rules = new_record(PLAYBOOK_RULES)
    for name in PLAYBOOK_RULES.names or ():
        rules[name] = {**values, **points._asdict()}[name]
    return PlaybookPlayer(rules, new_router(), new_record(_SCRATCH))


@inline
def _note_anchors(policy: PlaybookPlayer, pos: Position) -> None:
    scratch = policy.scratch
    find_anchors(scratch.anchors, pos, policy.rules.pin_anchors)
    for pile in range(PILES):
        scratch.pins[pile] = scratch.anchors.floors[pile] if policy.rules.pin_anchors else 0


@inline
def _tidy(policy: PlaybookPlayer, moves: Moves, count: int) -> int:
    return tidy_above(policy.scratch.pins, policy.scratch.after, moves, count) if policy.rules.tidy else count


@inner
def _look(policy: PlaybookPlayer, pos: Position, moves: Moves, least_standing: int, sight: float) -> int:
    """Writes the moves that gather, or a step that stands that high, if it sees any. Returns how many."""
    rules = policy.rules
    _begin_look(policy.scratch, pos, sight)
    count = as_int(0)
    if rules.gather and rules.gather_first:
        count = _gather(policy, pos, moves, min(rules.reach, GATHER_REACH))
    count = count or _take_step(policy, pos, moves, least_standing)
    if count == 0 and rules.gather and not rules.gather_first:
        count = _gather(policy, pos, moves, rules.reach)
    return count


@inner
def _gather(policy: PlaybookPlayer, pos: Position, moves: Moves, reach: int) -> int:
    survey = policy.router.survey
    for suit in range(SUIT_COUNT):
        index = first_gain(policy.router, pos, suit, policy.scratch.pins, reach)
        if index != ROOT and _sees(policy.scratch, as_int(survey.found[index].depth)):
            return write_route(survey, index, moves, as_int(0))
    return as_int(0)


@pasted
def _take_step(policy: PlaybookPlayer, pos: Position, moves: Moves, least_standing: int) -> int:
    """A slip takes the second best, but never one that stands lower than the best."""
    scratch = policy.scratch
    _rank_steps(policy, pos, least_standing)
    can_slip = scratch.second.count > 0 and scratch.second.standing == scratch.best.standing
    step = scratch.second if can_slip and _happens(scratch, policy.rules.slips) else scratch.best
    for at in range(step.count):
        moves[at] = step.moves[at]
    return step.count


@pasted
def _rank_steps(policy: PlaybookPlayer, pos: Position, least_standing: int) -> None:
    """Notes the best step that it sees and the second best, each with the tidying after it."""
    scratch = policy.scratch
    trial = scratch.trial
    best = second = (least_standing, NO_SCORE, 0)
    scratch.best.count = scratch.second.count = 0
    for suit in range(SUIT_COUNT):
        routes = shortest_routes(policy.router, pos, suit, policy.scratch.pins, policy.rules.reach)
        for route in range(routes.count):
            end = routes.survey.found[routes.ends[route]]
            piles = as_int(routes.freed[route])
            preparing = write_route(routes.survey, as_int(routes.ends[route]), trial.moves, as_int(0))
            while piles:
                pile, piles = pop_lowest(piles)
                targets = places_for(routes.survey, end, end.top[pile])
                targets = (targets & ~ALL_PILES) or targets  # a foundation, if one will have it
                while targets:
                    target, targets = pop_lowest(targets)
                    if not _sees(scratch, preparing):
                        continue
                    trial.moves[preparing] = move_code(pile, target)
                    points = _try_step(policy, pos, preparing + 1, suit)
                    merit = trial.standing, points, -(preparing * PILES + pile)
                    if merit > best:
                        second = best
                        best = merit
                        _copy_step(scratch.second, scratch.best)
                        _copy_step(scratch.best, trial)
                    elif merit > second:
                        second = merit
                        _copy_step(scratch.second, trial)


@inline
def _copy_step(copy: Record, step: Record) -> None:
    copy.standing = step.standing
    copy.count = step.count
    for at in range(step.count):
        copy.moves[at] = step.moves[at]


@inline
def _try_step(policy: PlaybookPlayer, pos: Position, count: int, suit: int) -> int:
    """Completes the trial step, which has so many moves before its tidying. Returns its points."""
    rules = policy.rules
    step = policy.scratch.trial
    after = policy.scratch.after
    pile = source_of(step.moves[count - 1])
    copy_record(after, pos)
    for at in range(count):
        move_card(after, step.moves[at])
    moves_anchor = after.size[pile] < policy.scratch.anchors.floors[pile]
    step.count = _tidy(policy, step.moves, count)
    gained = pos.cards_left - after.cards_left
    left = as_int(after.size[pile])
    step.standing = ALLOWED
    if rules.keep_piles and left == 0:
        step.standing = LAST_CHOICE if gained > 0 else FORBIDDEN
    if moves_anchor and not is_finished(after, suit):
        step.standing = FORBIDDEN
    points = rules.gained * gained + rules.movable * movable_tops(after) + rules.left * left
    return points + rules.same_suit * holds_suit(after, after.top[pile], left, suit)


# ---- A fallible player. Its luck comes from the position, so a look that is repeated misses the same steps.


@inline
def _begin_look(scratch: Record, pos: Position, sight: float) -> None:
    scratch.sight = sight
    scratch.generator = mixed_with_tops(as_int(pos.cards_left), pos)


@inline
def _sees(scratch: Record, preparing: int) -> bool:
    chance = 1.0
    for _ in range(preparing):
        chance *= scratch.sight  # a power could round otherwise on another machine
    return _happens(scratch, chance)


@inline
def _happens(scratch: Record, chance: float) -> bool:
    scratch.generator = advance(scratch.generator)
    return draw(scratch.generator, _DRAWS) < chance * _DRAWS
