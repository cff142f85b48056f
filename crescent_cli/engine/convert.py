"""Between the plain `Board` and the compiled position."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from crescent_cli.engine.cards import NO_CARD, SECOND_COPY, SUIT_STRIDE, UNSEEN_CARD
from crescent_cli.engine.position import DOWN, MOVE, PLACE_BITS, POSITION, UP
from crescent_cli.engine.records import Array, Record, new_record
from crescent_cli.game.board import Board
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, SUITS, UNSEEN, Card
from crescent_cli.game.moves import MOVES, PLACES, RESHUFFLE, Move
from crescent_cli.game.rules import PILES, Rules

_PLACE_NUMBERS = {place: number for number, place in enumerate((*PLACES, RESHUFFLE.source))}
_CODES = {
    move: (_PLACE_NUMBERS[move.source] << PLACE_BITS) | _PLACE_NUMBERS[move.target]
    for move in [*(MOVES[source][target] for source in PLACES for target in PLACES), RESHUFFLE]
}
_MOVES = np.empty(max(_CODES.values()) + 1, object)
_MOVES[list(_CODES.values())] = np.fromiter(_CODES, object)
FACES = {card: SUITS.index(card.suit) * SUIT_STRIDE + card.rank - ACE for card in CARDS_BY_NAME.values()}
_CARDS = {number: card for card, number in FACES.items()}


RuleValues = tuple[int, bool, bool]


def rule_values(board: Board) -> RuleValues:
    """Its reshuffles, transfer and take-back, typed as a kernel expects whatever a plug-in has set."""
    return int(board.reshuffles), bool(board.transfer), bool(board.takeback)


def to_position(board: Board) -> Record:
    """On a view, whatever lies under an unseen card counts as unseen too."""
    pos = new_record(POSITION)
    below = [NO_CARD] * len(pos["below"])
    tops = []
    sizes = []
    seen: Counter[Card] = Counter()
    for place in PLACES:
        top = NO_CARD
        for card in board.pile(place):
            if card == UNSEEN:
                top = below[UNSEEN_CARD] = UNSEEN_CARD
                continue
            number = FACES[card] + seen[card] * SECOND_COPY
            seen[card] += 1
            below[number] = top
            top = number
        tops.append(top)
        sizes.append(len(board.pile(place)))
    pos["top"] = tops
    pos["size"] = sizes
    pos["below"] = below
    pos["reshuffles"] = board.reshuffles
    pos["cards_left"] = board.cards_left
    pos["transfer"], pos["takeback"] = board.transfer, board.takeback
    return pos


def to_board(pos: Record) -> Board:
    piles = []
    for number in pos["top"][:PILES].tolist():
        pile = []
        while number != NO_CARD:
            pile.append(_CARDS[number % SECOND_COPY])
            number = pos["below"][number]
        piles.append(pile[::-1])
    tops = [_CARDS[number % SECOND_COPY] for number in pos["top"][UP:].tolist()]
    rules = Rules(int(pos["reshuffles"]), bool(pos["transfer"]), bool(pos["takeback"]))
    return Board(piles, up=tops[: DOWN - UP], down=tops[DOWN - UP :], rules=rules)


def layout_to_board(layout: Record, rules: Rules) -> Board:
    """With the layout's own number of reshuffles."""
    cards = [_CARDS[face] for face in layout["faces"].tolist()]
    piles = [cards[start:end] for start, end in pairwise(layout["start"].tolist())]
    up, down = (
        [Card(ACE + rank, suit) for rank, suit in zip(layout[way].tolist(), SUITS, strict=True)]
        for way in ("up", "down")
    )
    return Board(piles, up=up, down=down, rules=replace(rules, reshuffles=int(layout["reshuffles"])))


def to_moves(codes: Array) -> list[Move]:
    return _MOVES.take(codes).tolist()


def to_codes(moves: Iterable[Move]) -> Array:
    return np.array([_CODES[move] for move in moves], MOVE)
