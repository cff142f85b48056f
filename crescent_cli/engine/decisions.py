"""Cuts any player's moves into decisions, and notes what the playbook's rules would see in each.

A *decision* is a step with the tidying that follows it, or a reshuffle with the moves that prepare it. A game
that is not won ends with one more, to stop. Each is read on the view, so face down nothing noted depends on a
card that was unseen when it was made.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from crescent_cli.books.starts import START
from crescent_cli.engine.cards import suit_of
from crescent_cli.engine.convert import to_codes, to_position
from crescent_cli.engine.dealer import write_start
from crescent_cli.engine.face_down.view import VISIBILITY, update_view
from crescent_cli.engine.native.intrinsics import as_int, copy_record
from crescent_cli.engine.native.jit import inline, inner, kernel
from crescent_cli.engine.policies.playbook.anchors import ANCHORS, find_anchors, holds_suit, is_finished
from crescent_cli.engine.position import (
    MOVE,
    POSITION,
    RESHUFFLE_CODE,
    Moves,
    Position,
    is_loose,
    movable_tops,
    move_card,
    play,
    source_of,
    target_of,
)
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.engine.steps import tidy_above
from crescent_cli.game.board import Board
from crescent_cli.game.moves import Move
from crescent_cli.game.playbook import Points
from crescent_cli.game.rules import CARDS, MAX_RESHUFFLES, PILES

STEP, RESHUFFLING, STOPPING = range(3)
DECISION = record_type(
    kind=np.int64,
    first=np.int64,  # its moves are `moves[first:end]`
    end=np.int64,
    move=np.int64,  # the number, from 1, of the move that reshuffles, moves a base, or is not made
    moves_anchor=np.bool_,
    **dict.fromkeys(Points._fields, np.int64),
)
MAX_DECISIONS = 2 * CARDS + MAX_RESHUFFLES * (PILES + 1) + 1
"""Each step ends a chain or turns a card. Only a reshuffle adds chains, and at most one to a pile."""
_SCRATCH = record_type(after=POSITION, anchors=ANCHORS, tidying=(MOVE, CARDS), visibility=VISIBILITY)


class Decisions(NamedTuple):
    """A game's decisions. The other arrays have the position before each."""

    made: Array
    starts: Array
    views: Array


def decisions_in(start: Board, moves: Sequence[Move]) -> Decisions:
    """The moves must be legal."""
    scratch = new_record(_SCRATCH)
    scratch["visibility"]["unseen"][:PILES] = start.unseen
    scratch["visibility"]["reshuffles"] = start.reshuffles
    room = Decisions(*(np.zeros(MAX_DECISIONS, kind) for kind in (DECISION, START, POSITION)))
    count = _cut(scratch, to_position(start), to_codes(moves), *room)
    return Decisions(*(array[:count] for array in room))


def first_decisions(views: Array, lines: Sequence[Sequence[Move]]) -> Array:
    """The first decision in each of some lines, each of which is played from one of the views."""
    bounds = np.array([0, *accumulate(map(len, lines))], np.int64)
    found = np.zeros(len(lines), DECISION)
    _read_firsts(new_record(_SCRATCH), views, to_codes(chain.from_iterable(lines)), bounds, found)
    return found


@kernel
def _cut(scratch: Record, pos: Position, moves: Moves, made: Array, starts: Array, views: Array) -> int:
    count = as_int(0)
    first = as_int(0)
    while pos.cards_left:
        decision = made[count]
        update_view(scratch.visibility, pos, views[count])
        write_start(pos, scratch.visibility.unseen, starts[count])
        _read(scratch, views[count], moves, first, len(moves), decision)
        count += 1
        if decision.kind == STOPPING:
            break
        for at in range(first, decision.end):
            play(pos, moves[at])
        first = decision.end
    return count


@kernel
def _read_firsts(scratch: Record, views: Array, moves: Moves, bounds: Array, found: Array) -> None:
    for index in range(len(found)):
        _read(scratch, views[index], moves, bounds[index], bounds[index + 1], found[index])


@inner
def _read(scratch: Record, view: Position, moves: Moves, first: int, last: int, decision: Record) -> None:
    """The decision that `moves[first:last]` begin with."""
    copy_record(scratch.after, view)
    find_anchors(scratch.anchors, view, True)
    decision.moves_anchor = False
    at = first
    while at < last and _prepares(scratch.after, moves[at]):
        _make(scratch, moves[at], decision)
        at += 1
    decision.first = first
    decision.move = at + 1
    decision.end = min(at + 1, last)
    if at == last:
        decision.kind = STOPPING
    elif moves[at] == RESHUFFLE_CODE:
        decision.kind = RESHUFFLING
    else:
        decision.kind = STEP
        _read_step(scratch, view, moves, last, decision)


@inline
def _read_step(scratch: Record, view: Position, moves: Moves, last: int, decision: Record) -> None:
    """Goes on from `scratch.after`, where the base is about to move."""
    after = scratch.after
    move = moves[decision.move - 1]
    pile = source_of(move)
    suit = suit_of(after.top[pile])
    _make(scratch, move, decision)
    while decision.end < last and _tidies(after, moves[decision.end]):
        _make(scratch, moves[decision.end], decision)
        decision.end += 1
    # So that players who tidy and who do not are counted alike.
    tidy_above(scratch.anchors.floors, after, scratch.tidying, as_int(0))
    decision.gained = view.cards_left - after.cards_left
    decision.movable = movable_tops(after)
    decision.left = after.size[pile]
    decision.same_suit = holds_suit(after, after.top[pile], as_int(after.size[pile]), suit)


@inline
def _make(scratch: Record, move: int, decision: Record) -> None:
    """Plays a card's move, and notes if it breaks rule 2."""
    after = scratch.after
    source = source_of(move)
    suit = suit_of(after.top[source])
    is_anchor = after.size[source] == scratch.anchors.floors[source]
    move_card(after, move)
    decision.moves_anchor |= is_anchor and not is_finished(after, suit)


@inline
def _prepares(pos: Position, move: int) -> bool:
    return move != RESHUFFLE_CODE and (source_of(move) >= PILES or is_loose(pos, source_of(move)))


@inline
def _tidies(pos: Position, move: int) -> bool:
    return source_of(move) < PILES <= target_of(move) and is_loose(pos, source_of(move))
