"""Boards in columns and in JSON, drawings, and boards with unseen cards."""

import io
import json
import os
from itertools import zip_longest
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from positions import any_position, known_win, scattered

from crescent_cli import Board, InputError, Rules
from crescent_cli.cli.board_view import BoardView
from crescent_cli.game.board import View
from crescent_cli.game.playback import after
from crescent_cli.notation.boards import format_board
from crescent_cli.notation.files import without_control_codes
from crescent_cli.notation.inputs import load_game

FRESH = Board.deal(1001)
PLAYED = scattered(1003, Rules(2, transfer=False), most=5)
FACE_DOWN = Board.deal(1001, rules=Rules(face_down=True))
NUMBERS = [str(number) for number in range(1, 17)]
NAMES = [[str(card) for card in pile] for pile in FRESH.piles]
HALVES = [" ".join(row) for piles in (NAMES[:8], NAMES[8:]) for row in zip(*piles, strict=True)]


def table(board, cell, *heading, gap=""):
    """The settings, and then the piles as columns."""
    rows = [*heading, *zip_longest(*(pile or "-" for pile in board.piles), fillvalue=gap)]
    return "\n".join(str(board).splitlines()[:-16] + ["".join(map(cell.format, row)) for row in rows])


@pytest.mark.parametrize("cell", ["{},", '"{}";', "{}\t", "| {} ", "{!s:8}", "{!s:>8}"])
@pytest.mark.parametrize("heading", [[], [NUMBERS], [[f"Pile {number}" for number in NUMBERS]]])
def test_sixteen_columns_are_piles(cell, heading):
    assert len({*map(len, PLAYED.piles)}) > 3
    for board in (FRESH, PLAYED):
        assert Board.parse("My game\n" + table(board, cell, *heading)) == board


@pytest.mark.parametrize("between", ["\n", "\n\n", "\n,,,\n", "\n-----\n", "\nBottom row\n"])
@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_two_rows_of_eight_columns_are_piles(between, separator):
    text = between.join("\n".join(rows).replace(" ", separator) for rows in (HALVES[:6], HALVES[6:]))
    assert Board.parse(f"Top row\n{text}") == FRESH


def test_two_rows_of_eight_columns_may_differ_in_height():
    halves = [
        zip_longest(*(pile or "-" for pile in piles), fillvalue="")
        for piles in (PLAYED.piles[:8], PLAYED.piles[8:])
    ]
    tables = ["\n".join("".join(map("{!s:4}".format, row)) for row in rows) for rows in halves]
    assert Board.parse("\n\n".join([*str(PLAYED).splitlines()[:-16], *tables])) == PLAYED


def test_columns_go_by_their_names():
    rows = [[f"Pile {number}" for number in NUMBERS], *zip(*NAMES, strict=True)]
    assert Board.parse("\n".join(",".join([*row[::-1], "Notes"]) for row in rows)) == FRESH


def test_columns_with_dashes_for_gaps_need_no_lining_up():
    assert Board.parse(table(PLAYED, "{} ", gap="-")) == PLAYED


def test_the_names_of_rows_are_skipped_unless_they_turn_the_piles():
    rows = [",".join(row) for row in zip(*NAMES, strict=True)]
    assert Board.parse("\n".join(f"Card {number},{row}" for number, row in enumerate(rows, 1))) == FRESH
    turned = "\n".join(map(",".join, zip(["Top", "", "", "", "", "Bottom"], rows[::-1], strict=True)))
    with pytest.raises(InputError, match=r"line 1: .*--top-first"):
        Board.parse(turned)
    assert Board.parse(turned, top_first=True) == FRESH


def test_a_column_of_notes_is_skipped():
    rows = [f'{number},{",".join(pile)},"the 7H, I think"' for number, pile in enumerate(NAMES, 1)]
    assert Board.parse("\n".join(["Pile,1,2,3,4,5,6,Comments", *rows])) == FRESH


@settings(max_examples=40)
@given(any_position())
def test_a_drawing_reads_back_with_its_rules(board):
    BoardView(drawing := io.StringIO()).draw(board, "Game #1")
    assert Board.parse(drawing.getvalue()) == board


def test_a_drawing_in_colour_reads_back_though_its_top_cards_touch():
    class Screen(io.StringIO):
        encoding = "utf-8"

        def isatty(self):
            return True

    for board in (FRESH, PLAYED, *(Board.deal(deal) for deal in range(1000, 1030))):
        board = after(board, board.legal_moves[:1])
        with patch.dict(os.environ, NO_COLOR="", TERM="xterm"):
            BoardView(drawing := Screen()).draw(board, "Game")
        assert "♥" in drawing.getvalue()
        assert Board.parse(without_control_codes(drawing.getvalue())) == board


def test_the_two_rows_that_release_1_2_drew_read_back():
    def rows(first):
        piles = [[f" {card}" for card in pile[:-1]] + [f"[{pile[-1]}]"] for pile in NAMES[first : first + 8]]
        numbers = [f" {number:>2}" for number in NUMBERS[first : first + 8]]
        return ["", *("".join(map("{:9}".format, row)) for row in (numbers, *zip(*piles, strict=True)))]

    heading = ["Game 1001: 96 cards left, 3 reshuffles left", "", " up      [AC]     [AD]     [AH]     [AS]"]
    assert Board.parse("\n".join([*heading, *rows(0), *rows(8)])) == FRESH


def test_what_show_prints_as_json_reads_back(cli):
    for board in (FRESH, PLAYED, FACE_DOWN.view()):
        assert Board.parse(cli("show", "-", "--format", "json", input=str(board)).out) == board


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        NAMES,
        {"tableau piles": NAMES, "foundations": ["AC", "AD", "AH", "AS"]},
        {"Tableau": [" ".join(pile).replace("T", "10") for pile in NAMES], "seed": 0, "name": "mine"},
        {"piles": dict(zip(NUMBERS[::-1], NAMES[::-1], strict=True)), "rules": {"reshuffles": 3}},
    ],
)
def test_other_programs_json(document, indent):
    assert Board.parse(json.dumps(document, indent=indent)) == FRESH
    assert Board.parse(f"// mine\n```json\n{json.dumps(document, indent=indent)}\n```") == FRESH


def test_unseen_cards_make_a_view():
    text = str(FACE_DOWN.view()).replace("face-down: yes", "")
    for unseen in ("??", "?", "XX", "\U0001f0a0"):
        board = Board.parse(text.replace("??", unseen))
        assert isinstance(board, View) and board == FACE_DOWN.view()
    assert Board.parse("\n".join(f"?? ?? ?? ?? ?? {pile[-1]}" for pile in NAMES)) == FACE_DOWN.view()
    assert Board.parse(table(FACE_DOWN.view(), "{} ")) == FACE_DOWN.view()
    assert len(Board.parse("?? ?? ?? ?? ?? ??\n" * 16).turned) == 16


def test_a_face_down_game_is_written_whole_and_shows_only_what_was_seen():
    game, moves = known_win()
    board = load_game(game, face_down=True)
    for number, move in enumerate(moves):
        if number % 10 == 0:
            text = format_board(board)
            assert Board.parse(text) == Board.parse(str(board)) == board
            assert text.partition("\nsealed")[0] == str(board.view())
        board.play(move)


def edited(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


VIEW = str(FACE_DOWN.view())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (edited(table(FRESH, "{},"), NAMES[0][0], "7X"), "line 4: '7X' is not a card"),
        (table(FRESH, "{!s:8}") + "\n    7H", "line 10: '7H' is not under one pile"),
        (table(FRESH, "{},") + "\n,,7H", "three 7H.*7H is on columns"),
        ('{\n"piles": [\n[}', "line 3: this is not valid JSON"),
        ('{"piles": ' + "[" * 10**5, "nested too deeply"),
        (json.dumps({"piles": NAMES[1:]}), 'needs "piles": 16 lists'),
        (json.dumps({"piles": [[{"rank": 7}], *NAMES[1:]]}), "pile 1: .* is not a card"),
        (json.dumps({"piles": NAMES, "rule": "no transfers"}), "key 'rule': .* may be about"),
        (f"unseen: 7 {'5 ' * 15}\n{VIEW}", "gives pile 1 7 unseen cards, but it holds 6"),
        ("\n\n".join(map("\n".join, zip(HALVES[:6], HALVES[6:], strict=True))), "found 12 piles"),
        (json.dumps({"piles": NAMES, "reshuffles": 12}), "key 'reshuffles': reshuffles must be"),
        (json.dumps({"piles": NAMES, "transfer": None}), "key 'transfer': transfer must be yes or no"),
        (json.dumps({"piles": NAMES, "top_first": True}), "key 'top_first': .*--top-first"),
        (json.dumps({"piles": NAMES}) + "\n{}", "line 2: there is more after the JSON"),
        (edited(VIEW, "face-down: yes", "face-down: no"), "line 5: .*needs every card"),
        (edited(VIEW, "?? ", ""), "line 5 has 5 cards: the board has 79"),
        (edited(VIEW, "?? ?? ?? ??", "?? KH KH KH"), "KH is on lines? 5"),
        (edited(VIEW, f"?? ?? ?? ?? ?? {NAMES[0][-1]}", "7H ?? ?? ?? ?? ??"), "line 5: .*--top-first"),
        (edited(VIEW, "up: AC", "up: ??"), "line 2: 'up' takes one card of each suit"),
        (format_board(FACE_DOWN)[:-2], "the sealed cards do not fit"),
        (format_board(FACE_DOWN)[:-1], "line 21: the sealed cards are damaged"),
        (f"unseen: 1 2\n{FRESH}", "line 1: 'unseen' takes 16 numbers"),
        (f"unseen: {'6 ' * 16}\n{FRESH}", "pile 1 can have from 0 to 5 unseen cards"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_wrong_board_gets_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        Board.parse(text)


def with_empty_piles(*numbers):
    """The fresh deal, with some piles moved onto the others."""
    piles = [list(pile) for pile in FRESH.piles]
    for place, card in enumerate(card for number in numbers for card in FRESH.pile(number)):
        piles[[at for at in range(16) if at + 1 not in numbers][place % (16 - len(numbers))]].append(card)
    return Board([[] if at + 1 in numbers else pile for at, pile in enumerate(piles)])


@pytest.mark.parametrize("numbers", [(1, 14), (1, 2, 16), (9,)])
@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
@pytest.mark.parametrize("empty", ["", "[]", "-"])
def test_columns_with_no_heading_may_be_empty(numbers, delimiter, empty):
    board = with_empty_piles(*numbers)
    rows = zip_longest(*(pile or [empty] for pile in board.piles), fillvalue="")
    assert Board.parse("\n".join(delimiter.join(map(str, row)) for row in rows)) == board


@pytest.mark.parametrize("header", ["c1,c2,c3,c4,c5,c6,pile\n", ""])
@pytest.mark.parametrize("label", ["{}", "Pile {}", "{}.0"])
def test_a_piles_number_may_come_last(header, label):
    rows = [",".join([*map(str, pile), label.format(at)]) for at, pile in enumerate(FRESH.piles, start=1)]
    assert Board.parse(header + "\n".join(rows[::-1])) == FRESH
