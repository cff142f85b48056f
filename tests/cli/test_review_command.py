import json
from pathlib import Path

import pytest
from positions import endgame

from crescent_cli import Board, Rules

ENDGAME = "reshuffles: 0\nup: KC KD JH KS\ndown: AC AD 2H AS\n1: AH KH\n2: QH\n" + "".join(
    f"{pile}: -\n" for pile in range(3, 17)
)
LOSS = "1-2 1-2 2-downH"  # the second move empties the only pile that could take the King off the Queen
WIN = "2-upH 1-upH 1-downH"


@pytest.fixture
def review(cli, tmp_path):
    def run(moves, *options, board=ENDGAME):
        (tmp_path / "board.txt").write_text(str(board))
        return cli("review", "board.txt", "--moves", "-", *options, input=moves)

    return run


@pytest.mark.parametrize(
    ("moves", "verdict", "last_winnable", "first_lost", "length"),
    [
        (LOSS, "thrown_away", 1, 2, 4),
        (WIN, "won", 3, None, 0),
        ("1-2", "winnable", 1, None, 4),
        ("", "winnable", 0, None, 3),
    ],
)
def test_json(review, moves, verdict, last_winnable, first_lost, length):
    status, out, _ = review(moves, "--format", "json")
    found = json.loads(out)
    assert (status, found["verdict"], found["exact"]) == (0, verdict, True)
    assert (found["last_winnable"], found["first_lost"]) == (last_winnable, first_lost)
    assert len(found["moves"]) == length and found["reason"]


def test_a_game_lost_from_the_deal(cli):
    arguments = ("review", "1000:0", "--reshuffles", 0, "--moves", "-")
    found = json.loads(cli(*arguments, "--format", "json").out)
    assert (found["last_winnable"], found["first_lost"], found["moves"]) == (None, 0, [])
    assert "could not be won from the start" in cli(*arguments).out


def test_text_names_the_move_and_numbers_the_better_line_from_it(review):
    out = review(LOSS).out
    assert "Move 2 of 3, 1-2 (AH onto KH), lost the game." in out
    assert "\n1: AH\n2: QH KH\n" in out and "\n2. 2-1 " in out


def test_the_move_file_wins_from_the_start(review, cli):
    assert cli("verify", "board.txt", "--moves", "-", input=review(LOSS, "--format", "moves").out).status == 0


def test_the_page_is_written_to_out(review, tmp_path):
    assert review(LOSS, "--format", "html", "--out", "review.html")[:2] == (0, "")
    assert "lost the game" in (tmp_path / "review.html").read_text(encoding="utf-8")


def test_a_limit_leaves_a_range_and_says_so(review):
    board = Board.deal(3, seed=1000)
    out = review(str(board.legal_moves[0]), "--nodes", 2, board=board).out
    assert "could not decide" in out and "the limit of 2 nodes" in out and "raise --nodes" in out


def test_an_illegal_move_is_named(review):
    status, out, err = review("1-2 1-upH")
    assert (status, out) == (1, "") and "move 2 (1-upH" in err


@pytest.mark.parametrize("command", [["solve"], ["review", "--moves", "-"]], ids=lambda words: words[0])
def test_face_down_games_need_every_card(cli, tmp_path, command):
    assert "sees every card" in cli(*command, "1000:3", "--face-down").out
    (tmp_path / "seen.txt").write_text(str(Board.deal(3, rules=Rules(face_down=True)).view()))
    status, out, err = cli(*command, "seen.txt")
    assert (status, out) == (2, "") and "needs every card" in err and "80 unseen" in err


def test_a_record_that_names_every_card_is_reviewed_from_a_board_of_unseen_ones(cli):
    start = Board.parse(f"face-down: yes\n{endgame('KH QH JH', up='TH')}").view()
    Path("start.txt").write_text(str(start))
    status, out, _ = cli("review", "start.txt", "--moves", "-", input="1-upH 1=QH 1-upH 1=KH")
    assert status == 0 and "can still be won after 2 moves" in out
    status, _, err = cli("review", "start.txt", "--moves", "-", input="1-upH 1=QH")
    assert status == 2 and "has 1 unseen" in err
