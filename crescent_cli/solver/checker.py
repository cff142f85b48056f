"""Replays a line to confirm that it wins.

It must catch the searches' mistakes, so it shares no code with them: it has its own piles and its own
statement of the rules, and knows only how a position and its moves are written down.
"""

import numpy as np

from crescent_cli.engine.cards import RANK_COUNT, SECOND_COPY, SUIT_STRIDE
from crescent_cli.engine.native.jit import inline, kernel
from crescent_cli.engine.position import DOWN, PLACE_BITS, PLACES, RESHUFFLE_CODE, Moves, Position
from crescent_cli.engine.records import Record, new_record, record_type
from crescent_cli.game.rules import CARDS, PILES

Sheet = Record
SHEET = record_type(
    cards=(np.int8, (PLACES, CARDS)),  # from the bottom up; no place can hold more
    sizes=(np.int64, PLACES),
    reshuffles=np.int64,
    transfer=np.bool_,
    takeback=np.bool_,
)


def line_wins(pos: Position, moves: Moves) -> bool:
    """Whether these move codes are all legal from a position, and win it."""
    return replay(pos, new_record(SHEET), moves)


@inline
def _set_up(pos: Position, sheet: Sheet) -> None:
    sheet.reshuffles = pos.reshuffles
    sheet.transfer = pos.transfer
    sheet.takeback = pos.takeback
    for place in range(PLACES):
        card = pos.top[place]
        sheet.sizes[place] = pos.size[place]
        for height in range(sheet.sizes[place] - 1, -1, -1):
            sheet.cards[place, height] = card % SECOND_COPY
            card = pos.below[card]


@kernel
def replay(pos: Position, sheet: Sheet, moves: Moves) -> bool:
    """`line_wins`, with its scratch space."""
    _set_up(pos, sheet)
    for move in moves:
        if move == RESHUFFLE_CODE:
            if sheet.reshuffles == 0 or _is_won(sheet):
                return False
            _reshuffle(sheet)
            continue
        source, target = divmod(move, 1 << PLACE_BITS)
        if not _is_legal(sheet, source, target):
            return False
        sheet.sizes[source] -= 1
        sheet.cards[target, sheet.sizes[target]] = sheet.cards[source, sheet.sizes[source]]
        sheet.sizes[target] += 1
    return _is_won(sheet)


@inline
def _is_legal(sheet: Sheet, source: int, target: int) -> bool:
    if not (0 <= source < PLACES and target < PLACES and sheet.sizes[source] and sheet.sizes[target]):
        return False
    if source >= PILES:
        allowed = sheet.transfer if target >= PILES else sheet.takeback
        if not allowed or sheet.sizes[source] == 1:
            return False
    suit, rank = divmod(sheet.cards[source, sheet.sizes[source] - 1], SUIT_STRIDE)
    top_suit, top_rank = divmod(sheet.cards[target, sheet.sizes[target] - 1], SUIT_STRIDE)
    if suit != top_suit:
        return False
    if target < PILES:
        return abs(rank - top_rank) == 1 or abs(rank - top_rank) == RANK_COUNT - 1
    return rank - top_rank == (1 if target < DOWN else -1)


@inline
def _reshuffle(sheet: Sheet) -> None:
    sheet.reshuffles -= 1
    for pile in range(PILES):
        bottom = sheet.cards[pile, 0]
        size = sheet.sizes[pile]
        for height in range(size):
            sheet.cards[pile, height] = sheet.cards[pile, height + 1] if height + 1 < size else bottom


@inline
def _is_won(sheet: Sheet) -> bool:
    cards = 0
    for pile in range(PILES):
        cards += sheet.sizes[pile]
    return cards == 0
