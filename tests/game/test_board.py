"""The plain board against known answers, and its public interface."""

import copy
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from positions import any_position, layout
from support import board_from, cards, vectors

from crescent_cli import RESHUFFLE, Board, Card, IllegalMoveError, InputError, Move, Rules
from crescent_cli.game.moves import PLACES

EVERY_MOVE = [*(Move(source, target) for source in PLACES for target in PLACES), RESHUFFLE]


def test_seeded_deals():
    for vector in vectors("seeded_deals"):
        board = Board.deal(vector["deal"], seed=vector["seed"])
        assert [list(map(str, pile)) for pile in board.piles] == vector["piles"]


@pytest.mark.parametrize(("seed", "index"), [(-1, 0), (0, -1), (2**63, 0), (0, 2**63)])
def test_a_deal_out_of_range_is_refused(seed, index):
    with pytest.raises(InputError, match="from 0 to 9223372036854775807"):
        Board.deal(index, seed=seed)


def test_moves_agree_with_pysolfc():
    for vector in vectors("pysolfc_moves"):
        board = board_from(vector["position"])
        assert sorted(map(str, board.legal_moves)) == sorted(vector["legal"])
        board.play(vector["move"])
        assert board == board_from(vector["after"])


def perft(board, depth):
    """How many sequences of `depth` legal moves there are."""
    if depth == 1:
        return len(board.legal_moves)
    total = 0
    for move in board.legal_moves:
        board.play(move)
        total += perft(board, depth - 1)
        board.undo()
    return total


# The counts come from a separate program, written from the rules alone.
@pytest.mark.parametrize(
    ("rules", "counts"),
    [(Rules(3), [7, 47, 338, 2742]), (Rules(1), [7, 46, 310, 2226]), (Rules(0), [6, 30, 134, 591])],
)
def test_perft_from_a_deal(rules, counts):
    board = Board.deal(1, seed=1000, rules=rules)
    assert [perft(board, depth) for depth in range(1, len(counts) + 1)] == counts


@pytest.mark.parametrize(
    ("transfer", "takeback", "counts"),
    [
        (True, True, [8, 70, 778, 10904]),
        (True, False, [5, 29, 285, 3700]),
        (False, True, [6, 46, 500, 6830]),
        (False, False, [3, 16, 170, 2045]),
    ],
)
def test_perft_in_mid_game(transfer, takeback, counts):
    board = board_from(vectors("pysolfc_moves")[0]["position"], transfer, takeback)
    assert [perft(board, depth) for depth in range(1, len(counts) + 1)] == counts


@settings(max_examples=60)
@given(any_position())
def test_legal_moves_are_all_the_moves_that_break_no_rule(board):
    assert board.legal_moves == [move for move in EVERY_MOVE if board.why_illegal(move) is None]


@settings(max_examples=40)
@given(any_position(), st.integers())
def test_undo_retraces_any_game(board, seed):
    rng, trail = random.Random(seed), []
    while len(trail) < 30 and (moves := board.legal_moves):
        trail.append((board.copy(), rng.choice(moves)))
        board.play(trail[-1][1])
    assert board.history == tuple(move for _, move in trail)
    for before, move in reversed(trail):
        assert (board.undo(), board) == (move, before)
    with pytest.raises(IllegalMoveError, match="no move to undo"):
        board.undo()


def test_a_copy_is_independent():
    board = layout("6H", "7H")
    twin = board.copy()
    twin.play("1-2")
    assert (board, board.history) == (layout("6H", "7H"), ())
    assert twin != board


def test_rules_are_part_of_equality():
    assert all(layout(**rule) != layout() for rule in ({"reshuffles": 2}, {"transfer": 0}, {"takeback": 0}))


def test_every_move_reads_back():
    assert [Move.parse(str(move)) for move in EVERY_MOVE] == EVERY_MOVE


def test_moves_know_their_kind():
    kinds = [Move.parse(text).kind for text in ("3-7", "3-upH", "downS-12", "upH-downH", "reshuffle")]
    assert kinds == ["pile", "foundation", "takeback", "transfer", "reshuffle"]


def test_a_malformed_move_and_an_illegal_one_are_different_errors():
    with pytest.raises(InputError):
        layout().play("3-")
    with pytest.raises(IllegalMoveError):
        layout().play("3-4")


def test_board_notation():
    lines = str(layout("8S KC", "", "TD", up="3H", down="QD", reshuffles=2, takeback=False)).splitlines()
    assert lines[:7] == [
        "reshuffles: 2",
        "up: AC AD 3H AS",
        "down: KC QD KH KS",
        "takeback: no",
        "1: 8S KC",
        "2: -",
        "3: TD",
    ]
    assert len(lines) == 20


def test_repr_is_code_for_the_same_board():
    board = layout("8S KC", up="3H", transfer=False)
    assert eval(repr(board)) == board


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda piles: {"piles": piles[:15]}, "16 piles, not 15"),
        (lambda piles: {"piles": [*piles, []]}, "16 piles, not 17"),
        (lambda piles: {"piles": [cards(["7H", "7H"]), *piles[1:]]}, "three 7H and only one 7D"),
        (lambda piles: {"piles": [cards(["7H"]), *piles[1:]]}, "only one 7D, but"),
        (lambda piles: {"piles": [[]] * 16}, "more wrong counts"),
        (lambda piles: {"piles": [["7H", "7D"], *piles[1:]]}, "'7H' is not a card"),
        (lambda piles: {"piles": [[Card(14, "H")], *piles[1:]]}, r"\(14, 'H'\) is not a card"),
        (lambda piles: {"piles": piles, "up": cards(["2H"])}, "three 2H"),
        (lambda piles: {"piles": piles, "down": cards(["KH", "QH"])}, "down has both KH and QH"),
    ],
)
def test_impossible_positions_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        Board(**change(list(layout("7H 7D").piles)))


@pytest.mark.parametrize("board", [Board.deal(23), Board.deal(23, rules=Rules(face_down=True)).view()])
def test_playing_on_a_shallow_copy_leaves_the_original_alone(board):
    before, twin = str(board), copy.copy(board)
    twin.play("reshuffle")
    assert (str(board), board.history, twin.reshuffles, type(twin)) == (before, (), 2, type(board))


def test_rules_take_numpys_values_but_no_text():
    assert repr(Rules(np.int64(2), np.False_, 1)) == repr(Rules(2, False, True))
    with pytest.raises(InputError, match="transfer must be True or False, not 'no'"):
        Rules(transfer="no")
