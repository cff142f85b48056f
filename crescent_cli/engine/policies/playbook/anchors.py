"""Rule 2 on the compiled position. `game.anchors` says the same of the plain board.

Anchors are noted as *floors*: by place, the cards that must stay there if no anchor is to move.
"""

import numpy as np

from crescent_cli.engine.cards import ACES, KINGS, RANK_COUNT, SUIT_COUNT, face_of, faces_of_suit, suit_of
from crescent_cli.engine.native.intrinsics import as_int, has_bit
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.position import DOWN, PLACES, UP, Position
from crescent_cli.engine.records import Record, record_type
from crescent_cli.game.rules import CARDS, PILES

_NOWHERE = CARDS  # above any pile
_LYING = record_type(pile=np.int64, height=np.int64)
ANCHORS = record_type(
    floors=(np.uint8, PLACES),
    aces=(_LYING, SUIT_COUNT),  # where each lies, if it may be its suit's anchor
    kings=(_LYING, SUIT_COUNT),
)
Anchors = Record


@inner
def find_anchors(anchors: Anchors, pos: Position, king_if_level: bool) -> None:
    """Sets the floors. If a suit's Ace and King are level, its anchor is the King, or else neither."""
    for place in range(PLACES):
        anchors.floors[place] = 0
    for suit in range(SUIT_COUNT):
        anchors.aces[suit].height = anchors.kings[suit].height = _NOWHERE
    for pile in range(PILES):
        _note_ends(anchors, pos, pile)
    for suit in range(SUIT_COUNT):
        ace = anchors.aces[suit]
        king = anchors.kings[suit]
        lower = ace if ace.height < king.height else king
        if lower.height != _NOWHERE and (king_if_level or ace.height != king.height):
            anchors.floors[lower.pile] = max(as_int(anchors.floors[lower.pile]), lower.height + 1)


@inline
def _note_ends(anchors: Anchors, pos: Position, pile: int) -> None:
    """Notes the pile's Aces and Kings that cover none of their suit, but for cards that reshuffles lift."""
    card = pos.top[pile]
    for height in range(pos.size[pile] - 1, -1, -1):
        if has_bit(ACES | KINGS, face_of(card)):
            suit = suit_of(card)
            if not holds_suit(pos, pos.below[card], height - pos.reshuffles, suit):
                end = anchors.aces[suit] if has_bit(ACES, face_of(card)) else anchors.kings[suit]
                end.pile = pile
                end.height = height
        card = pos.below[card]


@inline
def holds_suit(pos: Position, card: int, count: int, suit: int) -> bool:
    """Whether any of so many cards, from this one down, is of the suit."""
    faces = 0
    for _ in range(count):
        faces |= 1 << face_of(card)
        card = pos.below[card]
    return (faces & faces_of_suit(suit)) != 0


@inline
def is_finished(pos: Position, suit: int) -> bool:
    return pos.size[UP + suit] + pos.size[DOWN + suit] == 2 * RANK_COUNT
