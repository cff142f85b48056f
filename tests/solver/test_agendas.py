"""Wins by way of an agenda."""

from itertools import count, islice

import pytest
from small_games import all_rules, odd_boards, unfinishable, wins

from crescent_cli import RESHUFFLE, Board, Rules
from crescent_cli.engine.convert import to_moves
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.solver.agendas.search import carry_out, tries
from crescent_cli.solver.proofs.room.outlines import members
from crescent_cli.solver.proofs.room.search import RoomTest


def first_win(board, most_tries=2):
    lines = islice(tries(RoomTest(board), new_meter()), most_tries)
    return next((to_moves(line) for line in lines if line is not None), None)


@pytest.mark.slow
@pytest.mark.parametrize("rules", [*all_rules([0]), Rules(1)], ids=str)
def test_its_wins_replay(rules):
    boards = (Board.deal(index, seed=1004, rules=rules) for index in count())
    results = ((board, first_win(board)) for board in boards if not unfinishable(board))
    board, moves = next(pair for pair in islice(results, 20) if pair[1])
    assert wins(board, moves)


@pytest.mark.parametrize(("deal", "reshuffles"), [(39, 0), (301, 0), (2470, 1)])
def test_it_wins_deals_that_narrow_beams_miss(deal, reshuffles):
    board = Board.deal(deal, rules=Rules(reshuffles))
    assert wins(board, first_win(board, most_tries=6))


def test_a_dig_removes_the_chains_that_are_due_before_the_reshuffle():
    board = Board.deal(2470, rules=Rules(1))
    test = RoomTest(board)
    outline = next(test.passing(new_meter()))
    moves = to_moves(carry_out(board, outline, 0, new_meter()))
    due = [test.chains[number].base for number in members(outline.due)]
    for move in moves:
        board.play(move)
    assert due and RESHUFFLE not in moves
    assert all(
        len(board.pile(base.pile)) <= base.height or board.pile(base.pile)[base.height] != base.card
        for base in due
    )


@pytest.mark.parametrize("reshuffles", [0, 1])
def test_odd_boards_stay_within_the_buffers(reshuffles):
    results = [(board, first_win(board, most_tries=1)) for board in odd_boards(Rules(reshuffles))]
    assert all(wins(board, moves) for board, moves in results if moves)
    assert any(moves for _, moves in results)
