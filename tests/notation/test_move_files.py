"""Moves as people type them, and as the commands print them."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from positions import known_win, layout

from crescent_cli import Board, InputError, Move
from crescent_cli.notation.inputs import load_game
from crescent_cli.notation.moves import format_moves, numbered_moves, parse_moves

MOVES = [Move.parse(word) for word in ("3-7", "12-upH", "reshuffle", "downS-1", "upH-downH")]


def read(text):
    return [written.move for written in parse_moves(text)[0]]


@pytest.mark.parametrize(
    "text",
    [
        "3-7 12-upH reshuffle downS-1 upH-downH",
        "3-7,12-upH, reshuffle;downS-1\tupH-downH,,",
        "\ufeff3-7\r\n\r\n12-UPH # then 4-5\r\nReshuffle\r\ndowns-1\r\nuph-downh\r\n",
        '"3-7","12-upH",""\n"reshuffle","downS-1","upH-downH"',
        "3\u20137 12\u2014up♥ redeal down♠\ufe0f\u22121 up♡-down♡",
        "3 - 7, 12 -> up H, re-shuffle, down-S → 1, upH to downH.",
        "1. 3-7 2. 12-upH 3) reshuffle 4: downS-01 5.upH-downH",
        "number,move\n1,3-7\n2,12-upH\n3,reshuffle\n4,downS-1\n5,upH-downH",
        "My win of 2024-03-07\n-----\nMoves: 3-7 (5H on 6H) pile 12-upH reshuffle downS-1 upH-downH",
        "Game 1-25.txt is won in 5 moves, with 1 reshuffle.\n3-7 12-upH reshuffle downS-1 upH-downH",
        "move;notes\n3-7;good\n12-upH;\nreshuffle;stuck\ndownS-1;\nupH-downH;the last",
        "Queen of Hearts\nDate=2024-03-07\n3 7\n12 upH\nreshuffle\ndownS on 1\nmove upH to downH",
        "- 3-7\n- 12-upH\n- reshuffle\n- downS-1\n- upH-downH",
        "reshuffles: 3\nMy win\n[3-7, 12-upH,\nreshuffle]\n[downS-1, upH-downH] # [4-5]",
        "[1] 3-7\n[2] 12-upH\n[3] reshuffle\n[4] downS-1\n[5] upH-downH",
        '["3-7", "12-upH", "reshuffle", "downS-1", "upH-downH"]',
    ],
)
def test_moves_read_the_same_however_they_are_typed(text):
    assert read(text) == MOVES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3-7\n\n3-17", "line 3: '3-17' is not a move"),
        ("3-upX\n3-7", "line 1: '3-upX' is not a move"),
        ("3_upH\n3-7", "line 1: '3_upH' is not a move"),
        ("3 7 4 8\n3-7", "line 1: '3' is not a move"),
        ("1,3-7\n2,", "line 2: '2' is not a move"),
        ("reshufle\n3-7", "line 1: 'reshufle' is not a move"),
        ("first 4-5\n3-7", "line 1: 'first' is not a move"),
        ("my first move was 4-5\n3-7", "line 1: 'my' is not a move"),
        ("first reshuffle\n3-7", "line 1: 'first' is not a move"),
        ("3-7\nthe end", "line 2: 'the' is not a move"),
        ("3-7 (4-5)", r"line 1: '\(4-5\)' is not a move"),
        ("4-downS [1-upC]\n6-downS", r"line 1: '\[1-upC\]' is in brackets"),
        ("4-downS\n[or 1 to upC,\n2-upC]", r"line 2: '\[or 1 to upC"),
        ("4-downS [2C]", r"line 1: '\[2C\]' is in brackets"),
        ("QS down\n[reshuffle]", r"line 2: '\[reshuffle\]' is in brackets"),
        ("3-7\nreshuffle 2", "line 2: .* is not a move"),
        ("reshuffles: 1\n3-7\nreshuffles: 2", "line 3: 'reshuffles' was already given another value"),
        ("7-Mar\n3-7", "line 1: '7-Mar' is not a move"),
        ("3-7 x0", "line 1: 'x0' is not a move"),
        ("3-7 x9999999", "line 1: 'x9999999' is not a move"),
        ("3-7 x2 x2", "line 1: 'x2' is not a move"),
        ("Dear Sir", "line 1: 'Dear Sir' is not a move"),
    ],
)
def test_nothing_that_may_be_a_move_is_skipped(text, message):
    with pytest.raises(InputError, match=message):
        parse_moves(text)


def test_printed_moves_read_back():
    game, moves = known_win()
    board = load_game(game)
    assert read("\n".join(numbered_moves(board, moves))) == read(format_moves(moves)) == moves
    assert board == load_game(game)


def test_numbered_moves_name_the_cards():
    board = layout("6H", "7H", up="5H", down="7H")
    assert numbered_moves(board, read("1-upH upH-downH downH-2 reshuffle")) == [
        "1. 1-upH      # 6H onto 5H",
        "2. upH-downH  # 6H onto 7H, a transfer",
        "3. downH-2    # 6H onto 7H, a take-back",
        "4. reshuffle  # 2 reshuffles left",
    ]


def test_a_run_between_two_places_shares_a_line():
    board = layout("8H 7H 6H", "5H", up="5H")
    moves = read("1-upH 1-upH 1-upH reshuffle reshuffle")
    assert numbered_moves(board, moves, first=9) == [
        " 9. 1-upH x3   # 6H 7H 8H onto 5H",
        "12. reshuffle  # 2 reshuffles left",
        "13. reshuffle  # 1 reshuffle left",
    ]


@pytest.mark.parametrize(
    "run", ["3-upH x3", "3-upHx3", "3-upH X 3", "3-upH \u00d73", "3-upH (x3)", "3-upH (3 times)"]
)
def test_a_run_reads_as_its_moves(run):
    assert read(f"1. 3-7\n2. {run}\n5,3-7") == read("3-7 3-upH 3-upH 3-upH 3-7")


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from([*"137-.(), \n#H", "up", "down", "reshuffle"])).map("".join))
def test_any_text_gives_moves_or_one_clear_line(text):
    try:
        moves = read(text)
    except InputError as error:
        assert str(error).startswith("line ") and str(error).isprintable()
    else:
        spelled_out = [move for move in moves if not isinstance(move, str)]
        assert read(format_moves(spelled_out)) == spelled_out


@pytest.mark.parametrize(
    "text",
    [
        "QS to foundation\nJS to foundation\n1-upC",
        "Move the queen of spades to the foundation\nJ♠ onto Q♠\n2c up",
        "1. 4 down\n2. JS-f, 2C-upC",
        "QS on KS (the only way)\nJS\n2C AC",
    ],
)
def test_a_file_may_name_cards_as_play_does(cli, text):
    expected = Board.deal(23)
    for move in ("4-downS", "6-downS", "1-upC"):
        expected.play(move)
    status, out, err = cli("show", 23, "--moves", "-", "--format", "board", input=text)
    assert (status, err, Board.parse(out)) == (0, "", expected)
    cli("play", 23, input=f"{text}\nsave end.txt")
    assert Board.parse(Path("end.txt").read_text()) == expected


def test_a_named_card_that_is_covered_or_could_go_two_ways_names_its_line(cli):
    status, out, _ = cli("verify", 23, "--moves", "-", input="QS down\n\n8S up")
    assert status == 1 and "move 2, on line 3: 8S is covered" in out
    status, _, err = cli("verify", 23, "--moves", "-", input="QS")
    assert status == 2 and "move 1, on line 1: QS can mean more than one move" in err


def test_a_skipped_title_is_noted(cli):
    err = cli("show", 23, "--moves", "-", input="\nMy best game\n1-upC").err
    assert err == "Note: standard input: skipped the title on line 2 ('My best game').\n"


@pytest.mark.parametrize("move", ["1. 3→up♥", "7♥ to 8♥", "7♥", "Move 1: 3 → 4"])
@pytest.mark.parametrize("code_page", ["cp1252", "latin_1"])
def test_a_garbled_move_is_not_skipped_as_a_title(move, code_page):
    with pytest.raises(InputError, match="line 1"):
        parse_moves(f"{move.encode().decode(code_page)}\n5-6")


@pytest.mark.slow
def test_a_solution_pasted_with_no_break_spaces_reads_back(cli):
    pasted = cli("solve", "1000:3").out.replace(" ", "\u00a0")
    assert cli("verify", "1000:3", "--moves", "-", input=pasted).status == 0
