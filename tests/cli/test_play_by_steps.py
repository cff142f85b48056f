"""`play` with few keys: whole steps, tidying, redo and new, and boards that fit the screen or are typed."""

import io
import re
from pathlib import Path

import pytest
from plugin_kit import SEED
from positions import endgame, layout, scattered

from crescent_cli import Board, Rules
from crescent_cli.cli.board_view import BoardView
from crescent_cli.game import playback
from crescent_cli.game.anchors import anchors_of
from crescent_cli.notation.inputs import load_game
from scripts.checks.keystrokes import typed_game

BURIED = layout("2C 9H 8H", "7H", "TH", "3D 5S", "4S 3S", down="JH")


def after(board, moves):
    return playback.after(board, moves.split())


@pytest.mark.parametrize(
    ("typed", "moves"),
    [
        ("9H", "1-2 1-2"),  # as short as the route to pile 3, and as good
        ("9H TH", "1-2 1-3"),
        ("9h 3", "1-2 1-3"),
        ("dig 1", "1-2 1-2"),
        ("dig 1 10♥", "1-2 1-3"),
    ],
)
def test_naming_a_buried_base_makes_the_whole_step(play, typed, moves):
    out, board = play(BURIED, typed)
    assert board == after(BURIED, moves) and "1. 1-2: 8H onto 7H" in out.replace(" x2: 8H 9H", ": 8H")


def test_a_base_on_top_gets_to_its_target_by_the_shortest_route(play):
    board = layout("2C 9H", "3C 8H 7H", "6H")
    assert play(board, "9H 8H")[1] == after(board, "2-3 1-2")
    founded = layout("2C 5H", "3C 4H", up="3H")
    assert play(founded, "5H up")[1] == founded  # the 4H is a base, and moving that is a step of its own
    transfer = layout("2C 6H", up="4H", down="5H")
    assert play(transfer, "6H up")[1] == after(transfer, "downH-upH 1-upH")


def test_a_route_leaves_an_anchor_alone_if_it_can(play):
    """The 3H needs a 2H. One lies under the Ace, which is the anchor only while a reshuffle is left."""
    piles = "2H AH", "5C 6C 7C KH", "5D 6D 7D 3H"
    long_way = "5S 6S 2H 3H 4H", "8C 5H"
    for reshuffles, others, moves in [
        (0, long_way, "1-2 3-1"),
        (1, long_way, "4-5 4-5 3-4"),
        (1, (), "1-2 3-1"),
    ]:
        board = layout(*piles, *others, reshuffles=reshuffles)
        assert play(board, "dig 3 2H")[1] == after(board, moves)
    assert "nothing to tidy" in play(layout("2H AH", down="2H", reshuffles=1), "tidy")[0]


def test_a_step_is_one_entry_to_undo_and_to_redo(play):
    out, board = play(BURIED, "9H", "undo")
    assert board == BURIED and "Undid 2 moves." in out
    assert play(BURIED, "9H", "r", "undo 2", "redo")[1] == after(BURIED, "1-2 1-2")
    assert play(BURIED, "9H", "r", "undo all", "redo all")[1] == after(BURIED, "1-2 1-2 reshuffle")
    assert "there is no move to redo" in play(BURIED, "9H", "undo", "r", "redo")[0]


def test_why_counts_a_step_as_one_undo_and_hints_win_from_there(play):
    board = endgame("KH QH JH", "KC QC JC", "KD", up="TH TC QD", reshuffles=1)
    lines = "2-upC", "reshuffle", "tidy", "3-upD"
    out, _ = play(board, *lines, "why")
    undo = re.search(r"Type (undo \d) to go back", out)[1]
    assert play(board, *lines, "why", undo, "f", "f")[1].won


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("2C", "2C is covered in pile 1.*only top cards are in play$"),
        ("9H up", "No route was found"),
        ("1-3", "1-3 is illegal"),
        ("dig 9", "pile 9 is empty"),
        ("dig 2 up", "no route was found that moves the base 7H in pile 2 there"),
        ("dig", "dig takes a pile's number"),
        ("dig 17", "dig takes a pile's number"),
        ("dig 1 there", "dig takes a pile's number"),
        ("tidy up", "tidy takes nothing after it"),
        ("redo x", "redo takes a number"),
        ("new game", "a new game needs a deal"),
        ("new 1-9", "a new game needs a deal"),
    ],
)
def test_a_step_that_cannot_be_made_changes_nothing(play, typed, answer):
    out, board = play(BURIED, typed)
    assert re.search(f"Error: .*{answer}", out, re.MULTILINE) and board == BURIED


def test_two_copies_that_can_be_dug_are_not_guessed_between(play):
    board = layout("2C 9H 8H", "3C 9H 8H", "7H", "TH")
    assert "both copies of 9H can be dug out: type dig 1 or dig 2" in play(board, "9H")[0]


def test_tidy_plays_rule_1_and_gather_rule_4_too(play):
    board = layout("2C 5H 4H 3H", "TC 9C", up="2H 7C", down="8C")
    assert play(board, "t")[1] == after(board, "1-upH 1-upH")
    assert play(board, "g")[1] == after(board, "1-upH 1-upH downC-upC 2-upC")
    assert play(board, "gather", "u")[1] == board


def test_one_letter_is_a_command_only_on_its_own(play):
    assert play(BURIED, "f")[1] != BURIED
    assert play(BURIED, "t h")[1] == after(BURIED, "3-downH")
    assert play(BURIED, "f 3")[1] == after(BURIED, "downH-3")


def test_new_starts_another_deal_under_the_same_rules(cli, play):
    cli("play", "17,reshuffles=1,transfer=no", input="r\nnew 5\nsave end.txt")
    assert load_game("end.txt") == Board.deal(5, rules=Rules(1, transfer=False))
    cli("play", "17", input="new 5\ntransfer: no\nsave! end.txt")
    assert load_game("end.txt") == Board.deal(5, rules=Rules(transfer=False))
    out, board = play(after(BURIED, "reshuffle"), "new")
    assert board == Board.deal(int(re.findall(r"Game (\d+):", out)[-1]))


@pytest.mark.slow
def test_a_game_is_won_by_the_guide_in_few_keys_on_a_board_that_fits_the_screen(cli):
    end, lines = typed_game(Board.deal(3, seed=SEED))
    out = cli("play", f"{SEED}:3", input="\n".join(lines)).out
    assert end.won and "You won" in out and "Error" not in out
    assert sum(len(line) + 1 for line in lines) <= 400
    assert max(len(line) for line in out.splitlines()) <= 80


@pytest.mark.parametrize("piles", [1, 5, 16])
def test_any_board_fits_80_by_24_and_marks_its_anchors(piles):
    board = scattered(SEED, Rules(2, False, False), piles=piles)
    BoardView(drawn := io.StringIO()).draw(board, "A title that is far too long to share a line", whole=False)
    lines = drawn.getvalue().splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) <= 80
    BoardView(drawn := io.StringIO()).draw(board, "Whole")
    marked = re.findall(r"(\w\w)\]?\*", drawn.getvalue())
    assert sorted(marked) == sorted(str(each.card) for each in anchors_of(board).values())


@pytest.mark.slow
def test_a_typed_board_survives_its_typos(terminal):
    piles = str(Board.deal(17)).splitlines()[-16:]
    game = terminal("-", prompt="line 1> ")
    assert "Type or paste the 16 piles" in game.before
    game.sendline(piles[0].replace("9C", "9X"))
    game.expect("line 1: '9X' is not a card")
    game.sendline(piles[0])
    for pile in [piles[1].partition(":")[2].replace("JS", "JH"), *piles[2:], ""]:
        game.sendline(pile)
    game.expect("Error: .*JH")
    game.sendline(f"line 2: {piles[1]}")
    assert "96 cards left" in game.type_in("")
    assert "not saved" in game.type_in("quit")
    game.type_in("3-8")
    assert "No file holds the board" in game.type_in("record moves.txt")
    assert "not saved" in game.type_in("quit")
    for line in ("undo all", "save typed.txt", "redo all", "record moves.txt"):
        assert "No file" not in game.type_in(line)
    game.leave()
    assert load_game("typed.txt") == Board.deal(17)


@pytest.mark.slow
def test_a_record_does_not_keep_a_game_whose_board_file_was_saved_over(terminal):
    Path("mine.txt").write_text(str(Board.deal(17)))
    game = terminal("mine.txt")
    for line in ("3-8", "save mine.txt", "reshuffle"):
        game.type_in(line)
    assert "No file holds the board" in game.type_in("record moves.txt")
    assert "not saved" in game.type_in("quit")


@pytest.mark.slow
def test_new_leaves_an_unsaved_game_only_at_the_second_asking(terminal):
    game = terminal("17")
    game.type_in("3-8")
    assert "not saved" in game.type_in("new 5") and "not saved" in game.type_in("quit")
    game.type_in("new 5")
    assert "Game 5:" in game.type_in("new 5")
    game.leave()
