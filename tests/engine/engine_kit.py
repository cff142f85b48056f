"""The compiled rules, made callable from tests."""

import numpy as np

from crescent_cli.engine import position
from crescent_cli.engine.convert import FACES, to_codes, to_moves
from crescent_cli.engine.native.jit import kernel
from crescent_cli.game.moves import PLACES, RESHUFFLE


@kernel
def _card_moves(pos, moves):
    return position.card_moves(pos, moves)


@kernel
def _play(pos, code):
    position.play(pos, code)


def card_moves(pos):
    codes = np.zeros(position.MAX_LEGAL_MOVES, position.MOVE)
    return to_moves(codes[: _card_moves(pos, codes)])


def play(pos, move):
    _play(pos, int(to_codes([move])[0]))


def faces(pos):
    """Each place's faces, from the bottom up."""
    places = []
    for card in pos["top"].tolist():
        stack = []
        while card != position.NO_CARD:
            stack.append(card % position.SECOND_COPY)
            card = int(pos["below"][card])
        places.append(stack[::-1])
    return places


def assert_same(pos, board):
    assert faces(pos) == [[FACES[card] for card in board.pile(place)] for place in PLACES]
    assert pos["size"].tolist() == [len(board.pile(place)) for place in PLACES]
    assert (pos["reshuffles"], pos["cards_left"]) == (board.reshuffles, board.cards_left)
    assert card_moves(pos) == [move for move in board.legal_moves if move != RESHUFFLE]
