"""The search by cases leaves none out."""

import os
from collections import Counter
from functools import reduce
from itertools import count, islice

import pytest
from small_games import after, all_rules, brute_force, key, tight_positions, unanchored, wins

from crescent_cli import RESHUFFLE, Board, CrescentError, Rules
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.solver.limits import DEFAULT_MEMORY
from crescent_cli.solver.proofs.exact.search import ExactSearch
from scripts.studies import solve_by_cases as cases

pytestmark = pytest.mark.slow

POSITIONS = 12 * int(os.environ.get("CRESCENT_SOUNDNESS_SCALE", "1"))
LIMIT = 300


def stop_after(allowed):
    looks = count()
    return lambda: next(looks) >= allowed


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
def test_every_position_after_the_reshuffle_is_a_case_or_fails_the_anchor_rule(rules):
    boards, checked = tight_positions(rules, longest=13), 0
    while checked < POSITIONS:
        phase = whole_phase(board := next(boards))
        if phase and not any(each.won for each in phase):
            search, listed = ExactSearch(to_position(board), DEFAULT_MEMORY), []
            while not search.over:
                if (line := search.advance_in_phase(work=10)) is not None:
                    listed.append(reduce(after, to_moves(line), board))
            reshuffled = [after(each, RESHUFFLE) for each in phase if not unanchored(each)]
            expected = {key(each) for each in reshuffled if not unanchored(each)}
            assert search.lost and Counter(map(key, listed)) == Counter(expected), board
            checked += len(expected) > 1


def test_splitting_alone_agrees_with_brute_force(monkeypatch):
    monkeypatch.setattr(cases, "CASE_NODES", 0)
    monkeypatch.setattr(cases, "stuck_proof", lambda board: None)
    seen = Counter()
    for board in islice(tight_positions(Rules(2), longest=13), 4 * POSITIONS):
        if (winnable := brute_force(board, LIMIT)) is not None:
            answer = cases.by_cases(board, stop_after(LIMIT))
            assert answer.verdict in (("winnable", "unknown") if winnable else ("unwinnable",)), board
            assert wins(board, answer.moves) == (answer.verdict == "winnable")
            seen[answer.verdict] += 1
    assert min(seen["winnable"], seen["unwinnable"]) >= 2


def test_a_search_that_is_stopped_anywhere_proves_nothing():
    board, looks = Board.deal(1531555), count()
    assert cases.by_cases(board, lambda: next(looks) < 0).verdict == "unwinnable"
    for allowed in (0, 1, 2, next(looks) - 1):
        assert cases.by_cases(board, stop_after(allowed)).verdict == "unknown"


def test_a_search_that_runs_out_of_memory_proves_nothing(monkeypatch):
    monkeypatch.setattr(ExactSearch, "_double", lambda search, name: False)
    assert cases.by_cases(Board.deal(5116472), lambda: False).verdict == "unknown"


def test_a_line_that_does_not_win_is_an_error(monkeypatch):
    monkeypatch.setattr(cases, "to_moves", lambda codes: to_moves(codes)[:-1])
    with pytest.raises(CrescentError, match="failed its check"):
        cases.by_cases(Board.deal(17), lambda: False)
