"""Each sentence of the rules, with what it allows and what it forbids."""

from collections import Counter

import pytest
from positions import endgame, layout

from crescent_cli import RESHUFFLE, Board, Card, IllegalMoveError, InputError, Move, Rules


def names(cards):
    return " ".join(map(str, cards))


def assert_allowed(board, text):
    move = Move.parse(text)
    card, under = board.top(move.source), board.pile(move.target)
    rest = board.pile(move.source)[:-1]
    assert move in board.legal_moves
    board.play(move)
    assert (board.pile(move.source), board.pile(move.target)) == (rest, (*under, card))


def assert_forbidden(board, text, reason):
    before = board.copy()
    assert Move.parse(text) not in board.legal_moves
    with pytest.raises(IllegalMoveError, match=reason):
        board.play(text)
    assert (board, board.history) == (before, before.history)


def test_foundations_start_with_their_aces_and_kings():
    board = Board.deal(1000)
    assert (names(board.up), names(board.down)) == ("AC AD AH AS", "KC KD KH KS")


def test_the_rest_of_two_decks_lies_in_sixteen_piles_of_six():
    board = Board.deal(1000)
    assert [len(pile) for pile in board.piles] == [6] * 16
    everything = Counter([*board.up, *board.down, *(card for pile in board.piles for card in pile)])
    assert everything == {Card(rank, suit): 2 for rank in range(1, 14) for suit in "CDHS"}


def test_the_game_is_won_when_no_card_is_left_on_the_piles():
    board = endgame("KH", up="QH")
    assert (board.won, board.cards_left) == (False, 1)
    board.play("1-upH")
    assert (board.won, board.cards_left, board.dead) == (True, 0, False)


@pytest.mark.parametrize("card", ["6H", "8H"])
def test_a_card_goes_on_its_suit_one_rank_higher_or_lower(card):
    assert_allowed(layout(f"2C {card}", "7H"), "1-2")


@pytest.mark.parametrize("card", ["6D", "8C", "7H", "5H", "9H"])
def test_a_pile_refuses_another_suit_or_distance(card):
    assert_forbidden(layout(card, "7H"), "1-2", "same suit, one rank higher or lower")


@pytest.mark.parametrize("move", ["1-2", "2-1"])
def test_king_and_ace_are_neighbours(move):
    assert_allowed(layout("KH", "AH"), move)


@pytest.mark.parametrize("piles", [("KH", "2H"), ("QH", "AH"), ("KH", "AD")])
def test_nothing_else_wraps(piles):
    assert_forbidden(layout(*piles), "1-2", "cannot go on")


def test_a_pile_has_no_direction():
    board = layout("7H", "8H", "7H", "6H")
    for move in ("2-1", "3-1", "4-1"):
        assert_allowed(board, move)
    assert names(board.pile(1)) == "7H 8H 7H 6H"


def test_only_top_cards_move_or_take_a_card():
    assert_forbidden(layout("6H 9C", "7H"), "1-2", "9C cannot go on 7H")
    assert_forbidden(layout("6H", "7H 9C"), "1-2", "6H cannot go on 9C")


def test_one_card_moves_at_a_time():
    assert_forbidden(layout("6H 5H", "7H"), "1-2", "5H cannot go on 7H")
    assert_allowed(layout("5H 6H", "7H"), "1-2")


def test_a_card_cannot_move_to_where_it_is():
    assert_forbidden(layout("6H 7H"), "1-1", "another place")


@pytest.mark.parametrize("move", ["1-2", "upH-2"])
def test_an_empty_pile_takes_no_card(move):
    assert_forbidden(layout("KH", "", up="3H"), move, "an empty pile takes no card")


def test_an_emptied_pile_stays_empty():
    board = layout("6H", "7H")
    board.play("1-2")
    assert_forbidden(board, "2-1", "an empty pile takes no card")
    assert_forbidden(board, "1-2", "pile 1 is empty")


def test_there_is_no_stock_and_no_free_cell():
    for place in (0, 17, "stock", "cell"):
        assert "there is no pile or foundation" in Board.deal(1000).why_illegal(Move(1, place))
        with pytest.raises(InputError, match="is not a move"):
            Move.parse(f"1-{place}")


def test_foundations_climb_to_the_king_and_descend_to_the_ace():
    ranks = "A23456789TJQK"
    board = layout(*(" ".join(rank + "H" for rank in run) for run in (ranks[:0:-1], ranks[:-1])))
    for _ in range(12):
        assert_allowed(board, "1-upH")
        assert_allowed(board, "2-downH")
    assert (str(board.top("upH")), str(board.top("downH"))) == ("KH", "AH")


@pytest.mark.parametrize("card", ["4H", "5H", "7H", "6D"])
def test_an_up_foundation_takes_only_its_next_rank(card):
    assert_forbidden(layout(card, up="5H"), "1-upH", "upH takes 6H next")


@pytest.mark.parametrize("card", ["TH", "9H", "7H", "8D"])
def test_a_down_foundation_takes_only_its_next_rank(card):
    assert_forbidden(layout(card, down="9H"), "1-downH", "downH takes 8H next")


def test_foundations_never_wrap():
    assert_forbidden(layout("AH", up="KH"), "1-upH", "never wrap")
    assert_forbidden(layout("KH", down="AH"), "1-downH", "never wrap")
    assert_forbidden(layout("KH"), "1-upH", "takes 2H next")
    assert_forbidden(layout("AH"), "1-downH", "takes QH next")


@pytest.mark.parametrize(
    ("pile", "tops", "move"),
    [
        ("6H", {"up": "5H"}, "upH-1"),
        ("4H", {"up": "5H"}, "upH-1"),
        ("TH", {"down": "9H"}, "downH-1"),
        ("AH", {"up": "KH"}, "upH-1"),
        ("KH", {"down": "AH"}, "downH-1"),
    ],
)
def test_a_take_back_goes_on_a_neighbour_unless_switched_off(pile, tops, move):
    assert_allowed(layout(pile, **tops, transfer=False), move)
    assert_forbidden(layout(pile, **tops, takeback=False), move, "take-backs .* are switched off")


@pytest.mark.parametrize("pile", ["7H", "6D", "5H"])
def test_a_take_back_goes_on_nothing_else(pile):
    assert_forbidden(layout(pile, up="5H"), "upH-1", "cannot go on")


@pytest.mark.parametrize(
    ("board", "move"),
    [
        (layout("2H"), "upH-1"),
        (layout("QH"), "downH-1"),
        (layout(down="2H"), "upH-downH"),
        (layout(up="QH"), "downH-upH"),
    ],
)
def test_a_starting_card_never_moves(board, move):
    assert_forbidden(board, move, "starting card never moves")


@pytest.mark.parametrize("move", ["upH-downH", "downH-upH"])
def test_a_transfer_gives_the_other_foundation_its_next_rank_unless_switched_off(move):
    assert_allowed(layout(up="6H", down="7H", takeback=False), move)
    assert_forbidden(layout(up="6H", down="7H", transfer=False), move, "transfers .* are switched off")


@pytest.mark.parametrize(("up", "down"), [("6H", "8H"), ("7H", "7H"), ("7H", "6H"), ("KH", "AH")])
@pytest.mark.parametrize("move", ["upH-downH", "downH-upH"])
def test_a_transfer_of_any_other_rank_is_refused(up, down, move):
    assert_forbidden(layout(up=up, down=down), move, "next, not|never wrap")


def test_a_transfer_stays_in_its_suit():
    assert_forbidden(layout(up="6H 5D", down="7D"), "upH-downD", "takes 6D next")
    assert_forbidden(layout(up="6H 5D"), "upH-upD", "takes 6D next")


def test_a_reshuffle_brings_each_bottom_card_to_the_top():
    board = layout("2C 5D 9H", "3C 8D", "JH", "", up="4H", down="JD")
    board.play(RESHUFFLE)
    assert [names(pile) for pile in board.piles[:4]] == ["5D 9H 2C", "8D 3C", "JH", ""]
    assert (names(board.pile("upH")), names(board.pile("downD"))) == ("AH 2H 3H 4H", "KD QD JD")


def test_a_reshuffle_is_legal_while_other_moves_exist():
    assert layout("6H", "7H").legal_moves == [Move(1, 2), Move(2, 1), RESHUFFLE]


@pytest.mark.parametrize(("rules", "allowed"), [(None, 3), (Rules(0), 0), (Rules(1), 1), (Rules(9), 9)])
def test_reshuffles_run_out(rules, allowed):
    board = Board.deal(1000, rules=rules)
    for left in range(allowed, 0, -1):
        assert board.reshuffles == left
        board.play("reshuffle")
    assert_forbidden(board, "reshuffle", "no reshuffle is left")


@pytest.mark.parametrize("count", [-1, 10])
def test_rules_allow_0_to_9_reshuffles(count):
    with pytest.raises(InputError, match="from 0 to 9"):
        Rules(count)


def test_a_won_game_is_not_reshuffled():
    assert_forbidden(endgame(), "reshuffle", "already won")


def test_dead_needs_no_reshuffle_and_no_move_from_a_pile():
    assert endgame("QH KH", up="JH", reshuffles=0).dead
    assert not endgame("QH KH", up="JH", reshuffles=1).dead
    assert not endgame("KH QH", up="JH", reshuffles=0).dead


def test_a_take_back_alone_does_not_keep_a_game_from_being_dead():
    board = layout("4H", up="5H", reshuffles=0)
    assert (board.legal_moves, board.dead) == ([Move("upH", 1)], True)
