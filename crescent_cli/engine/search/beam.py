"""Beam search over steps: it keeps the `width` best positions after each number of choices.

A *choice* is a step or a reshuffle, and a *plan* is a list of them. One loop, `run_beam`, serves the search
for a win, face-down play and the shortening of wins. Each passes it three functions that rank what it finds.
A beam drops real options, so finding no win proves nothing.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT
from crescent_cli.engine.dealer import advance
from crescent_cli.engine.native.intrinsics import (
    add_to_key,
    as_int,
    copy_record,
    shift_right,
    word_of,
    wrapping_add,
)
from crescent_cli.engine.native.jit import inline, pasted
from crescent_cli.engine.position import POSITION, Moves, Position
from crescent_cli.engine.records import Array, Record, new_record, offset_of, record_type
from crescent_cli.engine.search.planner import NO_SCORE, Planner
from crescent_cli.engine.search.shortlist import NODE, Node, Shortlist, clear, new_shortlist, offer
from crescent_cli.engine.steps import MAX_SUIT_STEPS, suit_steps, take_step
from crescent_cli.game import shuffle
from crescent_cli.game.rules import CARDS, MAX_RESHUFFLES, PILES

METER = record_type(nodes=np.int64, limit=np.int64)
"""A search adds one node per position that it expands, and returns once `nodes` reaches `limit`.

Another thread may read `nodes` to show progress, and lower `limit` to stop the search.
"""
Meter = Any
MOST_LEFT = 10**15  # so that an unlimited meter's nodes can be turned into smaller units of work


def new_meter(limit: int = np.iinfo(np.int64).max) -> Meter:
    return np.array([(0, limit)], METER)[0]


def nodes_left(meter: Meter) -> int:
    return min(max(int(meter["limit"]) - int(meter["nodes"]), 0), MOST_LEFT)


def spend(meter: Meter, nodes: int) -> bool:
    """Counts work that has been done. False if it went past the limit: then its result must be dropped."""
    allowed = nodes_left(meter)
    meter["nodes"] += min(nodes, allowed)
    return nodes <= allowed


# A step removes a chain; a reshuffle is a choice itself, and adds at most a chain to each pile.
MAX_PLAN = CARDS + MAX_RESHUFFLES * (PILES + 1) + 1
MAX_LEVELS = (MAX_RESHUFFLES + 1) * (CARDS + 1)
"""Each level of a phase has a chain fewer, but the next phase may start from any of them."""
MAX_WIDTH = 2**31 // MAX_LEVELS  # links are numbered in 32 bits
RESHUFFLE_CHOICE = -1
"""Any other choice is `suit * MAX_SUIT_STEPS + index`."""
NO_PARENT = -1
BEST_END = 0
"""This link of the trail is kept for the end of the best line."""
SEEN_PER_WIDTH = 16

PLAN = record_type(length=np.int64, choices=(np.int16, MAX_PLAN))
Plan = Record
LINK = np.dtype([("parent", np.int32), ("choice", np.int8)])
_HASHED_WORDS = offset_of(POSITION, "reshuffles") // 4  # the cards come first
_WORD_KEYS = np.array([shuffle.mix(n + 1) | 1 for n in range(_HASHED_WORDS)], np.uint64).view(np.int64)


class BeamSearch(NamedTuple):
    planner: Planner
    state: Record
    level: Shortlist
    next_level: Shortlist
    exits: Shortlist  # positions put aside until the end of a phase
    trail: Array  # a link for each position expanded: at most `width` on each level
    seen: Array  # hashes of the positions scored on this level


def new_search(planner: Planner, width: int, exits: int = 1, **fields: Any) -> BeamSearch:
    """`fields` are added to the state, for the functions that rank."""
    if width > MAX_WIDTH:
        raise ValueError(f"a beam is at most {MAX_WIDTH} wide")
    state = record_type(
        best=np.int64,  # the merit of the best end so far
        good_enough=np.int64,  # the search stops at an end with this merit
        links=np.int64,
        salt=np.int64,
        child=NODE,  # the position that is being ranked
        **fields,
    )
    return BeamSearch(
        planner,
        new_record(state),
        new_shortlist(width),
        new_shortlist(width),
        new_shortlist(exits),
        np.empty(BEST_END + 1 + MAX_LEVELS * width, LINK),
        np.zeros(1 << (SEEN_PER_WIDTH * width).bit_length(), np.int64),
    )


@pasted
def run_beam(
    search: BeamSearch,
    root: Position,
    meter: Meter,
    after_step: Callable,
    after_node: Callable,
    after_level: Callable,
) -> None:
    """Searches until no position is left, an end is good enough, or the meter runs out.

    `after_step` ranks `state.child`. `after_node` deals with a node's reshuffle, or with its being stuck.
    They `offer` a position to the next level, or `offer_end` it. `after_level` may change the next level.
    """
    state = search.state
    child = search.state.child
    level = search.level
    next_level = search.next_level
    state.best = NO_SCORE
    state.links = BEST_END + 1
    search.trail[BEST_END].parent = NO_PARENT
    copy_record(child.pos, root)
    child.parent = NO_PARENT
    child.moves = 0
    clear(level)
    offer(level, child, state.links)
    while level.sizes.count:
        clear(next_level)
        state.salt = advance(state.salt)
        for place in range(level.sizes.count):
            if meter.nodes >= meter.limit:
                return
            meter.nodes += 1
            node = level.nodes[place]
            link = search.trail[state.links]
            stuck = True
            link.parent = node.parent
            link.choice = node.choice
            child.parent = state.links
            state.links += 1
            for suit in range(SUIT_COUNT):
                steps = suit_steps(search.planner.finder, node.pos, suit)
                for index in range(as_int(steps.count)):
                    stuck = False
                    child.choice = suit * MAX_SUIT_STEPS + index
                    copy_record(child.pos, node.pos)
                    count = take_step(child.pos, steps, index, search.planner.scratch.moves)
                    child.moves = node.moves + count
                    after_step(search, next_level)
                if state.best >= state.good_enough:
                    return
            copy_record(child.pos, node.pos)
            child.choice = RESHUFFLE_CHOICE
            child.moves = node.moves + 1
            after_node(search, next_level, node, stuck)
            if state.best >= state.good_enough:
                return
        after_level(search, next_level, meter)
        level, next_level = next_level, level


@inline
def offer_end(search: BeamSearch, node: Node, merit: int) -> None:
    """Keeps the line that leads to a node, if none has ended better."""
    if merit > search.state.best:
        end = search.trail[BEST_END]
        search.state.best = merit
        end.parent = node.parent
        end.choice = node.choice


@inline
def is_new(search: BeamSearch, pos: Position) -> bool:
    """Steps in different suits commute, so many positions come up twice. This saves scoring them again."""
    key = 0
    for word in range(_HASHED_WORDS):
        key = add_to_key(key, word_of(pos, word), _WORD_KEYS[word])
    slot = shift_right(key, 32) & (len(search.seen) - 1)
    salted = wrapping_add(key, search.state.salt)
    new = search.seen[slot] != salted
    search.seen[slot] = salted
    return new


@inline
def write_best_plan(trail: Array, plan: Plan) -> None:
    plan.length = 0
    link = BEST_END
    while trail[link].parent != NO_PARENT:
        plan.length += 1
        link = trail[link].parent
    link = BEST_END
    for at in range(plan.length - 1, -1, -1):
        plan.choices[at] = trail[link].choice
        link = trail[link].parent


@inline
def take_chosen_step(planner: Planner, pos: Position, choice: int, moves: Moves) -> int:
    """Plays a plan's step. Writes the moves, and returns how many."""
    steps = suit_steps(planner.finder, pos, choice // MAX_SUIT_STEPS)
    played = planner.scratch.moves  # as for every other step: another type would compile it all again
    count = take_step(pos, steps, choice % MAX_SUIT_STEPS, played)
    for at in range(count):
        moves[at] = played[at]
    return count
