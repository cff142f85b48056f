"""The search by cases leaves none out."""

import os
from collections import Counter
from functools import reduce
from itertools import islice
from unittest.mock import Mock

import pytest
from small_games import after, all_rules, brute_force, key, tight_positions, unfinishable, wins

from crescent_cli import RESHUFFLE, Board, Rules
from crescent_cli.engine.convert import layout_to_board, to_moves, to_position
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.solver import cases, stages
from crescent_cli.solver.cases import Cases
from crescent_cli.solver.findings import lost_by
from crescent_cli.solver.limits import DEFAULT_MEMORY
from crescent_cli.solver.proofs.exact.search import ExactSearch
from crescent_cli.solver.proofs.stuck import stuck_proof
from crescent_cli.solver.solve import solve

pytestmark = pytest.mark.slow

POSITIONS = 12 * int(os.environ.get("CRESCENT_SOUNDNESS_SCALE", "1"))
LIMIT = 300


def undecided(case):
    return None


def by_stuck_cards(case):
    return lost_by(stuck_proof(case))


def by_cases(board, judge, meter=None, memory=DEFAULT_MEMORY):
    return Cases(board, judge, new_meter() if meter is None else meter, memory).advance(10**9)


def whole_phase(board):
    """Every position that single moves reach before a reshuffle. None if there are too many."""
    boards, seen = [board], {key(board)}
    for each in boards:
        for child in (after(each, move) for move in each.legal_moves if move != RESHUFFLE):
            if key(child) not in seen:
                seen.add(key(child))
                boards.append(child)
        if len(boards) > LIMIT:
            return None
    return boards


@pytest.mark.parametrize("rules", all_rules([2]), ids=str)
def test_every_position_after_the_reshuffle_is_a_case_or_fails_the_finisher_rule(rules):
    boards, checked = tight_positions(rules, longest=13), 0
    while checked < POSITIONS:
        phase = whole_phase(board := next(boards))
        if phase and not any(each.won for each in phase):
            search, listed = ExactSearch(to_position(board), DEFAULT_MEMORY), []
            while not search.over:
                if (layout := search.advance_in_phase(work=10)) is not None:
                    listed.append(reduce(after, to_moves(search.line()), board))
                    assert layout_to_board(layout, rules) == listed[-1]
            reshuffled = [after(each, RESHUFFLE) for each in phase if not unfinishable(each)]
            expected = {key(each) for each in reshuffled if not unfinishable(each)}
            assert search.lost and Counter(map(key, listed)) == Counter(expected), board
            checked += len(expected) > 1


def test_splitting_alone_agrees_with_brute_force():
    seen = Counter()
    for board in islice(tight_positions(Rules(2), longest=13), 4 * POSITIONS):
        if (winnable := brute_force(board, LIMIT)) is not None:
            # A loss must be proved. A win may be missed, and most of those use up any budget.
            finding = by_cases(board, undecided, new_meter((4 if winnable else 20) * LIMIT))
            if winnable:
                assert finding is None or wins(board, to_moves(finding.moves)), board
            else:
                assert finding.lost, board
            seen[finding and finding.lost] += 1
    assert min(seen[True], seen[False]) >= 2


def test_a_search_that_is_stopped_anywhere_proves_nothing():
    board, meter = Board.deal(1531555), new_meter()
    assert by_cases(board, by_stuck_cards, meter).lost
    for nodes in (0, 1, 9, int(meter["nodes"]) // 2, int(meter["nodes"]) - 1):
        assert by_cases(board, by_stuck_cards, new_meter(nodes)) is None


def test_a_listing_that_runs_out_of_memory_proves_nothing(monkeypatch):
    monkeypatch.setattr(ExactSearch, "_double", lambda search, name: False)
    assert by_cases(Board.deal(5116472), by_stuck_cards) is None


def test_an_open_case_that_is_left_out_proves_nothing(monkeypatch):
    def is_lost_only_by_splitting(board):
        judge = Mock(side_effect=undecided)
        finding = by_cases(board, judge, new_meter(LIMIT))
        return finding and finding.lost and judge.called

    board = next(filter(is_lost_only_by_splitting, tight_positions(Rules(2), longest=13)))
    monkeypatch.setattr(cases, "KEPT_SHARE", 0)
    assert by_cases(board, undecided) is None


@pytest.mark.parametrize("deal", [1531555, 5116472])
def test_the_solver_settles_a_deal_by_cases_and_says_why(deal):
    solution = solve(Board.deal(deal))
    assert solution.verdict == "unwinnable" and solution.cause and "cannot" in solution.reason


def test_the_solver_wins_by_cases_too(monkeypatch):
    monkeypatch.setattr(stages, "_stages", lambda: [stages.Stage(case_nodes=10**5)])
    board = Board.deal(7, seed=1000)
    assert wins(board, solve(board).moves)
