"""Short wins."""

from statistics import mean

import pytest
from small_games import all_rules, wins

from crescent_cli import Board, Rules
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.game.rules import CARDS
from crescent_cli.solver.game_solver import GameSolver, shorten
from crescent_cli.solver.shortening import LONG_WASTE, MAX_LINE, QUICK, Attempt, shortened
from crescent_cli.solver.solve import solve


def won_deals(rules, count):
    boards = (Board.deal(index, seed=1002, rules=rules) for index in range(100))
    found = ((board, win) for board in boards if (win := GameSolver(140).decide(board).moves))
    return [next(found) for _ in range(count)]


def test_wins_are_short_and_repeat():
    boards = [Board.deal(index, seed=1002) for index in range(8)]
    lines = [solve(board).moves for board in boards]
    assert all(map(wins, boards, lines)) and mean(map(len, lines)) <= 160
    assert solve(boards[0], timeout=600).moves == lines[0]


@pytest.mark.slow
def test_short_works_harder():
    board = Board.deal(0, seed=1002)
    moves = solve(board, short=True).moves
    assert wins(board, moves) and len(moves) < min(len(solve(board).moves), 135)


@pytest.mark.slow
@pytest.mark.parametrize("index", [4, 9])
def test_short_is_never_longer_than_without_take_backs(index):
    board, stricter = Board.deal(index), Board.deal(index, rules=Rules(takeback=False))
    moves = solve(board, short=True).moves
    assert wins(board, moves) and len(moves) <= len(solve(stricter, short=True).moves)


@pytest.mark.slow
@pytest.mark.parametrize("rules", all_rules([0, 3, 9]), ids=str)
def test_a_win_never_grows_under_any_rules_or_from_any_point(rules):
    ((board, win),) = won_deals(rules, 1)
    for played in (0, len(win) // 2, len(win) - 1):
        later = board.copy()
        for move in win[:played]:
            later.play(move)
        moves = shorten(later, win[played:])
        assert wins(later, moves) and later.cards_left <= len(moves) <= len(win) - played


def test_effort_is_bounded_in_nodes():
    ((board, win),), meter = won_deals(Rules(), 1), new_meter(50)
    assert wins(board, shortened(board, win, QUICK.attempts, meter))
    assert 0 < meter["nodes"] <= 50


def test_a_beam_that_is_paid_to_waste_moves_stays_within_its_line(monkeypatch):
    ((board, win),) = won_deals(Rules(9), 1)
    monkeypatch.setattr("crescent_cli.solver.shortening.without_detours", lambda pos, moves: moves)
    padded = win * 4  # only its length matters
    moves = shortened(board, padded, (Attempt(8, price=-3, reserve=0),), new_meter())
    assert len(padded) > MAX_LINE
    assert moves == padded or (len(moves) < MAX_LINE and wins(board, moves))


@pytest.mark.slow
def test_a_win_that_a_quick_effort_leaves_long_gets_more():
    board = Board.deal(402, seed=1000)
    win = GameSolver().decide(board).moves
    assert (
        len(shorten(board, win)) <= CARDS + LONG_WASTE < len(shorten(board, win, QUICK._replace(rescue=None)))
    )
