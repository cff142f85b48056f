"""The policies that think one move at a time: `random`, `foundation-only` and `greedy`."""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import (
    ALL_FACES,
    NEIGHBOURS,
    NO_CARD,
    SECOND_COPY,
    are_neighbours,
    face_of,
    neighbours_of,
    suit_of,
)
from crescent_cli.engine.dealer import advance, draw, mixed_with_tops
from crescent_cli.engine.native.intrinsics import as_int, either, lowest_bit
from crescent_cli.engine.native.jit import inline
from crescent_cli.engine.native.lanes import faces_among
from crescent_cli.engine.policies import NO_MEMORY, Memory
from crescent_cli.engine.position import (
    DOWN,
    UP,
    Moves,
    Position,
    card_moves,
    faces_wanted,
    foundation_for,
    is_loose,
    move_code,
    piles_showing,
    source_of,
    wanted_up_and_down,
)
from crescent_cli.engine.records import record_type
from crescent_cli.game.rules import PILES


class RandomMoves(NamedTuple):
    patience: int

    def memory_type(self) -> np.dtype:
        return record_type(phases_left=np.int64, generator=np.int64, idle_moves=np.int64)

    @staticmethod
    def decide(policy: "RandomMoves", pos: Position, memory: Memory, moves: Moves) -> int:
        if memory.phases_left == 0:
            memory.generator = mixed_with_tops(memory.generator, pos)
        if memory.phases_left != pos.reshuffles + 1:
            memory.phases_left = pos.reshuffles + 1
            memory.idle_moves = 0
        count = card_moves(pos, moves)  # MAX_LEGAL_MOVES is below MAX_DECISION
        if count == 0 or memory.idle_moves >= policy.patience:
            return 0
        memory.generator = advance(memory.generator)
        moves[0] = moves[draw(memory.generator, count)]
        source = source_of(moves[0])
        removes_chain = source < PILES and not is_loose(pos, source)
        memory.idle_moves = 0 if removes_chain else memory.idle_moves + 1
        return 1


MASKS = record_type(
    phases_left=np.int64,  # when the masks were made: one more than the reshuffles left
    shown=np.int64,  # the faces on top of the piles
    wanted_up=np.int64,  # the faces that the foundations take next
    wanted_down=np.int64,
    worth_digging=np.int64,  # the piles whose top card lies on a card that is not its neighbour
    piles=(np.int32, SECOND_COPY),  # by face, those that show it
)


class FoundationOnly(NamedTuple):
    def memory_type(self) -> np.dtype:
        return NO_MEMORY

    @staticmethod
    def decide(policy: "FoundationOnly", pos: Position, memory: Memory, moves: Moves) -> int:
        ready = piles_showing(pos, faces_wanted(pos))
        if ready == 0:
            return 0
        pile = lowest_bit(ready)
        moves[0] = move_code(pile, foundation_for(pos, pos.top[pile]))
        return 1


class Greedy(NamedTuple):
    """It keeps masks up to date, which is quicker than looking at the piles."""

    def memory_type(self) -> np.dtype:
        return MASKS

    @staticmethod
    def decide(policy: "Greedy", pos: Position, masks: Memory, moves: Moves) -> int:
        if masks.phases_left != pos.reshuffles + 1:
            masks.phases_left = pos.reshuffles + 1
            _look(pos, masks)
        ready = masks.shown & (masks.wanted_up | masks.wanted_down)
        if ready:
            pile = lowest_bit(piles_showing(pos, ready))
            target = _found(masks, as_int(pos.top[pile]))
        else:
            movable = piles_showing(pos, neighbours_of(masks.shown)) & masks.worth_digging
            if movable == 0:
                return 0
            pile = lowest_bit(movable)
            target = _dig(pos, masks, as_int(pos.top[pile]))
        card = pos.top[pile]
        _hide(masks, pile, card)
        _show(masks, pile, pos.below[card])
        masks.worth_digging &= ~(1 << pile)
        masks.worth_digging |= _covers_a_chain(pos, pos.below[card]) << pile
        moves[0] = move_code(pile, target)
        return 1


@inline
def _look(pos: Position, masks: Memory) -> None:
    for face in range(SECOND_COPY):
        masks.piles[face] = 0
    worth_digging = 0
    for pile in range(PILES):
        masks.piles[face_of(pos.top[pile])] |= 1 << pile
        worth_digging |= _covers_a_chain(pos, pos.top[pile]) << pile
    masks.shown = faces_among(pos.top)
    masks.worth_digging = worth_digging
    masks.wanted_up, masks.wanted_down = wanted_up_and_down(pos)


@inline
def _found(masks: Memory, card: int) -> int:
    """Notes a wanted card on its foundation, up before down, and returns that place."""
    face = 1 << face_of(card)
    up, down = face & masks.wanted_up, face & ~masks.wanted_up
    masks.wanted_up ^= up | (up << 1)
    masks.wanted_down ^= down | ((down >> 1) & ALL_FACES)
    return either(up != 0, UP, DOWN) + suit_of(card)


@inline
def _dig(pos: Position, masks: Memory, card: int) -> int:
    """Notes a card on the first pile that takes it, and returns that pile."""
    target = lowest_bit(piles_showing(pos, NEIGHBOURS[card]))
    _hide(masks, target, pos.top[target])
    _show(masks, target, card)
    masks.worth_digging &= ~(1 << target)
    return target


@inline
def _hide(masks: Memory, pile: int, card: int) -> None:
    others = masks.piles[face_of(card)] ^ (1 << pile)
    masks.piles[face_of(card)] = others
    masks.shown ^= as_int(others == 0) << face_of(card)


@inline
def _show(masks: Memory, pile: int, card: int) -> None:
    masks.piles[face_of(card)] |= 1 << pile
    masks.shown |= 1 << face_of(card)


@inline
def _covers_a_chain(pos: Position, card: int) -> int:
    """1 if the card lies on another that is not its neighbour, and otherwise 0."""
    under = pos.below[card]
    return as_int((card != NO_CARD) & (under != NO_CARD) & (not are_neighbours(card, under)))
