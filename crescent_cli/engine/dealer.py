"""Sets up games: the seeded deals of `game.shuffle`, and the starts in a book."""

from collections.abc import Sequence

import numpy as np

from crescent_cli.books.book import Book, Source
from crescent_cli.books.starts import DECK, START, fresh_deals
from crescent_cli.engine.cards import NO_CARD, SECOND_COPY, SUIT_COUNT, SUIT_STRIDE, face_of, rank_of
from crescent_cli.engine.convert import FACES, to_position
from crescent_cli.engine.native.intrinsics import (
    as_int,
    copy_record,
    shift_right,
    wrapping_add,
    wrapping_multiply,
)
from crescent_cli.engine.native.jit import inline, inner, kernel
from crescent_cli.engine.position import DOWN, POSITION, UP, Position, clear_places, put_next_copy
from crescent_cli.engine.records import Array, Record, new_record, record_type
from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING
from crescent_cli.game.rules import CARDS, PILE_SIZE, PILES, Rules
from crescent_cli.game.shuffle import GOLDEN_GAMMA, MIX_MULTIPLIERS, PACK

GAMMA, MULTIPLIER_1, MULTIPLIER_2 = (
    np.array([GOLDEN_GAMMA, *MIX_MULTIPLIERS], np.uint64).view(np.int64).tolist()
)

DEALER = record_type(
    unshuffled=POSITION,  # supplies the foundations and the rules
    start=START,  # of the game that was last set up; for a seed's deal, without its cards
    seed=np.int64,
    pack=(np.uint8, CARDS),
    cards=(np.uint8, CARDS),
)
Dealer = Record
NO_STARTS = np.zeros(0, START)
_FACES = np.array([FACES[card] for card in DECK], np.uint8)
_PLACES_IN_DECK = np.zeros(SECOND_COPY, np.uint8)
_PLACES_IN_DECK[_FACES] = range(len(DECK))


def new_dealer(seed: int | None, rules: Rules) -> Dealer:
    """What `set_up` needs for the deals of one seed or, with none, for starts."""
    dealer = new_record(DEALER)
    piles = [PACK[first : first + PILE_SIZE] for first in range(0, CARDS, PILE_SIZE)]
    dealer["unshuffled"] = to_position(Board(piles, rules=rules))
    dealer["start"] = fresh_deals(1)[0]
    dealer["start"]["reshuffles"] = rules.reshuffles
    dealer["seed"] = seed or 0
    dealer["pack"] = [FACES[card] + SECOND_COPY * PACK[:at].count(card) for at, card in enumerate(PACK)]
    return dealer


@inline
def mix(z: int) -> int:
    z = wrapping_multiply(z ^ shift_right(z, 30), MULTIPLIER_1)
    z = wrapping_multiply(z ^ shift_right(z, 27), MULTIPLIER_2)
    return z ^ shift_right(z, 31)


@inline
def advance(state: int) -> int:
    """A generator's next state."""
    return wrapping_add(state, GAMMA)


@inline
def draw(state: int, count: int) -> int:
    """A number below `count` from a generator's state."""
    return shift_right(shift_right(mix(state), 32) * count, 32)


@inline
def mixed_with_tops(state: int, pos: Position) -> int:
    """A generator's state that also depends on the piles' top cards."""
    for pile in range(PILES):
        state = mix(wrapping_add(advance(state), face_of(pos.top[pile])))
    return state


@inner
def deal(dealer: Dealer, index: int, pos: Position) -> int:
    """Sets `pos` to a deal. Returns the generator's final state, which may seed a policy."""
    cards = dealer.cards
    for i in range(CARDS):
        cards[i] = dealer.pack[i]
    state = mix(wrapping_add(mix(dealer.seed), index))
    for i in range(CARDS - 1, 0, -1):
        state = advance(state)
        j = draw(state, i + 1)
        cards[i], cards[j] = cards[j], cards[i]
    copy_record(pos, dealer.unshuffled)
    for pile in range(PILES):
        top = NO_CARD
        for height in range(PILE_SIZE):
            card = cards[pile * PILE_SIZE + height]
            pos.below[card] = top
            top = card
        pos.top[pile] = top
    return state


@inner
def _lay_out_start(dealer: Dealer, pos: Position) -> None:
    start = dealer.start
    copy_record(pos, dealer.unshuffled)
    clear_places(pos)
    met = laid = as_int(0)
    for pile in range(PILES):
        for _ in range(start.heights[pile]):
            met = put_next_copy(pos, pile, as_int(_FACES[start.cards[laid]]), met)
            laid += 1
    for suit in range(SUIT_COUNT):
        for rank in range(ACE, start.up[suit] + 1):
            met = put_next_copy(pos, UP + suit, suit * SUIT_STRIDE + rank - ACE, met)
        for rank in range(KING, start.down[suit] - 1, -1):
            met = put_next_copy(pos, DOWN + suit, suit * SUIT_STRIDE + rank - ACE, met)
    pos.cards_left = laid
    pos.reshuffles = start.reshuffles


@inner
def write_start(pos: Position, unseen: Array, start: Record) -> None:
    """The reverse, into a start of zeros. `unseen` counts the cards of each pile that have not been seen."""
    laid = 0
    for pile in range(PILES):
        size = as_int(pos.size[pile])
        start.heights[pile] = size
        start.seen[pile] = max(size - 1 - as_int(unseen[pile]), 0)
        laid += size
        card = pos.top[pile]
        for depth in range(size):
            start.cards[laid - 1 - depth] = _PLACES_IN_DECK[face_of(card)]
            card = pos.below[card]
    for suit in range(SUIT_COUNT):
        start.up[suit] = ACE + rank_of(pos.top[UP + suit])
        start.down[suit] = ACE + rank_of(pos.top[DOWN + suit])
    start.reshuffles = pos.reshuffles


@inner
def set_up(dealer: Dealer, starts: Array, number: int, pos: Position) -> None:
    """Sets `pos` to one of the starts or, if there are none, to a deal."""
    if len(starts):
        copy_record(dealer.start, starts[number])
        _lay_out_start(dealer, pos)
    else:
        deal(dealer, number, pos)


@kernel
def set_up_position(dealer: Dealer, starts: Array, number: int, pos: Position) -> None:
    """`set_up`, for Python."""
    set_up(dealer, starts, number, pos)


def to_set_up(source: Source, numbers: Sequence[int] | Array) -> tuple[Array, Array]:
    """The starts and the numbers that `set_up` takes for some games."""
    if isinstance(source, Book):
        return source.starts, source.rows(numbers)
    return NO_STARTS, _as_array(numbers)


def _as_array(numbers: Sequence[int] | Array) -> Array:
    if isinstance(numbers, range):  # numpy would take its numbers one at a time
        return np.arange(len(numbers), dtype=np.int64) * numbers.step + numbers.start
    return np.array(numbers, np.int64)
