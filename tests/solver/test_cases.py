"""The search by cases leaves none out."""

import importlib
import os
from collections import Counter
from itertools import count, islice
from random import Random

import pytest
from small_games import after, all_rules, brute_force, key, tight_position, unanchored, wins
from support import ROOT

from crescent_cli import RESHUFFLE, Board, Rules

pytestmark = pytest.mark.slow

POSITIONS = 12 * int(os.environ.get("CRESCENT_SOUNDNESS_SCALE", "1"))
LIMIT = 300


@pytest.fixture
def cases(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module("solve_by_cases")


def positions(rules):
    rng = Random(str(rules))
    return (board for _ in count() if not unanchored(board := tight_position(rng, rules, longest=13)))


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
def test_every_position_after_the_reshuffle_is_a_case_or_fails_the_anchor_rule(cases, rules):
    boards, checked = positions(rules), 0
    while checked < POSITIONS:
        phase = whole_phase(board := next(boards))
        if phase and not any(each.won for each in phase):
            search, listed = cases.PhaseSearch(board), []
            while not search.over:
                listed += filter(None, [search.take_turn()])
            reshuffled = [after(each, RESHUFFLE) for each in phase if not unanchored(each)]
            expected = {key(each) for each in reshuffled if not unanchored(each)}
            assert search.lost and Counter(map(key, listed)) == Counter(expected), board
            checked += len(expected) > 1


def test_splitting_alone_agrees_with_brute_force(cases, monkeypatch):
    monkeypatch.setattr(cases, "CASE_NODES", 0)
    monkeypatch.setattr(cases, "stuck_proof", lambda board: None)
    seen = Counter()
    for board in islice(positions(Rules(2)), 4 * POSITIONS):
        if (winnable := brute_force(board, LIMIT)) is not None:
            answer = cases.by_cases(board, stop_after(LIMIT))
            assert answer.verdict in (("winnable", "unknown") if winnable else ("unwinnable",)), board
            assert wins(board, answer.moves) == (answer.verdict == "winnable")
            seen[answer.verdict] += 1
    assert min(seen["winnable"], seen["unwinnable"]) >= 2


def test_a_search_that_is_stopped_anywhere_proves_nothing(cases):
    board, looks = Board.deal(1531555), count()
    assert cases.by_cases(board, lambda: next(looks) < 0).verdict == "unwinnable"
    for allowed in (0, 1, 2, next(looks) - 1):
        assert cases.by_cases(board, stop_after(allowed)).verdict == "unknown"


def test_a_search_that_runs_out_of_memory_proves_nothing(cases, monkeypatch):
    monkeypatch.setattr(cases.PhaseSearch, "_double", lambda search, name: False)
    assert cases.by_cases(Board.deal(5116472), lambda: False).verdict == "unknown"
