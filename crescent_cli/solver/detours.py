"""Cuts detours from a winning line. The result is replayed afterwards like any other."""

import numpy as np

from crescent_cli.engine.cards import SUIT_COUNT, face_of, suit_of
from crescent_cli.engine.deals import mix
from crescent_cli.engine.native.intrinsics import as_int, copy_record, has_bit, wrapping_add
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.position import (
    POSITION,
    RESHUFFLE_CODE,
    Moves,
    Position,
    move_code,
    play,
    source_of,
    target_of,
)
from crescent_cli.engine.records import Array, new_record, record_type
from crescent_cli.game.rules import PILES

_CUT = -1
_NOTE = record_type(suit=np.int64, before=np.int64, after=np.int64)
"""A move's suit, and hashes of where that suit's cards lie."""


def without_detours(pos: Position, moves: Moves) -> Moves:
    """A line that reaches the same end. No suit goes round in a circle, and no card stops for no reason."""
    moves = moves.copy()
    notes = np.empty(len(moves), _NOTE)  # one for each move, and the line only shrinks
    return moves[: _cut_all(pos, moves, new_record(POSITION), notes, np.zeros(SUIT_COUNT, np.int64))]


@kernel
def _cut_all(start: Position, moves: Moves, pos: Position, notes: Array, hashes: Array) -> int:
    """Closes the line up after each round of cuts, and returns its final length."""
    while _cut_detours(start, moves, pos, notes, hashes):
        kept = 0
        for move in moves:
            moves[kept] = move
            kept += move != _CUT
        moves = moves[:kept]
    return len(moves)


@inline
def _cut_detours(start: Position, moves: Moves, pos: Position, notes: Array, hashes: Array) -> bool:
    """Marks some moves as cut, and says whether it found any."""
    found = False
    for first in range(len(moves)):
        while moves[first] != _CUT and moves[first] != RESHUFFLE_CODE and _skip_stop(start, moves, first):
            found = True
    if found:
        return True
    copy_record(pos, start)
    _take_notes(pos, moves, notes, hashes)
    for first in range(len(moves)):
        if moves[first] != _CUT:
            found |= _cut_circle(moves, notes, first)
    return found


@inline
def _skip_stop(pos: Position, moves: Moves, first: int) -> bool:
    """Joins two moves of one card, if nothing is put on the card in between."""
    origin, stop = source_of(moves[first]), target_of(moves[first])
    touched = 0
    for second in range(first + 1, len(moves)):
        if moves[second] == _CUT:
            continue
        source, target = source_of(moves[second]), target_of(moves[second])
        if moves[second] == RESHUFFLE_CODE or target == stop:
            return False
        if source != stop:
            touched |= (1 << source) | (1 << target)
            continue
        # The card can wait at its origin, or go straight to its target, if nothing else uses that place.
        can_wait, can_hurry = not has_bit(touched, origin), not has_bit(touched, target)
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
    return False


@inline
def _take_notes(pos: Position, moves: Moves, notes: Array, hashes: Array) -> None:
    for at in range(len(moves)):
        move, note = moves[at], notes[at]
        if move != RESHUFFLE_CODE:
            source, target = source_of(move), target_of(move)
            face, note.suit = face_of(pos.top[source]), suit_of(pos.top[source])
            note.before = hashes[note.suit]
            hashes[note.suit] ^= _spot(face, source, as_int(pos.size[source]) - 1)
            hashes[note.suit] ^= _spot(face, target, as_int(pos.size[target]))
            note.after = hashes[note.suit]
        play(pos, move)


@inline
def _spot(face: int, place: int, height: int) -> int:
    return mix(wrapping_add(mix(move_code(face, place) + 1), height))


@inline
def _cut_circle(moves: Moves, notes: Array, first: int) -> bool:
    """Cuts a suit's moves up to the last time in this phase that its cards lie as they did before `first`."""
    suit, last = notes[first].suit, first - 1
    for at in range(first, len(moves)):
        if moves[at] == RESHUFFLE_CODE:
            break
        if notes[at].suit == suit and notes[at].after == notes[first].before:
            last = at
    for at in range(first, last + 1):
        if notes[at].suit == suit:
            moves[at] = _CUT
    return last >= first
