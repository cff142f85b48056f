"""Reasons for a loss: their words, and every claim in them tried by random play on the plain board."""

from random import Random

import pytest
from claims import check
from plugin_kit import player
from small_games import all_rules, board_with, key, single_moves, small_position, tight_position

from crescent_cli import Board, Rules
from crescent_cli.game.placed import placed_piles
from crescent_cli.solver.game_solver import GameSolver, reason_for
from crescent_cli.solver.reasons import Reason
from crescent_cli.solver.review import review


def reason(board, nodes=20_000):
    answer = GameSolver(nodes).decide(board)
    assert answer.verdict == "unwinnable"
    return reason_for(board, answer)


def can_finish(board, suits, limit=400):
    """Whether a search of so many positions, with these suits' moves first, gets them all out."""
    seen, stack = {key(board)}, [board]

    def left(board):
        return sum(card.suit in suits for pile in board.piles for card in pile)

    while stack and len(seen) < limit:
        if not left(board := stack.pop()):
            return True
        children = [child for child in single_moves(board) if key(child) not in seen]
        seen.update(map(key, children))
        stack += sorted(children, key=left, reverse=True)
    return False


@pytest.mark.parametrize(
    ("deal", "reshuffles", "words"),
    [
        (3279, 3, "no spade. They have none: AS in pile 14 covers 6S and KS in pile 2 covers 9S."),
        (31752, 3, "KH in pile 2 will cover AH once reshuffled"),
        (31752, 3, "But AH in pile 2 cannot move before the third reshuffle"),
        (26843, 3, "Until the next reshuffle, QH in pile 5 stays buried by 8D"),
        (573173, 3, "pile 10 cannot serve enough of them"),
        (74, 0, "With AD in pile 10 and KC in pile 16 kept as finishers"),
        (980, 1, "unless a suit gives up its only finisher"),
        (1202, 1, "JH in pile 5 can never move: it needs TH or QH to land on"),
    ],
)
def test_lost_deals(deal, reshuffles, words):
    board = Board.deal(deal, rules=Rules(reshuffles))
    check(board, found := reason(board))
    assert words in found.text


def test_a_card_that_a_finisher_holds_down():
    board = Board.deal(30, seed=1004, rules=Rules(1))
    check(board, found := reason(board))
    assert "Every choice of finishers fails" in found.text and found.text.endswith("but it stays buried")


def test_a_loss_with_nine_reshuffles():
    """Random positions are hardly ever lost with so many."""
    empty = "".join(f"{number}: -\n" for number in range(2, 17))
    settings = "reshuffles: 9\nup: KC KD TH TS\ndown: AC AD 4H 2S"
    board = Board.parse(f"{settings}\n1: AS KS QH JH AH 3H 2H KH JS QS\n{empty}")
    assert check(board, found := reason(board)) == 1 and not can_finish(board, found.suits)


def test_suits_that_wait_for_each_other():
    assert reason(board_with(["QS KH", "QH KS"], 0)).text == (
        "hearts and spades cannot both finish. They need a finisher as their last card: an Ace or King that "
        "covers only suits that finish later. They cannot each have one: KH in pile 1 covers QS, "
        "KS in pile 2 covers QH, AH is on a foundation and AS is on a foundation. Moving an Ace or King "
        "cannot help, since it would land on its own suit"
    )


def test_the_checks_catch_false_claims():
    board = Board.deal(17)
    move = board.legal_moves[0]
    top = placed_piles(board)[move.source - 1][-1]
    with pytest.raises(AssertionError, match="moved"):
        check(board, Reason(f"But {top} cannot move before the next reshuffle", "C", (top,)))
    with pytest.raises(AssertionError, match="moved"):
        check(
            board,
            Reason(f"To the end, {top} cannot move, unless a suit first loses its finisher", "C", (top,)),
        )
    assert can_finish(board_with(["KH QH", "QS KS"], 0), "H")
    assert not can_finish(board_with(["KH QH", "QS KS"], 0), "S")


@pytest.mark.parametrize("rules", all_rules([0, 1, 2]), ids=str)
def test_small_losses(rules):
    rng, solver, lost = Random(str(rules)), GameSolver(500), 0
    while lost < 4:
        board = tight_position(rng, rules, 9) if rng.random() < 0.5 else small_position(rng, rules, False)
        if (answer := solver.decide(board)).verdict == "unwinnable":
            lost += 1
            check(board, found := reason_for(board, answer))
            assert not can_finish(board, found.suits), found.text


@pytest.mark.slow
def test_lost_games():
    """Among them is deal 6, in which a card moves only in lines that are lost at once."""
    claims, reasons = 0, {}
    for deal in range(12):
        found = review(
            Board.deal(deal, seed=1000), player("tips").record(1000, deal, Rules())[1], nodes=2_000
        )
        if found.losing_move:
            board = found.board_after(found.losing_move)
            claims += check(board, lost := reason(board))
            assert (found.reason, found.named) == (lost.text, lost.named)
            reasons[deal] = found.reason
    assert reasons[6].endswith(", unless a suit first loses its finisher") and claims >= 5


@pytest.mark.slow
def test_two_copies_in_one_pile_are_named_as_such():
    found = review(Board.deal(16), player("greedy").record(0, 16, Rules())[1])
    assert found.reason.endswith(
        "7H in pile 1 can never move: it needs 6H or 8H to land on. Outside its own pile, that leaves both "
        "copies of 8H in pile 2. None of them is ever on top at the same time as 7H"
    )
