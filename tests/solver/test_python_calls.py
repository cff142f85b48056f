"""`solve` and `review` from Python."""

import json

import pytest

import crescent_cli
from crescent_cli import Board, InputError, Rules, review, solve

pytestmark = pytest.mark.slow


def test_solve_and_review_give_what_the_commands_do(cli):
    def same(fields, *command, input=""):
        printed = json.loads(cli(*command, "--format", "json", input=input).out)
        return {**fields, "game": printed["game"], "seconds": 0} == {**printed, "seconds": 0}

    lost = solve(Board.deal(3279))
    assert lost["cause"] == "no_anchor" and same(lost, "solve", 3279)
    assert solve(Board.deal(26843))["cause"] == "no_anchor_in_time"
    assert solve(Board.deal(74, rules=Rules(0)))["cause"] == "no_room"
    assert solve(Board.deal(1202, rules=Rules(1)))["cause"] == "stuck_cards"
    assert same(review(Board.deal(17), "3-8 reshuffle"), "review", 17, "--moves", "-", input="3-8 reshuffle")
    assert review(Board.deal(17), "1. 3 to 8, reshuffle # early")["played"] == 2
    with pytest.raises(crescent_cli.IllegalMoveError, match=r"move 2 \(1-1\)"):
        review(Board.deal(17), ["3-8", "1-1"])
    for moves in (crescent_cli.RESHUFFLE, None, b"3-8"):
        with pytest.raises(InputError, match="moves must be a list"):
            review(Board.deal(17), moves)
    for wrong in ({"board": 17}, {"nodes": 0}, {"timeout": "soon"}):
        with pytest.raises(InputError, match=f"(?i){next(iter(wrong))}"):
            solve(**{"board": Board.deal(17), **wrong})
