"""A game's starting position as a record of bytes. Runs store these, so the layout is frozen for good.

Equal positions are equal bytes, whether they are played face up or face down.
"""

from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, KING, SUITS, Card
from crescent_cli.game.rules import CARDS, PILE_SIZE, PILES, Rules

START = np.dtype(
    [
        ("cards", np.uint8, CARDS),  # pile by pile, from the bottom up, and then zeros
        ("heights", np.uint8, PILES),
        ("seen", np.uint8, PILES),  # face down, the cards under each pile's top one that have been seen
        ("up", np.uint8, len(SUITS)),  # the ranks of the foundations' top cards
        ("down", np.uint8, len(SUITS)),
        ("reshuffles", np.uint8),
    ]
)
Start = Any
DECK = tuple(CARDS_BY_NAME.values())
"""A card is stored as its place here."""
NUMBERS = {card: number for number, card in enumerate(DECK)}


def fresh_deals(count: int) -> np.ndarray:
    """With no cards or reshuffles filled in."""
    starts = np.zeros(count, START)
    starts["heights"] = PILE_SIZE
    starts["up"] = ACE
    starts["down"] = KING
    return starts


def are_fresh_deals(starts: np.ndarray) -> np.ndarray:
    return (starts["heights"] == PILE_SIZE).all(axis=1) & ~starts["seen"].any(axis=1)


def to_start(board: Board) -> bytes:
    piles = board.piles
    cards = bytes(NUMBERS[card] for pile in piles for card in pile).ljust(CARDS, b"\0")
    seen = [0] * PILES
    if board.face_down:
        seen = [len(pile[unseen:-1]) for pile, unseen in zip(piles, board.unseen, strict=True)]
    ranks = [card.rank for card in (*board.up, *board.down)]
    return cards + bytes([*map(len, piles), *seen, *ranks, board.reshuffles])


def to_board(start: Start, rules: Rules) -> Board:
    """With the start's own number of reshuffles."""
    cards = [DECK[number] for number in start["cards"].tolist()]
    piles = [cards[first:stop] for first, stop in pairwise([0, *accumulate(start["heights"].tolist())])]
    up, down = (list(map(Card, start[way].tolist(), SUITS)) for way in ("up", "down"))
    unseen = [len(pile[:-1]) - seen for pile, seen in zip(piles, start["seen"].tolist(), strict=True)]
    rules = replace(rules, reshuffles=int(start["reshuffles"]))
    return Board(piles, up=up, down=down, rules=rules, unseen=unseen)


def as_keys(records: np.ndarray) -> list[bytes]:
    """Each start, or each row of cards, as a key for a dictionary."""
    records = np.ascontiguousarray(records)
    return records.view(f"V{records[:1].nbytes or 1}").ravel().tolist()
