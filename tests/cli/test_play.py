import os
import re
from contextlib import nullcontext
from pathlib import Path

import pytest
from positions import endgame, known_win, layout, scattered

from crescent_cli import RESHUFFLE, Board, Move, Rules
from crescent_cli.advice.hints import Adviser
from crescent_cli.game.steps import is_over
from crescent_cli.notation.inputs import load_game
from crescent_cli.notation.moves import numbered_moves

GAME, WIN = known_win()
TABLE = layout("9D 6H", "7H", "2C", "TD", "TD", "JD", "", "3S 9C", up="5H")
GOING_IN_CIRCLES = endgame("QH KH AH", up="JH", down="2H", reshuffles=0)
LOST = endgame("QH KH JH", up="TH", reshuffles=0)
ONE_CHANCE = endgame("KH QH JH", "KC QC JC", "KD", up="TH TC QD", reshuffles=1)


def after(board, *moves):
    board = board.copy()
    for move in moves:
        board.play(move)
    return board


@pytest.mark.slow
def test_a_whole_game_is_won_in_a_terminal_with_an_undo_and_a_hint(terminal):
    game = terminal(GAME)
    type_in = game.type_in
    assert "♥" in game.before
    hint = re.search(r"Hint: (.*)\r", type_in("hint"))[1]
    assert "Error" not in type_in(hint)
    assert "96 cards left" in type_in(f"undo {len(hint.split())}")
    answers = [type_in(str(move)) for move in WIN]
    assert f"You won, in {len(WIN)} moves" in answers[-1]
    assert not any("Error" in answer or "You won" in answer for answer in answers[:-1])
    game.leave()


@pytest.mark.slow
def test_ctrl_c_cancels_a_line_and_an_unsaved_game_is_left_only_after_a_warning(terminal):
    game = terminal("17")
    game.type_in("3-8")
    for _ in range(2):
        game.send("resh")
        game.expect_exact("resh")
        game.sendintr()
        assert "Cancelled. This game is not saved" in game.answer()
    assert game.type_in("history").split()[-1] == "3-8"
    assert "not saved" in game.type_in("quit")
    game.type_in("reshuffle")
    game.sendeof()
    assert "not saved" in game.answer()
    game.leave()
    game = terminal("17")
    game.type_in("3-8")
    game.type_in("save kept.txt")
    game.leave()


@pytest.mark.slow
def test_ctrl_c_during_a_first_hint_leaves_the_game_and_later_hints_whole(terminal, tmp_path):
    game = terminal("17", CRESCENT_CACHE_DIR=str(tmp_path))
    game.type_in("3-8")
    game.sendline("hint")
    game.expect_exact("Compiling")
    game.sendintr()
    assert "Cancelled" in game.answer()
    assert re.search(r"Hint: .*\n +2\. ", game.type_in("hint"))


def test_printed_moves_win_from_a_pipe_as_windows_saves_them(cli):
    text = "\r\n".join(numbered_moves(load_game(GAME), WIN))
    status, out, _ = cli("play", GAME, input=text.encode("utf-16"))
    assert (status, "Error" in out, out.count("You won")) == (0, False, 1)


@pytest.mark.parametrize(
    ("typed", "moves"),
    [
        ("1-2", "1-2"),
        ("1 2", "1-2"),
        ("1-upH, 2-UPH", "1-upH 2-upH"),
        ("2c", "3-upC"),
        ("2♣", "3-upC"),
        ("3", "3-upC"),
        ("6H 7H", "1-2"),
        ("6 ♥ on 7 ♥", "1-2"),
        ("6h to 2", "1-2"),
        ("six of hearts on H7", "1-2"),
        ("6H up", "1-upH"),
        ("1 foundation", "1-upH"),
        ("5H", "upH-1"),
        ("r", "reshuffle"),
        ("reshuffle reshuffle", "reshuffle reshuffle"),
    ],
)
def test_moves_by_notation_or_by_card(play, typed, moves):
    assert play(TABLE, typed)[1] == after(TABLE, *moves.split())


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("6H", r"more than one move.*1-2 \(6H onto 7H\), 1-upH"),
        ("10D JD", "more than one move.*4-6.*5-6"),
        ("3S", "3S is covered in pile 8"),
        ("9C", "9C cannot move"),
        ("1-3", "same suit, one rank higher or lower"),
        ("1-7", "an empty pile takes no card"),
        ("7", "pile 7 is empty"),
        ("7H up", "upH takes 6H next"),
        ("AC", "starting card never moves"),
        ("1-17", "there is no pile 17"),
        ("dance", "'dance' is not a move, a card or a command"),
        ("undo", "there is no move to undo"),
        ("undo -1", "undo takes a number"),
        ("solve soon", "solve takes a number of seconds"),
        ("why not", "why takes a number of seconds"),
        ("hint me", "hint takes nothing after it, or all"),
        ("??", "is not a move, a card or a command"),
        ("1=7H", "pile 1 shows 6H"),
        ("save", "save needs a file's name"),
        ("save no/such/folder", "cannot write"),
        ("save .", "is a folder"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(play, typed, answer):
    out, board = play(TABLE, typed, expected=1 if typed.startswith("save") else 0)
    assert re.search(f"Error: .*{answer}", out)
    assert board == TABLE


def test_a_line_stops_at_its_first_illegal_move(play):
    assert play(TABLE, "1-2 1-2 3-upC")[1] == after(TABLE, "1-2")


def test_reshuffles_are_counted_down_and_undone(play):
    out, board = play(TABLE, "1-2", "r", "r", "r", "r", "undo", "undo 2")
    assert re.findall(r"reshuffle: (\d) reshuffles? left", out)[:3] == ["2", "1", "0"]
    assert "no reshuffle is left" in out and "Undid 2 moves: 3 reshuffles left" in out
    assert board == after(TABLE, "1-2")
    assert play(TABLE, "1-2 r", "undo 99")[1] == play(TABLE, "1-2 r", "undo all")[1] == TABLE


def test_the_game_is_over_when_the_last_reshuffle_leaves_only_circles(play):
    assert GOING_IN_CIRCLES.legal_moves
    out, _ = play(GOING_IN_CIRCLES, "hint")
    assert out.count("The game is over") == 2
    last_chance = endgame("KH QH KC QC", up="JH JC", reshuffles=1)
    before, _, afterwards = play(last_chance, "reshuffle", "undo")[0].partition("1. reshuffle")
    assert (before.count("is over"), afterwards.count("is over")) == (0, 1)


def test_a_hint_says_to_reshuffle_when_nothing_else_helps(play):
    out, board = play(endgame("QH KH", up="JH", reshuffles=1), "hint", "follow", "follow", "follow")
    assert "Hint: reshuffle" in out
    assert board.won


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules(1), Rules(1, False), Rules(1, True, False), Rules(0, False, False)])
def test_taking_each_hint_one_move_at_a_time_ends_the_game(rules):
    board, adviser = scattered(1000, rules, most=8), Adviser()
    while hint := adviser.hint(board).moves:
        board.play(hint[0])
        assert len(board.history) < 3000
    assert board.won or is_over(board)


def test_a_hint_finds_a_play_that_the_engine_misses(monkeypatch):
    monkeypatch.setattr("crescent_cli.engine.master.policy.advise", lambda board: [])
    assert Adviser().hint(endgame("KH QH", up="JH")).moves == [Move(1, "upH")] * 2
    assert Adviser().hint(endgame("QH KH", up="JH")).moves == [RESHUFFLE]


def test_solve_says_whether_the_game_can_be_won_and_hints_then_win_it(play):
    out, board = play(after(load_game(GAME), *WIN[:-60]), "solve", *["follow"] * 60)
    assert "can still be won" in out and board.won
    assert "Unwinnable" in play(LOST, "solve")[0]


def test_a_win_is_shown_in_runs_that_read_back(play):
    start = endgame("KH QH JH TH", up="9H")
    out, _ = play(start, "solve", "hint all")
    assert re.findall(r"(?m)^  \d+\. .*", out) == ["  1. 1-upH x4   # TH JH QH KH onto 9H"]
    out, board = play(start, "1. 1-upH x4")
    assert board.won


def test_a_game_lost_from_the_start_is_never_told_to_undo(play):
    for board in (LOST, GOING_IN_CIRCLES):
        out, _ = play(board, "solve", "why", "hint")
        assert "could not be won from the start" in out
        assert "undo" not in out.lower() and "Type why" not in out


def test_hints_say_so_once_a_game_is_proved_lost(play):
    for command in ("hint", "follow"):
        assert play(LOST, command)[0].count("proved lost") == 1
        assert play(LOST, "solve", command)[0].count("proved lost") == 1


def test_why_finds_the_losing_move_and_hints_then_win_from_before_it(play):
    out, board = play(ONE_CHANCE, "2-upC", "reshuffle", "solve", "3-upD", "why")
    assert "Type why" in out and "Move 2 of 3, a reshuffle, lost the game." in out
    assert "Type undo 2 to go back" in out
    out, board = play(ONE_CHANCE, "2-upC", "reshuffle", "why", "undo", "hint", "follow")
    assert "This line wins in" in out and "proved lost" not in out and board.won


def test_saving_never_replaces_another_file_unasked(play):
    Path("My Notes #1.txt").write_text("precious")
    lines = "save My Notes #1.txt", "save a.txt", "1-2", "save a.txt", "record a.txt", "record m"
    out, _ = play(TABLE, *lines, expected=1)
    assert Path("My Notes #1.txt").read_text() == "precious"
    assert out.count("exists: choose another name") == 2
    assert Board.parse(Path("a.txt").read_text()) == after(TABLE, "1-2")
    assert Path("m").read_text() == "1-2\n"


def test_a_game_resumes_from_its_moves(cli):
    Path("moves").write_text("3-8 reshuffle")
    assert cli("play", 17, "--moves", "moves", input="undo\nhistory").out.endswith("\n3-8\n")


def test_commands_may_follow_a_board_on_standard_input(cli):
    status, _, _ = cli(
        "play", "-", input=f"{TABLE}\ntransfer: no\n1-2\nsave end.txt\nquit\nsave unreached.txt"
    )
    assert (status, os.listdir()) == (0, ["end.txt"])
    assert Board.parse(Path("end.txt").read_text().replace("transfer: no", "")) == after(TABLE, "1-2")
    assert "transfer: no" in Path("end.txt").read_text()


def test_without_a_game_the_deal_is_named_so_that_it_can_be_played_again(cli):
    index = re.search(r"Game (\d+):", cli("play", input="save end.txt").out)[1]
    assert Board.parse(Path("end.txt").read_text()) == Board.deal(int(index))


def test_the_compiling_notice_does_not_claim_to_be_the_last(cli, monkeypatch):
    monkeypatch.setattr(
        "crescent_cli.engine.native.events.when_compiling", lambda notify: nullcontext(notify())
    )
    err = cli("solve", "-", input=str(LOST)).err
    assert "Compiling the parts of the engine that this needs" in err and "once" not in err
