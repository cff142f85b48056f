"""The seeded deals of `game.shuffle`, compiled."""

import numpy as np

from crescent_cli.engine.cards import NO_CARD, SECOND_COPY
from crescent_cli.engine.convert import FACES, to_position
from crescent_cli.engine.native.intrinsics import copy_record, shift_right, wrapping_add, wrapping_multiply
from crescent_cli.engine.native.jit import inline, inner, kernel
from crescent_cli.engine.position import POSITION, Position
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.game.board import Board
from crescent_cli.game.rules import CARDS, PILE_SIZE, PILES, Rules
from crescent_cli.game.shuffle import GOLDEN_GAMMA, MIX_MULTIPLIERS, PACK

GAMMA, MULTIPLIER_1, MULTIPLIER_2 = (
    np.array([GOLDEN_GAMMA, *MIX_MULTIPLIERS], np.uint64).view(np.int64).tolist()
)

DEALER = record_type(
    unshuffled=POSITION,  # supplies the foundations and the rules
    seed=np.int64,
    pack=(np.uint8, CARDS),
    cards=(np.uint8, CARDS),
)
Dealer = Record


def new_dealer(seed: int, rules: Rules) -> Dealer:
    """What `deal` needs to make the deals of one seed."""
    dealer = new_record(DEALER)
    piles = [PACK[first : first + PILE_SIZE] for first in range(0, CARDS, PILE_SIZE)]
    dealer["unshuffled"] = to_position(Board(piles, rules=rules))
    dealer["seed"] = seed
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


@kernel
def deal_position(dealer: Dealer, index: int, pos: Position) -> int:
    """`deal`, for Python."""
    return deal(dealer, index, pos)
