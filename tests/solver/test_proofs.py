"""Losses are claimed only where there is no win."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from shortcuts import LIMIT, SHORTCUTS
from small_games import (
    LONG_SUIT,
    all_rules,
    board_with,
    brute_force,
    odd_boards,
    small_position,
    unfinishable,
    wins,
)
from support import board_from, vectors

from crescent_cli import Board, Card, Rules
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, KING, SUITS
from crescent_cli.game.shuffle import mix
from crescent_cli.solver.limits import DEFAULT_MEMORY, MEGABYTE
from crescent_cli.solver.proofs.exact import tables
from crescent_cli.solver.proofs.exact.search import ExactSearch
from crescent_cli.solver.solve import solve

TRAPS = {trap["shortcut"]: trap for trap in vectors("traps")}


def to_board(vector):
    return board_from(vector["position"], vector["transfer"], vector["takeback"])


def searched(board, work=300_000, memory=DEFAULT_MEMORY):
    search = ExactSearch(to_position(board), memory)
    search.advance(work)
    return search


def check_against(board, winnable):
    """The whole solver, and the exact search alone, since the beam would hide a win that it misses."""
    assert solve(board).verdict == ("winnable" if winnable else "unwinnable"), board
    search = searched(board)
    assert not (search.lost if winnable else search.won), board
    assert not search.won or wins(board, to_moves(search.line())), board
    return search


@pytest.mark.slow
def test_every_endgame_gets_its_verdict():
    endgames = vectors("endgames")
    searches = [check_against(to_board(each), each["verdict"] == "winnable") for each in endgames]
    assert sum(search.over for search in searches) >= 0.95 * len(endgames)


@pytest.mark.slow
@pytest.mark.parametrize("rules", all_rules([0, 1, 2]), ids=str)
def test_small_positions_agree_with_brute_force(rules):
    rng, judged = Random(str(rules)), Counter()
    while min(judged[long_suit, winnable] for long_suit in (False, True) for winnable in (False, True)) < 2:
        long_suit = min(judged[False, False], judged[False, True]) >= 2
        board = small_position(rng, rules, long_suit)
        longest = max(Counter(card.suit for pile in board.piles for card in pile).values())
        assert not long_suit or longest >= LONG_SUIT
        if (winnable := brute_force(board, limit=250)) is not None:
            assert check_against(board, winnable).over or (winnable and rules.reshuffles)
            judged[long_suit, winnable] += 1


@pytest.mark.parametrize("name", SHORTCUTS)
def test_the_checks_catch_each_unsound_shortcut(name):
    board = to_board(TRAPS[name])
    assert brute_force(board, LIMIT) is True
    assert SHORTCUTS[name](board) is False
    assert check_against(board, winnable=True).won


def known_wins():
    for vector in [each for each in vectors("pysolfc_deals") if each.get("win")][:3]:
        yield (
            Board([[CARDS_BY_NAME[name] for name in pile] for pile in vector["piles"]]),
            vector["win"].split(),
        )
    for rules in all_rules([0, 1, 3]):
        boards = (Board.deal(index, seed=1001, rules=rules) for index in range(500))
        solutions = ((board, solve(board, nodes=500)) for board in boards if not unfinishable(board))
        yield next((board, each.moves) for board, each in solutions if each.moves)


@pytest.mark.slow
def test_no_position_on_a_winning_line_is_called_lost():
    for board, moves in known_wins():
        for move in moves:
            assert not searched(board, work=1500).lost, board
            board.play(move)
        assert board.won


@pytest.mark.parametrize(
    ("piles", "reshuffles", "suits"),
    [
        (["KH QH"], 0, ""),
        (["QH KH"], 0, "H"),
        (["KS QS KH", "QH"], 0, ""),
        (["QS KH", "QH KS"], 0, "HS"),  # each suit waits for the other
        (["KC QC KD", "QD KH", "QH QS KS"], 0, "S"),
        (["QH JH KH"], 1, ""),  # the King may be put on the Queen
        (["JH KH QH"], 1, ""),  # the reshuffle takes the Jack from under it
        (["JH QH KH"], 1, "H"),
        (["JH TH 9H QH KH"], 2, ""),
        (["TH JH 9H QH KH"], 2, "H"),
    ],
)
def test_the_finisher_rule(piles, reshuffles, suits):
    assert unfinishable(board_with(piles, reshuffles)) == suits


def test_the_finisher_rule_settles_most_deals_without_reshuffles():
    lost = sum(bool(unfinishable(Board.deal(index, seed=1001, rules=Rules(0)))) for index in range(400))
    assert 0.7 < lost / 400 < 0.82


def test_rows_whose_hashes_collide_stay_apart():
    rows = np.zeros(8, np.dtype([("first", np.int64), ("second", np.int64)]))
    # The hash is mix(mix(first) + second), so all these rows have the same one.
    rows["first"] = range(len(rows))
    rows["second"] = np.array([-mix(first) % 2**64 for first in range(len(rows))], np.uint64).view(np.int64)
    slots = np.full(16, tables.NONE, tables.SLOT)
    tables.index_rows(rows, slots, 2, len(rows))
    assert slots[: len(rows)].tolist() == list(range(len(rows)))


def test_pauses_do_not_change_the_search():
    board = to_board(TRAPS["only steps and reshuffles"])
    whole, paused = searched(board, 10**7), searched(board, 0)
    while not paused.over:
        paused.advance(7)
    assert whole.won and paused.work == whole.work
    assert paused.line().tolist() == whole.line().tolist()


def test_the_exact_search_stops_within_its_memory():
    search = searched(Board.deal(0, seed=1001), 10**9, MEGABYTE // 4)
    assert search.full and not search.lost
    assert search.memory <= MEGABYTE // 4


@pytest.mark.parametrize("rules", all_rules([0, 9]), ids=str)
def test_odd_boards_stay_within_the_exact_searchs_buffers(rules):
    searches = [(board, searched(board, work=20_000)) for board in odd_boards(rules)]
    assert all(wins(board, to_moves(search.line())) for board, search in searches if search.won)
    assert any(search.won for _, search in searches)


def test_a_won_game_is_winnable_with_no_moves():
    board = Board(
        [[]] * 16, up=[Card(KING, suit) for suit in SUITS], down=[Card(ACE, suit) for suit in SUITS]
    )
    assert (solve(board).verdict, solve(board).moves) == ("winnable", [])
