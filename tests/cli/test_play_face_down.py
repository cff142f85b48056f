"""`play` with unseen cards: a dealt game, and the companion for a game that is played elsewhere."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from positions import endgame

from crescent_cli import Board, Rules
from crescent_cli.advice.hints import Adviser
from crescent_cli.game.board import View
from crescent_cli.notation.inputs import load_game

DEAL = Board.deal(17, rules=Rules(face_down=True))  # 3-8 turns the KS
BOTTOMS = [str(pile[0]) for pile in DEAL.piles]


def after(*moves, board=DEAL):
    board = board.copy()
    for move in moves:
        board.play(move)
    return board


def face_down(board):
    return Board.parse(f"face-down: yes\n{board}")


def test_show_hides_the_unseen_cards_in_every_format(cli):
    for form in ("text", "board", "json"):
        out = cli("show", 17, "--face-down", "--moves", "-", "--format", form, input="3-8").out
        assert out.count("??") == 79
        assert Board.parse(out) == after("3-8").view()
    assert json.loads(out)["face_down"] is True


def test_nothing_that_is_printed_depends_on_an_unseen_card(play):
    lines = ["hint", "moves", "solve", "why", "AH", "2C 3C", "3-4", "show", "history", "hint all"]
    board = after("3-8", "reshuffle")
    others = [board.view().sample(Random(seed)) for seed in range(2)]
    assert board not in others
    first, *rest = (play(each, *lines)[0] for each in [board, *others])
    assert rest == [first, first]
    assert "Hint: " in first and "solve needs every card" in first and "why needs every card" in first


def test_the_same_view_gets_the_same_hint_however_it_was_reached(play):
    def last_hint(board, *lines):
        return re.findall("Hint: .*", play(board, *lines, "hint")[0])[-1]

    hint = last_hint(DEAL, "hint", "follow", "undo all", "3-8")
    assert hint == last_hint(after("3-8")) == last_hint(after("3-8").view())
    assert hint == last_hint(DEAL.view(), "3-8", "KS")


@pytest.mark.slow
@pytest.mark.parametrize("index", range(1000, 1004))
def test_taking_each_hint_one_move_at_a_time_never_circles(index):
    board, adviser, hinted = Board.deal(index, rules=Rules(face_down=True)), Adviser(), []
    while moves := adviser.hint(board.view()).moves:
        assert (str(board), moves) not in hinted
        hinted.append((str(board), moves))
        board.play(moves[0])


def test_a_hint_says_which_known_cards_it_does_not_use(play):
    second = DEAL.pile(1)[1]
    view = Board.parse(str(DEAL.view()).replace("1: ?? ??", f"1: ?? {second}", 1))
    assert f"does not use the cards that unseen ones cover: {second} in pile 1." in play(view, "hint")[0]
    assert "does not use" not in play(DEAL.view(), "hint")[0]


def test_a_game_is_not_over_while_a_move_may_turn_a_card(play):
    circles = endgame("QH KH AH", up="JH", down="2H", reshuffles=0)
    assert "is over" in play(circles)[0]
    assert "is over" not in play(face_down(circles))[0]


def test_undo_turns_a_card_down_again_and_says_so(play):
    out, board = play(DEAL, "3-8", "undo")
    assert board == DEAL and "lies face down again" in out


def test_a_dealt_game_is_saved_whole_with_its_unseen_cards_sealed(play):
    _, board = play(DEAL, "3-8", "r")
    assert board == after("3-8", "reshuffle") and not isinstance(board, View)
    assert Path("end.txt").read_text().startswith(f"{board.view()}\nsealed: ")


@pytest.mark.parametrize("answer", ["KS", "k♠", "king of spades", "3=KS", "3 = ks", "3: KS", "pile 3 K S"])
def test_the_companion_asks_for_a_turned_card(play, answer):
    out, board = play(DEAL.view(), "3-8", answer)
    assert out.count("Which card is on top of pile 3?") == 1 and "Error" not in out
    assert board.piles == after("3-8").view().piles


def test_the_cards_of_a_reshuffle_come_on_one_line_or_several_in_any_order(play):
    labelled = [f"{pile}: {card}" for pile, card in enumerate(BOTTOMS, 1)][::-1]
    for lines in ([", ".join(BOTTOMS)], BOTTOMS, labelled, [labelled[0], " ".join(BOTTOMS[:-1])]):
        out, board = play(DEAL.view(), "r", *lines)
        assert "Error" not in out and board.piles == after("reshuffle").view().piles


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("4C", "a third 4C: both have been seen, on pile 3 and pile 4"),
        ("KS QS", "2 cards for 1 pile"),
        ("??", "lies face up"),
        ("KX", "first name the card on top of pile 12"),
        ("reshuffle", "first name the card"),
        ("hint", "first name the card"),
        ("17=KS", "not a move, or a pile and its turned card"),
        ("1=KS", "you did not name the top card of pile 1"),
    ],
)
def test_a_wrong_answer_changes_nothing_and_is_asked_again(play, typed, answer):
    lines = ["3-8", "4C", "12-3"]
    out, board = play(DEAL.view(), *lines, typed)
    assert re.search(f"Error: .*{answer}", out)
    assert board == play(DEAL.view(), *lines)[1]


def test_a_slip_is_undone_or_corrected(play):
    right = after("3-8").view().piles
    assert play(DEAL.view(), "3-8", "QS", "undo", "KS")[1].piles == right
    assert play(DEAL.view(), "3-8", "QS", "3=KS")[1].piles == right
    assert play(DEAL.view(), "3-8", "QS", "undo 2")[1] == DEAL.view()
    mended = play(DEAL.view(), "r", " ".join(["5H", *BOTTOMS[1:]]), f"1={BOTTOMS[0]}")[1]
    assert mended.piles == after("reshuffle").view().piles


def test_a_correction_must_agree_with_the_moves_played_since(play):
    lines = ["3-8", "8H", "8-3", "3-8"]
    out, board = play(DEAL.view(), *lines, "3=KS")
    assert "does not fit this game: 8-3 is illegal" in out and board == play(DEAL.view(), *lines)[1]


def test_a_companion_game_resumes_from_its_board_or_its_record(play, cli):
    play(DEAL.view(), "3-8", "KS", "r", " ".join(BOTTOMS[:5]), "record moves.txt")
    for game in (["end.txt"], ["start.txt", "--moves", "moves.txt"]):
        out = cli("play", *game, input=" ".join(BOTTOMS[5:]) + "\nsave! again.txt").out
        assert "Which card is on top of pile 6?" in out
        assert load_game("again.txt").piles == after("3-8", "reshuffle").view().piles
    assert "96 cards left after 2 legal moves" in cli("verify", 17, "--moves", "moves.txt").out
    assert "3=KS, on line 1, is wrong" in cli("verify", 17, "--moves", "-", input="3=KS").out


def test_solve_and_why_answer_once_every_card_has_been_seen(play):
    board = face_down(endgame("KH QH JH", "KC QC JC", "KD", up="TH TC QD", reshuffles=1))
    lines = ["2-upC", "QC", "1-upH", "QH", "upH-1", "reshuffle", "KH KC"]
    out, _ = play(board.view(), *lines, "solve", "why")
    assert "Error" not in out and "needs every card" not in out
    assert "Unwinnable: " in out and "The solver sees every card" in out


def follow_in_a_terminal(game, table):
    """Plays the hints on a real board, of which the command is told only the cards that it asks for."""

    def type_in(line):
        assert "Error" not in game.type_in(line)
        return game.before

    answer = game.before
    while not re.search("You won|The game is over", answer):
        if question := re.search(r"Which card is on top of (.*)", answer):
            answer = type_in(" ".join(str(table.top(int(pile))) for pile in re.findall(r"\d+", question[1])))
        else:
            moves = re.search(r"Hint: ([^.\r]*)", type_in("hint"))[1]
            table = after(*moves.split(), board=table)
            answer = type_in(moves)
    assert table.won == ("You won" in answer)
    type_in("record! moves.txt")
    game.leave()
    return table


@pytest.mark.slow
def test_a_companion_game_is_won_in_a_terminal_from_a_board_of_unseen_cards(cli, terminal):
    Path("web.txt").write_text("?? ?? ?? ?? ?? ??\n" * 16)
    deals = (Board.deal(index, rules=Rules(face_down=True)) for index in range(1000, 1005))
    assert any(follow_in_a_terminal(terminal("web.txt"), deal).won for deal in deals)
    assert cli("verify", "web.txt", "--moves", "moves.txt").status == 0
