"""Replays a line to confirm that it wins.

It must catch the searches' mistakes, so it shares no code with them: it has its own piles and its own
statement of the rules, and knows only how cards and moves are numbered.
"""

from collections.abc import Sequence

import numpy as np

from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.position import PLACE_BITS, RESHUFFLE_CODE, SUIT_STRIDE, Array, Record
from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, KING, SUITS, Card
from crescent_cli.game.deals import PACK
from crescent_cli.game.moves import PLACES
from crescent_cli.game.rules import PILES

_PLACES, _FIRST_DOWN, _RANKS = len(PLACES), PILES + len(SUITS), KING - ACE + 1

_TABLE = np.dtype(
    [
        ("cards", np.int8, (_PLACES, len(PACK))),  # each place from the bottom up
        ("sizes", np.int64, _PLACES),
        ("reshuffles", np.int64),
        ("transfer", np.bool_),
        ("takeback", np.bool_),
    ],
    align=True,
)


def line_wins(board: Board, moves: Array) -> bool:
    """Whether these move codes are all legal from a position, and win it."""
    tables = np.zeros(1, _TABLE)
    for number, place in enumerate(PLACES):
        cards = _numbered(board.pile(place))
        tables["cards"][0, number, : len(cards)], tables["sizes"][0, number] = cards, len(cards)
    tables["reshuffles"], tables["transfer"], tables["takeback"] = (
        board.reshuffles,
        board.transfer,
        board.takeback,
    )
    return _replay(tables[0], moves)


def _numbered(cards: Sequence[Card]) -> list[int]:
    return [SUITS.index(card.suit) * SUIT_STRIDE + card.rank - ACE for card in cards]


@kernel
def _replay(table: Record, moves: Array) -> bool:
    for move in moves:
        if move == RESHUFFLE_CODE:
            if table.reshuffles == 0 or _is_won(table):
                return False
            _reshuffle(table)
            continue
        source, target = divmod(move, 1 << PLACE_BITS)
        if not _is_legal(table, source, target):
            return False
        table.sizes[source] -= 1
        table.cards[target, table.sizes[target]] = table.cards[source, table.sizes[source]]
        table.sizes[target] += 1
    return _is_won(table)


@inline
def _is_legal(table: Record, source: int, target: int) -> bool:
    if not (0 <= source < _PLACES and target < _PLACES and table.sizes[source] and table.sizes[target]):
        return False
    if source >= PILES:
        allowed = table.transfer if target >= PILES else table.takeback
        if not allowed or table.sizes[source] == 1:
            return False
    suit, rank = divmod(table.cards[source, table.sizes[source] - 1], SUIT_STRIDE)
    top_suit, top_rank = divmod(table.cards[target, table.sizes[target] - 1], SUIT_STRIDE)
    if suit != top_suit:
        return False
    if target < PILES:
        return abs(rank - top_rank) == 1 or abs(rank - top_rank) == _RANKS - 1
    return rank - top_rank == (1 if target < _FIRST_DOWN else -1)


@inline
def _reshuffle(table: Record) -> None:
    table.reshuffles -= 1
    for pile in range(PILES):
        bottom, size = table.cards[pile, 0], table.sizes[pile]
        for height in range(size):
            table.cards[pile, height] = table.cards[pile, height + 1] if height + 1 < size else bottom


@inline
def _is_won(table: Record) -> bool:
    cards = 0
    for pile in range(PILES):
        cards += table.sizes[pile]
    return cards == 0
