"""Beam search over steps, guided by the score.

Between reshuffles it keeps the `width` best positions after each number of steps. The positions that
score best once reshuffled start the next phase. Its result is a *plan*: a list of choices, each a step
or a reshuffle. A beam drops real options, so finding no win proves nothing.
"""

import sys
from typing import NamedTuple

import numpy as np

from crescent_cli.engine.anchors import unanchored_suits
from crescent_cli.engine.convert import new_record, offset_of
from crescent_cli.engine.deals import CARDS, advance, draw, mix
from crescent_cli.engine.layout import LAYOUT, lay_out
from crescent_cli.engine.native.intrinsics import (
    add_to_key,
    copy_record,
    shift_right,
    word_of,
    wrapping_add,
)
from crescent_cli.engine.native.jit import bound, inline, inner, kernel
from crescent_cli.engine.network.evaluation import LOST_SCORE, SCORE_SCALE, evaluate
from crescent_cli.engine.position import (
    MOVE,
    POSITION,
    RESHUFFLE_CODE,
    SUIT_COUNT,
    Array,
    Moves,
    Position,
    Record,
    reshuffle,
)
from crescent_cli.engine.search.meter import Meter, new_meter
from crescent_cli.engine.search.planner import Planner, new_planner, prepare_reshuffle
from crescent_cli.engine.search.shortlist import (
    NODE,
    Node,
    Shortlist,
    clear,
    has_room_for,
    new_shortlist,
    offer,
)
from crescent_cli.engine.steps import MAX_DECISION, MAX_SUIT_STEPS, Sight, suit_steps, take_step
from crescent_cli.game import deals
from crescent_cli.game.rules import MAX_RESHUFFLES, PILES

# A step removes a chain; a reshuffle is a choice itself, and adds at most a chain to each pile.
MAX_PLAN = CARDS + MAX_RESHUFFLES * (PILES + 1) + 1
MAX_LEVELS = (MAX_RESHUFFLES + 1) * (CARDS + 1)
"""Each level of a phase has a chain fewer, but the next phase may start from any of them."""
MAX_WIDTH = 2**31 // MAX_LEVELS  # links are numbered in 32 bits
RESHUFFLE_CHOICE = -1
"""Any other choice is `suit * MAX_SUIT_STEPS + index`."""
NO_PARENT = -1
EXITS_PER_WIDTH = 2
SEEN_PER_WIDTH = 16
_FIXED_BYTES, _BYTES_PER_WIDTH = 1_734_752, 4_096

PLAN = np.dtype([("length", np.int64), ("choices", np.int16, MAX_PLAN)], align=True)
Plan = Record
LINK = np.dtype([("parent", np.int32), ("choice", np.int8)])
STATE = np.dtype(
    [
        ("patient", np.bool_),  # reshuffle only when stuck, and play lost games out
        ("noise", np.int64),
        ("seed", np.int64),
        ("links", np.int64),
        ("salt", np.int64),
        ("fewest_cards", np.int64),
        ("best_link", np.int64),
        ("child", NODE),
        ("layout", LAYOUT),
    ],
    align=True,
)
_HASHED_WORDS = offset_of(POSITION, "reshuffles") // 4  # the cards come first
_WORD_KEYS = np.array([deals.mix(n + 1) | 1 for n in range(_HASHED_WORDS)], np.uint64).view(np.int64)


class Search(NamedTuple):
    planner: Planner
    state: Record
    level: Shortlist
    next_level: Shortlist
    exits: Shortlist  # positions worth reshuffling, ranked before the costly preparation
    trail: Array  # a link for each position expanded: at most `width` on each level
    seen: Array  # hashes of the positions scored on this level


def new_search(planner: Planner, width: int, *, patient: bool) -> Search:
    if width > MAX_WIDTH:
        raise ValueError(f"a beam is at most {MAX_WIDTH} wide")
    state = new_record(STATE)
    state["patient"] = patient
    return Search(
        planner,
        state,
        new_shortlist(width),
        new_shortlist(width),
        new_shortlist(EXITS_PER_WIDTH * width),
        np.empty(MAX_LEVELS * width, LINK),
        np.zeros(1 << (SEEN_PER_WIDTH * width).bit_length(), np.int64),
    )


class Beam:
    """A reusable search for a win. Making one compiles or loads its kernel."""

    def __init__(self, width: int, sight: Sight) -> None:
        self._search = new_search(new_planner(sight, wide=width > 1), width, patient=False)
        self._moves = np.empty(MAX_PLAN * MAX_DECISION, MOVE)
        scratch = self._search, new_record(PLAN), self._moves
        self._find_win = bound(_find_win, scratch, new_record(POSITION), new_meter())

    @staticmethod
    def memory(width: int) -> int:
        """The bytes to allow for a beam of this width, leaving out the far end of the trail, seldom touched.

        It decides which beams a memory limit admits, so stored rows rest on these very numbers.
        """
        return _FIXED_BYTES + width * _BYTES_PER_WIDTH if width <= MAX_WIDTH else sys.maxsize

    def search(self, pos: Position, meter: Meter, noise: float = 0, seed: int = 0) -> Array | None:
        """The move codes of a win, or None if it finds none before the meter runs out.

        Up to `noise`, in log-odds, is added to every score, so that each `seed` tries other lines.
        """
        self._search.state["noise"], self._search.state["seed"] = noise * SCORE_SCALE, seed
        count = self._find_win(pos, meter)
        return self._moves[:count].copy() if count >= 0 else None


@kernel
def _find_win(search: Search, plan: Plan, moves: Moves, root: Position, meter: Meter) -> int:
    if not find_plan(search, root, meter, plan):
        return -1
    pos, count = search.state.child.pos, 0
    copy_record(pos, root)
    for at in range(plan.length):
        count += follow(search.planner, pos, plan.choices[at], moves[count:])
        if plan.choices[at] == RESHUFFLE_CHOICE:
            reshuffle(pos)
            moves[count] = RESHUFFLE_CODE
            count += 1
    return count


@inline
def follow(planner: Planner, pos: Position, choice: int, moves: Moves) -> int:
    """Plays a plan's choice, short of any reshuffle itself. Writes the moves, and returns how many."""
    if choice == RESHUFFLE_CHOICE:
        return prepare_reshuffle(planner, pos, moves)
    steps = suit_steps(planner.finder, pos, choice // MAX_SUIT_STEPS)
    return take_step(pos, steps, choice % MAX_SUIT_STEPS, moves)


@inner
def find_plan(search: Search, root: Position, meter: Meter, plan: Plan) -> bool:
    """Writes the plan that leaves the fewest cards. Returns whether it wins."""
    state, level, next_level = search.state, search.level, search.next_level
    state.links, state.fewest_cards, state.best_link = 0, CARDS + 1, NO_PARENT
    copy_record(state.child.pos, root)
    state.child.parent = NO_PARENT
    clear(level)
    clear(search.exits)
    offer(level, state.child, state.links)
    while level.sizes.count and state.fewest_cards:
        clear(next_level)
        state.salt = advance(state.salt)
        for index in range(level.sizes.count):
            if meter.nodes >= meter.limit:
                return False
            meter.nodes += 1
            _expand(search, level.nodes[index], next_level)
            if state.fewest_cards == 0:
                break
        if next_level.sizes.count == 0:
            _reshuffle_exits(search, next_level)
        level, next_level = next_level, level
    trace_back(search.trail, state.best_link, plan)
    return state.fewest_cards == 0


@inline
def _expand(search: Search, node: Node, next_level: Shortlist) -> None:
    state, planner, child = search.state, search.planner, search.state.child
    link = search.trail[state.links]
    link.parent, link.choice, child.parent = node.parent, node.choice, state.links
    state.links += 1
    stuck = True
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, node.pos, suit)
        for index in range(steps.count):
            stuck, child.choice = False, suit * MAX_SUIT_STEPS + index
            copy_record(child.pos, node.pos)
            take_step(child.pos, steps, index, planner.scratch.moves)
            if is_new(search, child.pos):
                _offer_child(search, next_level, evaluate(planner.scorer, child.pos))
    if node.pos.reshuffles and node.pos.cards_left:
        if stuck or not state.patient:
            copy_record(child.pos, node.pos)
            reshuffle(child.pos)
            score = evaluate(planner.scorer, child.pos)
            copy_record(child.pos, node.pos)
            offer(search.exits, child, score)
    elif stuck and node.pos.cards_left < state.fewest_cards:
        state.fewest_cards, state.best_link = node.pos.cards_left, child.parent


@inline
def _reshuffle_exits(search: Search, next_level: Shortlist) -> None:
    planner, child = search.planner, search.state.child
    for index in range(search.exits.sizes.count):
        copy_record(child, search.exits.nodes[index])
        prepare_reshuffle(planner, child.pos, planner.scratch.moves)
        reshuffle(child.pos)
        child.choice = RESHUFFLE_CHOICE
        _offer_child(search, next_level, evaluate(planner.scorer, child.pos))
    clear(search.exits)


@inline
def _offer_child(search: Search, next_level: Shortlist, score: int) -> None:
    state = search.state
    if score > LOST_SCORE:
        score += draw(wrapping_add(mix(state.seed), score), state.noise)
        # The score has only the anchor rule's simplest case. The whole rule is worth its cost for these few.
        if has_room_for(next_level, score):
            lay_out(state.child.pos, state.layout)
            if unanchored_suits(state.layout):
                score += 2 * LOST_SCORE
    if score > LOST_SCORE or state.patient:
        offer(next_level, state.child, score)


@inline
def is_new(search: Search, pos: Position) -> bool:
    """Steps in different suits commute, so many positions come up twice. This saves scoring them again."""
    key = 0
    for word in range(_HASHED_WORDS):
        key = add_to_key(key, word_of(pos, word), _WORD_KEYS[word])
    slot, salted = shift_right(key, 32) & (len(search.seen) - 1), wrapping_add(key, search.state.salt)
    new = search.seen[slot] != salted
    search.seen[slot] = salted
    return new


@inline
def trace_back(trail: Array, last: int, plan: Plan) -> None:
    plan.length, link = 0, last
    while link != NO_PARENT and trail[link].parent != NO_PARENT:
        plan.length, link = plan.length + 1, trail[link].parent
    for at in range(plan.length - 1, -1, -1):
        plan.choices[at], last = trail[last].choice, trail[last].parent
