"""The compiled game against the known answers, and against the plain board after every move."""

import itertools
import random

import pytest
from engine_kit import assert_same, card_moves, faces, play
from hypothesis import given, settings
from hypothesis import strategies as st
from positions import scattered
from support import board_from, cards, vectors

from crescent_cli import Board, Move, Rules
from crescent_cli.engine.convert import FACES, to_position
from crescent_cli.engine.dealer import NO_STARTS, new_dealer, set_up_position
from crescent_cli.engine.position import POSITION
from crescent_cli.engine.records import new_record
from crescent_cli.policies.players import make_players

SWITCHES = list(itertools.product((True, False), repeat=2))
NUMBERS = st.integers(0, 2**63 - 1)


def dealt(seed, index, rules):
    pos = new_record(POSITION)
    set_up_position(new_dealer(seed, rules), NO_STARTS, index, pos)
    return pos


def play_both(pos, board, seed):
    rng = random.Random(seed)
    assert_same(pos, board)
    for _ in range(120):
        if not board.legal_moves:
            return
        move = rng.choice(board.legal_moves)
        board.play(move)
        play(pos, move)
        assert_same(pos, board)


def test_seeded_deals_and_greedys_outcomes():
    (greedy,) = make_players(["greedy"], [], Rules())
    for vector in vectors("seeded_deals"):
        piles = faces(dealt(vector["seed"], vector["deal"], Rules()))[:16]
        assert piles == [[FACES[card] for card in cards(pile)] for pile in vector["piles"]]
        (outcome,) = greedy.play(vector["seed"], [vector["deal"]], Rules())
        assert {key: outcome[key] for key in vector["greedy"]} == vector["greedy"]


@pytest.mark.slow
def test_moves_agree_with_pysolfc():
    for vector in vectors("pysolfc_moves"):
        pos = to_position(board_from(vector["position"]))
        assert sorted(map(str, card_moves(pos))) == sorted(set(vector["legal"]) - {"reshuffle"})
        play(pos, Move.parse(vector["move"]))
        assert_same(pos, board_from(vector["after"]))


@pytest.mark.slow
@pytest.mark.parametrize(("transfer", "takeback"), SWITCHES)
@settings(max_examples=20)
@given(seed=NUMBERS, index=NUMBERS, reshuffles=st.integers(0, 9))
def test_the_engines_agree_from_a_deal(transfer, takeback, seed, index, reshuffles):
    rules = Rules(reshuffles, transfer, takeback)
    play_both(dealt(seed, index, rules), Board.deal(index, seed=seed, rules=rules), seed)


@pytest.mark.slow
@pytest.mark.parametrize(("transfer", "takeback"), SWITCHES)
@settings(max_examples=30)
@given(seed=NUMBERS, reshuffles=st.integers(0, 9), most=st.integers(0, 12), piles=st.integers(1, 16))
def test_the_engines_agree_from_any_position(transfer, takeback, seed, reshuffles, most, piles):
    board = scattered(seed, Rules(reshuffles, transfer, takeback), most=most, piles=piles)
    play_both(to_position(board), board, seed)
