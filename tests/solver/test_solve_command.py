import json
from unittest.mock import Mock

import pytest
from small_games import wins

from crescent_cli import Board, Move
from crescent_cli.runs.workers import calls


def test_json_has_a_line_for_each_game_in_order(cli):
    result = cli("solve", "1000:3", "1000:0", "--format", "json", "--no-transfer")
    first, second = map(json.loads, result.out.splitlines())
    assert (result.status, first["game"], second["game"]) == (0, "1000:3", "1000:0")
    assert (first["verdict"], first["transfer"], first["takeback"]) == ("winnable", False, True)
    assert first["nodes"] > 0 and first["seconds"] > 0 and first["reason"]
    assert wins(Board.deal(3, seed=1000), map(Move.parse, first["moves"]))


@pytest.mark.parametrize("form", ["text", "moves"])
def test_printed_moves_read_back_as_a_win(cli, form):
    printed = cli("solve", "pysol:123456", "--format", form).out
    assert cli("verify", "pysol:123456", "--moves", "-", input=printed).status == 0
    assert (" onto " in printed) == (form == "text")


def test_a_part_played_board_is_solved_under_its_own_rules(cli):
    board = Board.deal(3, seed=1000)
    board.takeback = False
    for _ in range(5):
        board.play(board.legal_moves[0])
    answer = json.loads(cli("solve", "-", "--format", "json", input=str(board)).out)
    assert not answer["takeback"] and wins(board, map(Move.parse, answer["moves"]))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["1000:0", "--reshuffles", 0], "is unwinnable: hearts cannot finish. They need a finisher"),
        (["1000:196", "--reshuffles", 0], "cannot finish. The cards get in each other's way"),
        (
            ["1000:3", "--nodes", 5, "--memory", "0.5 GiB"],
            "is unknown: the search reached the limit of 5 nodes",
        ),
    ],
)
def test_other_verdicts_give_their_reason_and_exit_0(cli, arguments, words):
    text, moves = cli("solve", *arguments), cli("solve", *arguments, "--format", "moves")
    assert (text.status, moves.status) == (0, 0)
    assert words in text.out
    rules = "reshuffles: 0\n" if "--reshuffles" in arguments else ""
    assert moves.out == f"# {text.out.splitlines()[0]}\n{rules}"


def test_html_is_written_to_out(cli, tmp_path):
    assert cli("solve", "1000:3", "--format", "html", "--out", "win.html")[:2] == (0, "")
    assert "Winnable: won in" in (tmp_path / "win.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--nodes", "0"],
        ["--timeout", "0"],
        ["--timeout", "nan"],
        ["--memory", "lots"],
        ["--memory", "512"],
        ["--memory", "9TB"],
        ["--out", "missing/file"],
        ["no-such-file"],
    ],
    ids=" ".join,
)
def test_bad_input_gets_one_line_before_any_work(cli, arguments):
    status, out, err = cli("solve", "17", *arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)


def test_fewest_reshuffles_for_a_won_game_and_a_lost_one(cli):
    arguments = ("solve", "1000:0", "--fewest-reshuffles")
    won, lost = (json.loads(cli(*arguments, "--reshuffles", n, "--format", "json").out) for n in (3, 0))
    assert (won["fewest_low"], won["fewest_high"], won["moves"].count("reshuffle")) == (1, 1, 1)
    assert (lost["verdict"], lost["moves"], lost["fewest_low"], lost["fewest_high"]) == (
        "unwinnable",
        [],
        1,
        1,
    )
    text = cli(*arguments).out
    assert "proved that fewer cannot" in text
    assert cli("verify", "1000:0", "--reshuffles", 1, "--moves", "-", input=text).status == 0


def test_fewest_reshuffles_within_a_limit_too_low_to_find_any(cli):
    found = json.loads(cli("solve", "1000:3", "--fewest-reshuffles", "--nodes", 2, "--format", "json").out)
    assert (found["verdict"], found["fewest_low"], found["fewest_high"]) == ("unknown", 0, None)


@pytest.mark.slow
def test_workers_give_the_same_answers_in_the_same_order(cli, monkeypatch):
    def answers(*options):
        lines = cli("solve", "1000:9", "1000:0-11", "--format", "json", *options).out.splitlines()
        return [json.loads(line) | {"seconds": None} for line in lines]

    alone = answers("--workers", 1)
    pools = Mock(wraps=calls.in_order)
    monkeypatch.setattr(calls, "in_order", pools)
    monkeypatch.setattr("crescent_cli.cli.solving.WORTH_WORKERS_SECONDS", 0)
    assert answers("--workers", 2) == alone and pools.called
    assert [each["game"] for each in alone] == [f"1000:{deal}" for deal in (9, *range(12))]
