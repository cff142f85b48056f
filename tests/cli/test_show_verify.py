import json
import os
import re
import sys

import pexpect
import pytest
from positions import endgame, known_win, scattered
from support import ROOT, board_from, vectors

from crescent_cli import Board, Rules
from crescent_cli.notation.moves import format_moves

GAME, WIN = known_win()


def on_a_terminal(*arguments, **variables):
    environment = {**os.environ, "TERM": "xterm-256color", "NO_COLOR": "", "PYTHONUTF8": "1", **variables}
    command = ["-m", "crescent_cli", *arguments]
    return pexpect.spawn(sys.executable, command, env=environment, cwd=ROOT, encoding="utf-8").read()


def test_show_draws_the_piles_side_by_side_and_marks_the_anchors(cli):
    board = Board.deal(17)
    status, out, _ = cli("show", 17)
    heading, foundations, piles = out.split("\n\n")
    assert (status, heading) == (0, "Game 17: 96 cards left, 3 reshuffles left")
    assert " ".join(re.findall(r"\w+", foundations.partition("#")[0])) == "up AC AD AH AS down KC KD KH KS"
    assert re.findall(r"(\w+)\*", piles) == ["AD", "KH", "AS", "AC"]
    assert list(zip(*map(str.split, piles.replace("*", " ").splitlines()), strict=True)) == [
        (str(number), *map(str, pile[:-1]), f"[{pile[-1]}]") for number, pile in enumerate(board.piles, 1)
    ]


def test_show_is_plain_when_piped_and_fits_80_columns(cli, tmp_path):
    path = tmp_path / ("long" * 30)
    path.write_text(str(scattered(1000, Rules(2, False, False), piles=9)))
    out = cli("show", path, "pysol:" + "9" * 20, "--no-transfer", "--no-takeback").out
    assert out.isascii() and "\x1b" not in out
    assert max(map(len, out.splitlines())) <= 80
    assert out.count("no transfer, no take-back") == 2


@pytest.mark.slow
def test_show_has_colour_and_symbols_only_on_a_terminal_that_wants_them(cli):
    coloured = on_a_terminal("show", "17")
    assert "\x1b[" in coloured and "10♥" in coloured
    assert on_a_terminal("show", "17", NO_COLOR="1").replace("\r", "") == cli("show", 17).out


def test_show_json_has_a_line_for_each_game(cli):
    vector = vectors("pysolfc_moves")[0]
    typed = str(board_from(vector["position"]))
    first, second = map(
        json.loads, cli("show", "-", "42:17", "--format", "json", input=typed).out.splitlines()
    )
    assert sorted(first.pop("legal_moves")) == sorted(vector["legal"])
    assert first == {
        "game": "-",
        "transfer": True,
        "takeback": True,
        "face_down": False,
        "won": False,
        **vector["position"],
    }
    assert (second["game"], board_from(second)) == ("42:17", Board.deal(17, seed=42))


def test_a_shown_board_reads_back_with_its_rules_and_options_override_them(cli):
    assert cli("show", 17, "--no-transfer", "--reshuffles", 1, "--format", "board", "--out", "b").status == 0
    assert Board.parse(cli("show", "b", "--format", "board").out) == Board.deal(17, rules=Rules(1, False))
    assert Board.parse(cli("show", "b", "--transfer", "--format", "board").out) == Board.deal(
        17, rules=Rules(1)
    )
    turned = Board.parse(cli("show", "b", "--top-first", "--format", "board").out)
    assert turned.pile(1) == Board.deal(17).pile(1)[::-1]


def test_show_plays_moves_first(cli):
    assert json.loads(cli("show", GAME, "--moves", "-", "--format", "json", input=format_moves(WIN)).out)[
        "won"
    ]
    status, out, err = cli("show", 17, "--moves", "-", input="3-8\n3-8")
    assert (status, out) == (1, "")
    assert "move 2 (3-8, on line 2) is illegal: KS cannot go on 7H" in err


def test_verify_accepts_a_win(cli):
    status, out, _ = cli("verify", GAME, "--moves", "-", input=format_moves(WIN).encode("utf-16"))
    assert status == 0
    assert f"won in {len(WIN)} legal moves" in out


@pytest.mark.parametrize("form", ["text", "moves"])
def test_what_solve_prints_reads_back(cli, form):
    board = str(endgame("QH KH", up="JH", reshuffles=1))
    assert cli("solve", "-", "--format", form, "--out", "win.txt", input=board).status == 0
    assert cli("verify", "-", "--moves", "win.txt", input=board).status == 0


@pytest.mark.parametrize(
    ("moves", "options", "verdict"),
    [
        (WIN[:-1], [], "1 card left"),
        ([], [], "96 cards left"),
        ([*WIN, "reshuffle"], [], f"move {len(WIN) + 1} .* the game is already won"),
        (WIN, ["--no-takeback"], r"move 13 \(upC-4, on line 2\) is illegal: take-backs"),
        (WIN, ["--no-transfer"], "transfers between foundations are switched off"),
        (WIN, ["--reshuffles", 1], "no reshuffle is left"),
    ],
)
def test_verify_names_the_first_illegal_move_or_the_cards_left(cli, moves, options, verdict):
    status, out, _ = cli("verify", GAME, "--moves", "-", *options, input=format_moves(moves))
    assert status == 1
    assert re.search(f"Not a win: .*{verdict}", out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "17", "nowhere.txt"], "there is no file or game 'nowhere.txt'"),
        (["show", "-"], "standard input: line 1: '3-X' is not a card|is not a pile"),
        (["verify", "17", "--moves", "-"], "standard input: line 1: '3-X' is not a move"),
        (["verify", "17", "--moves", "nowhere.txt"], "cannot read nowhere.txt"),
        (["verify", "-", "--moves", "-"], "standard input can be read only once"),
        (["verify", "17"], "--moves"),
        (["play", "nowhere.txt"], "there is no file or game"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, arguments, message):
    status, out, err = cli(*arguments, input="3-X")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert re.search(message, err)
