"""Makes a win short enough for a person to follow. The result is replayed afterwards like any other.

A win has a move for each card on the piles, and all its other moves are *waste*. Every win has its plain
detours cut. Then, for a person, a beam over steps ranks positions by their score, less a price for the waste
so far. It only ever replaces a win by a shorter one, so it is free to take risks and fail.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT, face_of, suit_of
from crescent_cli.engine.convert import to_codes, to_moves, to_position
from crescent_cli.engine.dealer import mix
from crescent_cli.engine.layout import LAYOUT, lay_out, unfinishable_suits
from crescent_cli.engine.native.intrinsics import as_int, copy_record, has_bit, lowest_bit, wrapping_add
from crescent_cli.engine.native.jit import inline, inner, kernel, pasted
from crescent_cli.engine.native.lanes import lanes_from, piles_where
from crescent_cli.engine.network.evaluation import LOST_SCORE, SCORE_SCALE, evaluate
from crescent_cli.engine.position import (
    MOVE,
    PLACE_BITS,
    PLACE_MASK,
    POSITION,
    RESHUFFLE_CODE,
    Moves,
    Position,
    move_code,
    play,
    reshuffle,
    source_of,
    target_of,
)
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.engine.search import beam
from crescent_cli.engine.search.beam import PLAN, RESHUFFLE_CHOICE, BeamSearch, Meter, Plan
from crescent_cli.engine.search.planner import new_planner
from crescent_cli.engine.search.shortlist import Node, Shortlist, clear, has_room_for, offer
from crescent_cli.engine.steps import StepLimits
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.playback import after
from crescent_cli.game.rules import PILES

MAX_LINE = 400
"""The beam looks only for wins of fewer moves."""
_FIELDS = {"price": np.int64, "reserve": np.int64, "to_beat": np.int64, "layout": LAYOUT}
_LIMITS = StepLimits(arrangements=48, ways=2)


class Attempt(NamedTuple):
    """One run of the beam."""

    width: int
    price: float
    """Of a wasted move, in log-odds. A low price finds a win more often, and a high one a shorter win."""
    reserve: float
    """Log-odds for each reshuffle in hand, which saves moves later that the score does not count."""
    kept: float = 0
    """The share of the best line so far that is played before the beam starts."""


class Effort(NamedTuple):
    """Attempts to make in turn, until the nodes run out."""

    nodes: int
    attempts: tuple[Attempt, ...]
    rescue: "Effort | None" = None
    """Follows if the win still wastes more than `LONG_WASTE` moves."""


LONG_WASTE = 70
"""About one win in a hundred has more after a quick effort."""
RESCUE = Effort(
    8_000, (*(Attempt(16, 0.2, 1, kept) for kept in (0, 0.15, 0.3, 0.5)), Attempt(8, 0.5, 1, kept=0.7))
)
# A careful attempt comes first. Later starts help most where the first moves of a win are hard to find.
QUICK = Effort(
    1_500,
    (Attempt(4, 0.3, 1), Attempt(6, 0.7, 1.5), Attempt(4, 0.5, 1, kept=0.25), Attempt(4, 0.5, 1, kept=0.5)),
    RESCUE,
)
THOROUGH = Effort(
    45_000,
    (
        *QUICK.attempts,
        *(Attempt(16, 0.4, 1, kept) for kept in (0, 0.15, 0.3)),
        Attempt(100, 0.7, 1),
        Attempt(200, 1.3, 1.5),
        *(Attempt(50, 1, 1, kept) for kept in (0.15, 0.4, 0.7)),
    ),
)


def shortened(board: Board, win: list[Move], attempts: tuple[Attempt, ...], meter: Meter) -> list[Move]:
    """A win that is no longer than the one given. The caller replays it."""
    start = to_position(board)
    planner = new_planner(_LIMITS, wide=True)
    best = without_detours(start, to_codes(win))
    for attempt in attempts:
        kept = int(attempt.kept * len(best))
        later = after(board, to_moves(best[:kept]))
        search = beam.new_search(planner, attempt.width, 1, **_FIELDS)
        rest = np.empty(MAX_LINE, MOVE)
        search.state["price"] = attempt.price * SCORE_SCALE
        search.state["reserve"] = attempt.reserve * SCORE_SCALE
        search.state["to_beat"] = min(len(best) - kept, MAX_LINE)
        if length := _shorter_win(search, to_position(later), meter, new_record(PLAN), rest):
            best = without_detours(start, np.concatenate([best[:kept], rest[:length]]))
    return to_moves(best)


@kernel
def _shorter_win(search: BeamSearch, pos: Position, meter: Meter, plan: Plan, moves: Moves) -> int:
    """Plays a win of fewer than `to_beat` moves, if it finds one. Writes the moves, and returns how many."""
    # An end's merit is minus its length, so none is good enough.
    search.state.good_enough = 0
    count = 0
    beam.run_beam(search, pos, meter, _rank_child, _rank_reshuffle, _stop_unless_affordable)
    beam.write_best_plan(search.trail, plan)
    for number in range(plan.length):
        choice = plan.choices[number]
        if choice == RESHUFFLE_CHOICE:
            reshuffle(pos)
            moves[count] = RESHUFFLE_CODE
            count += 1
        else:
            count += beam.take_chosen_step(search.planner, pos, choice, moves[count:])
    return count


@inner
def _rank_child(search: BeamSearch, next_level: Shortlist) -> None:
    state = search.state
    child = search.state.child
    fewest = child.moves + child.pos.cards_left
    if fewest >= state.to_beat:
        return
    score = evaluate(search.planner.scorer, child.pos)
    merit = score - state.price * fewest + state.reserve * child.pos.reshuffles
    if child.pos.cards_left == 0:
        state.to_beat = fewest
        beam.offer_end(search, child, -fewest)
    elif score > LOST_SCORE and has_room_for(next_level, merit):
        lay_out(child.pos, state.layout)
        if not unfinishable_suits(state.layout):
            offer(next_level, child, merit)


@pasted
def _rank_reshuffle(search: BeamSearch, next_level: Shortlist, node: Node, stuck: bool) -> None:
    if node.pos.reshuffles:
        reshuffle(search.state.child.pos)
        _rank_child(search, next_level)


@pasted
def _stop_unless_affordable(search: BeamSearch, next_level: Shortlist, meter: Meter) -> None:
    """Half a level would be wasted, and a narrower attempt may have a use for those nodes."""
    if meter.nodes + next_level.sizes.count > meter.limit:
        clear(next_level)


# ---- Detours

_CUT = -1
_MARGIN = np.full(PILES, _CUT, MOVE)  # for `_next_use`, which reads sixteen moves at a time
_NOTE = record_type(suit=np.int64, before=np.int64, after=np.int64)
"""A move's suit, and hashes of where that suit's cards lie."""
_SLOTS = 4096
_WALK = record_type(
    pos=POSITION,
    hashes=(np.int64, SUIT_COUNT),
    latest=(np.int32, _SLOTS),  # by a hash's last bits: no later move leads to it
)


def without_detours(pos: Position, moves: Moves) -> Moves:
    """A line that reaches the same end. No suit goes round in a circle, and no card stops for no reason."""
    moves = np.concatenate([moves, _MARGIN])[: len(moves)]
    notes = np.empty(len(moves), _NOTE)  # one for each move, and the line only shrinks
    return moves[: _cut_all(pos, moves, notes, np.zeros(1, _WALK)[0])]


@kernel
def _cut_all(start: Position, moves: Moves, notes: Array, walk: Record) -> int:
    """Closes the line up after each round of cuts, and returns its final length."""
    while _cut_detours(start, moves, notes, walk):
        kept = 0
        for move in moves:
            moves[kept] = move
            kept += move != _CUT
        moves = moves[:kept]
    return len(moves)


@pasted
def _cut_detours(start: Position, moves: Moves, notes: Array, walk: Record) -> bool:
    """Marks some moves as cut, and says whether it found any."""
    found = False
    for first in range(len(moves)):
        while moves[first] != _CUT and moves[first] != RESHUFFLE_CODE and _skip_stop(start, moves, first):
            found = True
    if found:
        return True
    copy_record(walk.pos, start)
    _take_notes(walk, moves, notes)
    for first in range(len(moves)):
        latest = walk.latest[notes[first].before % _SLOTS]
        if latest >= first and moves[first] != _CUT:
            found |= _cut_circle(moves[: latest + 1], notes, first)
    return found


@inline
def _skip_stop(pos: Position, moves: Moves, first: int) -> bool:
    """Joins two moves of one card, if nothing is put on the card in between."""
    origin = source_of(moves[first])
    stop = target_of(moves[first])
    second = _next_use(moves, first, stop)
    if second >= len(moves) or source_of(moves[second]) != stop:
        return False
    target = target_of(moves[second])
    touched = 0
    for move in moves[first + 1 : second]:
        touched |= (1 << source_of(move)) | (1 << target_of(move))  # for a cut move, those are no places
    # The card can wait at its origin, or go straight to its target, if nothing else uses that place.
    can_wait = not has_bit(touched, origin)
    can_hurry = not has_bit(touched, target)
    if target == origin:
        if can_wait:
            moves[first] = moves[second] = _CUT
        return can_wait
    allowed = origin < PILES or (pos.takeback if target < PILES else pos.transfer)
    if not (allowed and (can_wait or can_hurry)):
        return False
    moves[first] = moves[second] = _CUT
    moves[first if can_hurry else second] = move_code(origin, target)
    return True


@inline
def _next_use(moves: Moves, first: int, place: int) -> int:
    """The next reshuffle, or move to or from a place. If there is none, some number past the last move."""
    for at in range(first + 1, len(moves), PILES):
        codes = lanes_from(moves, at)
        uses = (codes >> PLACE_BITS == place) | (codes & PLACE_MASK == place) | (codes == RESHUFFLE_CODE)
        if piles_where(uses):
            return at + lowest_bit(piles_where(uses))
    return len(moves)


@inline
def _take_notes(walk: Record, moves: Moves, notes: Array) -> None:
    pos = walk.pos
    hashes = walk.hashes
    for at in range(len(moves)):
        move = moves[at]
        note = notes[at]
        if move != RESHUFFLE_CODE:
            source, target = source_of(move), target_of(move)
            face = face_of(pos.top[source])
            note.suit = suit_of(pos.top[source])
            note.before = hashes[note.suit]
            hashes[note.suit] ^= _spot(face, source, as_int(pos.size[source]) - 1)
            hashes[note.suit] ^= _spot(face, target, as_int(pos.size[target]))
            note.after = hashes[note.suit]
            walk.latest[note.after % _SLOTS] = at
        play(pos, move)


@inline
def _spot(face: int, place: int, height: int) -> int:
    return mix(wrapping_add(mix(move_code(face, place) + 1), height))


@inline
def _cut_circle(moves: Moves, notes: Array, first: int) -> bool:
    """Cuts a suit's moves up to the last time in this phase that its cards lie as they did before `first`."""
    suit = notes[first].suit
    last = first - 1
    for at in range(first, len(moves)):
        if moves[at] == RESHUFFLE_CODE:
            break
        if notes[at].suit == suit and notes[at].after == notes[first].before:
            last = at
    for at in range(first, last + 1):
        if notes[at].suit == suit:
            moves[at] = _CUT
    return last >= first
