"""Bounds on the search, and the solver as a policy."""

import _thread
import threading

import numpy as np
import pytest
from small_games import wins

from crescent_cli import Board, Rules
from crescent_cli.game.outcomes import NULL, UNKNOWN, UNWINNABLE, WON
from crescent_cli.policies.builtin import Solver
from crescent_cli.policies.players import make_players
from crescent_cli.solver.limits import MIN_MEMORY
from crescent_cli.solver.solve import solve

SEED, DEALS, RULES = 1000, np.arange(180, 220), Rules(0)
HARD = Board.deal(988, seed=1000, rules=Rules(0, transfer=False))


def solver(**values):
    return make_players([Solver(**values)], [], RULES)[0]


def outcomes(nodes, deals=DEALS):
    return solver(nodes=nodes).play(SEED, deals, RULES)


def test_a_larger_budget_keeps_every_decided_row():
    small, large = outcomes(300), outcomes(4000)
    decided = small["end"] != UNKNOWN
    assert small[decided].tolist() == large[decided].tolist()
    assert (large["end"] != UNKNOWN).sum() > decided.sum()
    assert set(small["nodes"][~decided]) == {300}
    assert set(large[large["end"] != WON][["moves", "cards_left", "reshuffles_used"]].tolist()) == {
        (NULL,) * 3
    }


def test_a_budget_of_exactly_the_nodes_used_decides_the_same():
    rows = outcomes(4000)
    assert ((rows["end"] == UNWINNABLE) & (rows["nodes"] > 0)).any()
    for deal, row in zip(DEALS, rows.tolist(), strict=True):
        nodes = row[0]
        if 0 < nodes < 4000:
            assert outcomes(nodes, np.array([deal])).tolist() == [row]
            assert outcomes(nodes - 1, np.array([deal]))["end"] == UNKNOWN


def test_rows_do_not_depend_on_the_deals_before():
    assert outcomes(1000, DEALS[::-1]).tolist() == outcomes(1000).tolist()[::-1]


def test_a_recorded_game_matches_its_row_and_solve():
    board = Board.deal(3, seed=SEED)
    outcome, moves = solver().record(SEED, 3, Rules())
    assert outcome.tolist() == solver().play(SEED, np.array([3]), Rules())[0].tolist()
    assert wins(board, moves) and outcome["moves"] == len(moves)
    assert solve(board).nodes == outcome["nodes"] and len(solve(board).moves) <= len(moves)


@pytest.mark.parametrize(
    ("policy", "version", "inherits"),
    [
        ("solver:nodes=99,memory=1024", Solver.version, True),
        ("solver:nodes=101,memory=1024", Solver.version, False),
        ("solver:nodes=99,memory=512", Solver.version, False),
        ("solver:nodes=99,memory=1024", "0", False),
        ("other:nodes=99,memory=1024", Solver.version, False),
        ("solver", Solver.version, False),
    ],
)
def test_rows_are_inherited_only_from_the_same_search_with_fewer_nodes(policy, version, inherits):
    assert solver(nodes=100).inherits_from(policy, version) == inherits


@pytest.mark.parametrize(
    ("bounds", "words"),
    [
        ({"nodes": 50}, "the limit of 50 nodes"),
        ({"timeout": 0.01}, "the time limit of 0.01 s"),
        ({"memory": MIN_MEMORY // 32}, "the memory limit of 1 MB"),
    ],
)
def test_unknown_says_which_bound_was_reached(bounds, words):
    solution = solve(HARD, **bounds)
    assert (solution.verdict, solution.moves) == ("unknown", [])
    assert solution.reason == f"the search reached {words}"


def test_ctrl_c_stops_the_search():
    def interrupt(nodes):
        if nodes:
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        solve(HARD, timeout=60, progress=interrupt)
    for thread in threading.enumerate():
        if thread.name == "solver":
            thread.join(30)
            assert not thread.is_alive()
