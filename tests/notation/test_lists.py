"""Ranges, and lists of games, through `show`."""

import json
import re
from pathlib import Path

import pytest

from crescent_cli import Board, InputError
from crescent_cli.notation import lists
from crescent_cli.notation.games import MAX_GAMES
from crescent_cli.notation.inputs import load_game

PILES = [list(map(str, pile)) for pile in Board.deal(75).piles]


def shown(cli, *arguments, input=""):
    status, out, err = cli("show", *arguments, "--format", "json", input=input)
    assert (status, err) == (0, "")
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1-3", ["1", "2", "3"]),
        ("42:0-1", ["42:0", "42:1"]),
        ("42:0-42:1", ["42:0", "42:1"]),
        ("7 \u2013 7", ["7"]),
        ("pysol:31999-32000", ["pysol:31999", "pysol:32000"]),
        ("pysol:ms5-6", ["pysol:ms5", "pysol:ms6"]),
        ("0-1,reshuffles=1", ["0,reshuffles=1", "1,reshuffles=1"]),
        ("pysol:1234-5678-9012", ["pysol:1234-5678-9012"]),
    ],
)
def test_a_range_is_its_games_one_by_one(cli, text, names):
    games = shown(cli, text)
    assert [game["game"] for game in games] == names
    assert games == shown(cli, *names) == shown(cli, "--list", "-", input="\n".join(names))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5-3", "runs backwards"),
        ("pysol:5678-1234", "leave out the dash"),
        ("pysol:0-3", "at least 1"),
        (f"0-{MAX_GAMES}", "has 2,000,001 games; the limit is 2,000,000"),
        (f"{2**63 - 1}-{2**63}", "must be from 0 to"),
        ("1-2", "a range of 2 games: give just one"),
    ],
)
def test_a_wrong_range_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        load_game(text)


def test_a_file_whose_name_looks_like_a_range_is_still_a_file(cli):
    Path("1-2").write_text(str(Board.deal(75)))
    assert [game["piles"] for game in shown(cli, "1-2")] == [PILES]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# mine\r\n\r\n 75 \r\n",
        "75  # hard\n",
        "75,,\n,,\n",
        '"0:75"\n',
        "game\n0:75\n",
        ",".join(["0:75", "0", "75", "3", "True", "True", "", "", "", *map(" ".join, PILES)]),
        "deal\n75.0\n",
        "Seed;Deal;Won\n0;75;FALSE\n",
        "\tseed\tdeal\n0\t0\t75\n",
        '{"game": "0:75", "verdict": "winnable"}\n',
        json.dumps({"game": "1:15", "seed": 0, "deal": 75, "won_by": [], "piles": PILES}),
        json.dumps({"game": "0:75", "seed": None, "deal": 75, "won_by": [], "piles": PILES}),
        json.dumps({"game": "17", "piles": PILES}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_list_as_people_save_it(cli, text, encoding):
    games = shown(cli, "--list", "-", input=text.encode(encoding))
    assert [game["piles"] for game in games] == [PILES]


def test_a_tables_rules_go_with_its_games(cli):
    (game,) = shown(cli, "--list", "-", input="deal,reshuffles_allowed,transfer\n75,1,FALSE\n")
    assert (game["game"], game["reshuffles"]) == ("0:75,reshuffles=1,transfer=no", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n\n2\nthree\n", "line 4: there is no file or game 'three'"),
        ("1\n2\npysol:0\n", "line 3: a PySolFC game number is at least 1"),
        ("1\n-\n", "line 2: a list cannot name standard input"),
        ("1,reshuffles=1\n2,reshuffles=x\n", "line 2: the game"),
        ('{"game": "1"}\n{"game": \n', "line 2: .* is not a whole JSON object"),
        ('{"won": true}', "line 1: it names no game"),
        ("seed,deal\n0,1\n0,2,3\n", "line 3: it has 3 cells, but the header has 2"),
        ("seed,deal\n,1\n", "line 2: it names no game"),
    ],
)
@pytest.mark.parametrize("command", ["show", "solve", "simulate"])
def test_a_bad_line_is_named_before_anything_is_done(cli, command, text, message):
    Path("list.txt").write_text(text)
    status, out, err = cli(command, "--list", "list.txt")
    assert (status, out, [path.name for path in Path().iterdir()]) == (2, "", ["list.txt"])
    assert re.match(f"Error: list.txt: {message}", err)


@pytest.mark.parametrize("text", ["1\n2\n3\n4\n", "1-2\n3-4\n", "\n" * 7])
def test_a_list_past_the_limit_is_refused(cli, monkeypatch, text):
    monkeypatch.setattr(lists, "MAX_GAMES", 3)
    assert len(shown(cli, "--list", "-", input="game\n1\n2\n3\n")) == 3
    status, _, err = cli("show", "--list", "-", input=text)
    assert status == 2 and "more than 3 games" in err


def test_games_must_be_named_and_standard_input_is_read_once(cli):
    assert "Missing argument" in cli("show").err
    assert "- is given twice" in cli("show", "-", "--list", "-").err
    assert cli("show", "--list", "-") == (0, "", "")
