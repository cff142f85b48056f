"""Reasons for a loss, checked against the boards."""

import re
from random import Random

import pytest
from small_games import all_rules, board_with, small_position

from crescent_cli import Board, Rules
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.game.cards import CARDS_BY_NAME
from crescent_cli.solver.game_solver import GameSolver
from crescent_cli.solver.proofs.room.search import RoomTest
from crescent_cli.solver.reasons import why_lost
from crescent_cli.solver.stages import Ending, Finding


def reason(board):
    answer = GameSolver(20_000).decide(board)
    assert answer.verdict == "unwinnable"
    check_places(board, answer.reason)
    return answer.reason


def check_places(board, text):
    for names, pile in re.findall(r"((?:\w[CDHS] )+)in pile (\d+)", text):
        assert {CARDS_BY_NAME[name] for name in names.split()} <= set(board.pile(int(pile))), text
    for upper, pile, lower in re.findall(r"(\w\w) in pile (\d+) lies above (\w\w)", text):
        names = [str(card) for card in board.pile(int(pile))]
        assert lower in names[board.reshuffles : names.index(upper)], text


@pytest.mark.parametrize(
    ("deal", "reshuffles", "words"),
    [
        (
            3279,
            3,
            "no spade under it, but AS in pile 14 lies above 6S and KS in pile 2 lies above 9S. 3 resh",
        ),
        (
            31752,
            3,
            "KH in pile 2 will be reshuffled to lie above AH. 3 reshuffles cannot change that, because",
        ),
        (31752, 3, "AH in pile 2 cannot move before the third reshuffle"),
        (26843, 3, "as hearts do if nothing is moved. Until then QH in pile 5 stays under 8D"),
        (573173, 3, "only in pile 10, and not for enough suits"),
        (74, 0, "With AD in pile 10 and KC in pile 16 left in place, hearts run out of places"),
        (980, 1, "kept as the only way to end a suit"),
        (1202, 1, "JH in pile 5 and JH in pile 13 can never move"),
    ],
)
def test_lost_deals(deal, reshuffles, words):
    assert words in reason(Board.deal(deal, rules=Rules(reshuffles)))


def test_a_card_that_an_anchor_holds_down():
    board = Board.deal(3862, rules=Rules(1))
    text = why_lost(board, Finding(Ending.LOST, proof=RoomTest(board).proof(new_meter())))
    check_places(board, text)
    assert "all 3 choices" in text and "has to move before the reshuffle but is never uncovered" in text


def test_suits_that_wait_for_each_other():
    assert reason(board_with(["QS KH", "QH KS"], 0)) == (
        "by the anchor rule the last of hearts and spades to end needs an Ace or King with none of those "
        "suits under it, but KH in pile 1 lies above QS, KS in pile 2 lies above QH, AH is on its "
        "foundation and AS is on its foundation"
    )


@pytest.mark.parametrize("rules", all_rules([0, 1, 2, 9]), ids=str)
def test_part_played_losses_name_cards_that_are_there(rules):
    rng, solver = Random(str(rules)), GameSolver(500)
    for _ in range(12):
        board = small_position(rng, rules, rng.random() < 0.5)
        answer = solver.decide(board)
        check_places(board, answer.reason)
        assert answer.verdict != "unwinnable" or re.search("in pile|exact search", answer.reason)
