"""The proof that plays one suit alone."""

from functools import cache
from random import Random

import pytest
from small_games import all_rules, brute_force, small_position

from crescent_cli import Board, Card, Rules
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.solver.game_solver import GameSolver
from crescent_cli.solver.limits import MIN_MEMORY
from crescent_cli.solver.proofs import lone_suit
from crescent_cli.solver.proofs.lone_suit import lone_suit_proof

# The clubs are all in pile 3, and each reshuffle brings up one that has nowhere to go.
STUCK_CLUBS = """
reshuffles: 2
up: 8C KD KH JS
down: AC AD AH AS
1: QS
2: KS
3: QC JC TC 9C KC
""" + "".join(f"{pile}: -\n" for pile in range(4, 17))


def proof(board, nodes=200):
    return lone_suit_proof(board, new_meter(), nodes, MIN_MEMORY)


def clubs_among_kings(rng, rules):
    """Only the clubs are hard to clear, and two Kings decide which card a reshuffle brings up."""
    piles = [[Card(13, "D")], [Card(13, "H")], []]
    for rank in rng.sample(range(7, 14), 7):
        rng.choice(piles).append(Card(rank, "C"))
    up, down = [Card(6, "C"), Card(12, "D"), Card(12, "H"), Card(13, "S")], [Card(1, suit) for suit in "CDHS"]
    return Board([*piles, *[[]] * 13], up=up, down=down, rules=rules)


@cache
def small_boards():
    rng, every = Random(0), all_rules([0, 1, 2, 3, 9])
    mixed = [small_position(rng, rules, False) for rules in every for _ in range(25)]
    return [clubs_among_kings(rng, rules) for rules in all_rules([1, 2]) for _ in range(25)] + mixed


def test_it_names_the_cards_that_stay():
    board = Board.parse(STUCK_CLUBS)
    assert proof(board) == ("C", {3: list(board.pile(3))})
    board.reshuffles = 4
    assert proof(board) is None and brute_force(board, 10_000)


def test_brute_force_agrees():
    lost = [board for board in small_boards() if proof(board, nodes=10)]
    verdicts = [brute_force(board, 150) for board in lost]
    assert True not in verdicts
    assert sum(won is False and board.reshuffles > 0 for board, won in zip(lost, verdicts, strict=True)) > 30


def test_brute_force_catches_a_blank_too_few(monkeypatch):
    sound = lone_suit._lone_suit

    def shallow(board, suit, piles):
        board = board.copy()
        board.reshuffles -= 1
        lone = sound(board, suit, piles)
        lone["reshuffles"] += 1
        return lone

    monkeypatch.setattr(lone_suit, "_lone_suit", shallow)
    assert any(proof(board, nodes=10) and brute_force(board, 2000) for board in small_boards()[:200])


@pytest.mark.slow
@pytest.mark.parametrize("rules", all_rules([2, 9]), ids=str)
def test_no_position_along_a_win_is_lost(rules):
    boards = (Board.deal(index, seed=1002, rules=rules) for index in range(100))
    board, moves = next((board, moves) for board in boards if (moves := GameSolver(300).decide(board).moves))
    for move in moves:
        assert proof(board, nodes=2) is None
        board.play(move)


def test_it_stops_at_the_meter_and_when_its_table_is_full():
    board, meter = Board.parse(STUCK_CLUBS), new_meter(2)
    assert lone_suit_proof(board, meter, 100, MIN_MEMORY) is None and meter["nodes"] == 2
    assert lone_suit_proof(board, new_meter(), 100, 1000) is None


def test_the_tallest_pile_fits():
    clubs = [Card(rank, "C") for rank in [*range(13, 1, -1), *range(1, 13)]]
    blanks = [Card(rank, "D") for rank in range(5, 14)]
    up, down = [Card(4, "D"), Card(13, "H"), Card(13, "S")], [Card(1, suit) for suit in "DHS"]
    board = Board([blanks + clubs, *[[]] * 15], up=up, down=down, rules=Rules(9))
    assert proof(board) is None
