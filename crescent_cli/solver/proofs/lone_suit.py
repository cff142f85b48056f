"""The lone suit: a proof of loss that plays one suit exactly, and lets the others move as they please.

Every other suit's card becomes a *blank*, which may leave the top of a pile, or come onto another blank, at
any time. A blank that is too high for a reshuffle to reach is dropped. docs/solver.md has the argument.
"""

from typing import NamedTuple

import numpy as np

from crescent_cli.engine.cards import RANK_COUNT
from crescent_cli.engine.dealer import mix
from crescent_cli.engine.native.intrinsics import add_to_key, as_int
from crescent_cli.engine.native.jit import inline, inner, kernel
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.engine.search.beam import Meter
from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, SUITS, Card
from crescent_cli.game.moves import PILE_NUMBERS
from crescent_cli.game.rules import MAX_RESHUFFLES, PILES

STATES_PER_NODE = 32
"""States expanded. They take about as long as a beam's node."""

_END, _BLANK = 0, KING + 1  # in a key, beside the ranks
_UP, _DOWN, _FIRST_PILE = range(3)  # places
_HEADER = 3  # of a key: the two foundations' sizes, and the reshuffles left
_CARDS = 2 * RANK_COUNT
_MAX_LEFT = _CARDS - 2
_MAX_PLACES = _FIRST_PILE + PILES
_MAX_HEIGHT = _MAX_LEFT + MAX_RESHUFFLES  # a blank is kept only below the height of the reshuffles left
_MAX_CHILDREN = _MAX_PLACES * _MAX_PLACES  # of a state: a move for each two places, and the reshuffle
_NO_STATE = -1
_HASH_BASE = 0x100000001B3

_LONE_SUIT = record_type(
    cards=(np.uint8, (_MAX_PLACES, _MAX_HEIGHT)),  # a foundation's row holds its whole run
    size=(np.int64, _MAX_PLACES),
    places=np.int64,
    reshuffles=np.int64,
    transfer=np.bool_,
    takeback=np.bool_,
    count=np.int64,  # of states found
    waiting=(np.int64, _MAX_LEFT + 1),  # by cards left, the latest state that is not yet expanded
)
LoneSuit = Record


class _States(NamedTuple):
    keys: Array  # a row of bytes each: the header, and then each pile's cards and an `_END`
    earlier: Array  # the state that waits behind each
    slots: Array  # a hash set: one more than a row of `keys`, or 0


class Unfinished(NamedTuple):
    """A suit that cannot finish, whatever the other suits do."""

    suit: str
    left: dict[int, list[Card]]
    """By pile, its cards that are left by a way of playing that leaves the fewest."""


def lone_suit_proof(board: Board, meter: Meter, nodes: int, memory: int) -> Unfinished | None:
    """Gives each suit up to `nodes`, and `memory` bytes. A suit that can finish mostly needs under ten."""
    for suit in SUITS:
        piles = [pile for pile in PILE_NUMBERS if any(card.suit == suit for card in board.pile(pile))]
        key_size = _HEADER + _MAX_LEFT + len(piles) * (board.reshuffles + 1)
        # A state takes a key, a link and under four slots. More are found than are expanded.
        capacity = min(3 * nodes * STATES_PER_NODE, memory // (key_size + 5 * 4), 2**29) + _MAX_CHILDREN
        states = _States(
            np.zeros((capacity, key_size), np.uint8),
            np.empty(capacity, np.int32),
            np.zeros(1 << (2 * capacity).bit_length(), np.int32),
        )
        lone = _lone_suit(board, suit, piles)
        if _cannot_finish(lone, states, meter, int(meter["nodes"]) + nodes):
            keys = states.keys[: lone["count"]]
            best = keys[np.argmax(keys[:, _UP] + keys[:, _DOWN]), _HEADER:].tobytes().split(bytes([_END]))
            left = ([Card(rank, suit) for rank in ranks if rank != _BLANK] for ranks in best)
            return Unfinished(suit, {pile: cards for pile, cards in zip(piles, left, strict=False) if cards})
    return None


def _lone_suit(board: Board, suit: str, piles: list[int]) -> LoneSuit:
    lone = new_record(_LONE_SUIT)
    lone["places"] = _FIRST_PILE + len(piles)
    lone["reshuffles"] = board.reshuffles
    lone["transfer"] = board.transfer
    lone["takeback"] = board.takeback
    lone["waiting"] = _NO_STATE
    lone["cards"][:_FIRST_PILE, :RANK_COUNT] = range(ACE, KING + 1), range(KING, ACE - 1, -1)
    lone["size"][:_FIRST_PILE] = len(board.pile("up" + suit)), len(board.pile("down" + suit))
    for place, pile in enumerate(piles, start=_FIRST_PILE):
        cards = [
            card.rank if card.suit == suit else _BLANK
            for height, card in enumerate(board.pile(pile))
            if card.suit == suit or height < board.reshuffles
        ]
        lone["cards"][place, : len(cards)] = cards
        lone["size"][place] = len(cards)
    return lone


@kernel
def _cannot_finish(lone: LoneSuit, states: _States, meter: Meter, last_node: int) -> bool:
    """Whether every state was expanded, and none has finished. Those with the fewest cards left go first."""
    _add_if_new(lone, states)
    expanded = 0
    while lone.waiting[0] == _NO_STATE and lone.count + _MAX_CHILDREN <= len(states.keys):
        left = 1
        while lone.waiting[left] == _NO_STATE:
            if left == _MAX_LEFT:
                return True
            left += 1
        if expanded % STATES_PER_NODE == 0:
            if meter.nodes >= min(meter.limit, last_node):
                break
            meter.nodes += 1
        expanded += 1
        state = lone.waiting[left]
        lone.waiting[left] = states.earlier[state]
        _unpack(lone, states.keys[state])
        _add_children(lone, states)
    return False


@inline
def _add_children(lone: LoneSuit, states: _States) -> None:
    for source in range(lone.places):
        size = lone.size[source]
        if size < (2 if source < _FIRST_PILE else 1):
            continue
        card = lone.cards[source, size - 1]
        lone.size[source] = size - 1
        if card == _BLANK:
            _add_if_new(lone, states)
            if size < lone.reshuffles:
                lone.cards[source, size] = _BLANK
                lone.size[source] = size + 1
                _add_if_new(lone, states)
        else:
            for target in range(lone.places):
                if target != source and _may_move(lone, card, source, target):
                    lone.cards[target, lone.size[target]] = card
                    lone.size[target] += 1
                    _add_if_new(lone, states)
                    lone.size[target] -= 1
        lone.size[source] = size
    if lone.reshuffles:
        _reshuffle(lone)
        _add_if_new(lone, states)


@inline
def _may_move(lone: LoneSuit, card: int, source: int, target: int) -> bool:
    size = lone.size[target]
    from_pile = source >= _FIRST_PILE
    if target < _FIRST_PILE:
        return size < RANK_COUNT and lone.cards[target, size] == card and (from_pile or lone.transfer)
    if size == 0 or lone.cards[target, size - 1] == _BLANK or not (from_pile or lone.takeback):
        return False
    gap = abs(as_int(lone.cards[target, size - 1]) - as_int(card))
    return gap == 1 or gap == KING - ACE


@inline
def _reshuffle(lone: LoneSuit) -> None:
    lone.reshuffles -= 1
    for pile in range(_FIRST_PILE, lone.places):
        cards = lone.cards[pile]
        for height in range(1, lone.size[pile]):
            cards[height - 1], cards[height] = cards[height], cards[height - 1]


@inline
def _unpack(lone: LoneSuit, key: Array) -> None:
    lone.size[_UP] = key[_UP]
    lone.size[_DOWN] = key[_DOWN]
    lone.reshuffles = key[_HEADER - 1]
    at = _HEADER
    for pile in range(_FIRST_PILE, lone.places):
        size = 0
        while key[at + size] != _END:
            lone.cards[pile, size] = key[at + size]
            size += 1
        lone.size[pile] = size
        at += size + 1


@inline
def _pack(lone: LoneSuit, key: Array) -> int:
    """Writes the state's key, and returns its length. A pile of blanks alone is as good as empty."""
    key[_UP] = lone.size[_UP]
    key[_DOWN] = lone.size[_DOWN]
    key[_HEADER - 1] = lone.reshuffles
    at = _HEADER
    for pile in range(_FIRST_PILE, lone.places):
        start = at
        has_suit = False
        for height in range(lone.size[pile]):
            card = lone.cards[pile, height]
            if card != _BLANK or height < lone.reshuffles:
                key[at] = card
                at += 1
                has_suit |= card != _BLANK
        at = at if has_suit else start
        key[at] = _END
        at += 1
    return at


@inner
def _add_if_new(lone: LoneSuit, states: _States) -> None:
    key = states.keys[lone.count]
    mask = len(states.slots) - 1
    hashed = as_int(0)
    length = _pack(lone, key)
    for at in range(length):
        hashed = add_to_key(key[at], hashed, _HASH_BASE)
    slot = mix(hashed) & mask
    while states.slots[slot]:
        other = states.keys[states.slots[slot] - 1]
        same = 0
        while same < length and other[same] == key[same]:
            same += 1
        if same == length:
            return
        slot = (slot + 1) & mask
    left = _CARDS - lone.size[_UP] - lone.size[_DOWN]
    states.earlier[lone.count] = lone.waiting[left]
    lone.waiting[left] = lone.count
    lone.count += 1
    states.slots[slot] = lone.count
