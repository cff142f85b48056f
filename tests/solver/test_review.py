"""Reviews, the fewest reshuffles, and the bisection that finds both."""

from itertools import product
from random import Random

import pytest
from small_games import all_rules, brute_force, small_position, wins

from crescent_cli import RESHUFFLE, Board, Rules
from crescent_cli.solver.game_solver import Answer, Bisection
from crescent_cli.solver.review import Review, explain, review
from crescent_cli.solver.solve import Fewest, solve


class Oracle:
    """A solver of numbers: those below `turn` are winnable, and each takes its `cost` in nodes."""

    most_nodes, out_of_time = 50_000, False

    def __init__(self, turn, costs):
        self.turn, self.costs, self.asked = turn, costs, []

    def decide(self, index, nodes):
        self.asked.append(index)
        if self.costs.get(index, 0) > min(nodes, self.most_nodes):
            return Answer("unknown", [])
        return Answer("winnable" if index < self.turn else "unwinnable", [])


def test_bisection_leaves_open_only_what_the_limit_does():
    for turn, before, after in product(range(12), range(4), range(4)):
        hard = range(max(turn - before, 0), min(turn + after, 11))
        costs = dict.fromkeys(range(turn - 5, turn + 5), 5_000) | dict.fromkeys(hard, 10**6)
        bisection = Bisection(range(11), Oracle(turn, costs))
        bisection.narrow()
        assert (bisection.last_won + 1, bisection.first_lost) == (hard.start, hard.stop)


def test_one_large_search_settles_a_stretch_of_hard_losses():
    oracle = Oracle(3, dict.fromkeys(range(3, 9), 40_000))
    bisection = Bisection(range(11), oracle)
    bisection.narrow()
    assert (bisection.last_won, bisection.first_lost) == (2, 3)


def test_bisection_asks_little_and_stops_when_time_is_up():
    easy, late = Oracle(300, {}), Oracle(300, {500: 10**6})
    late.out_of_time = True
    Bisection(range(1000), easy).narrow()
    Bisection(range(1000), late).narrow()
    assert len(easy.asked) <= 10 and late.asked == [500]


@pytest.mark.parametrize("rules", all_rules([1]), ids=str)
def test_reviews_of_random_play_agree_with_brute_force(rules):
    rng, verdicts = Random(0), []
    while verdicts.count("thrown_away") < 2:
        start = small_position(rng, rules, False)
        board = start.copy()
        while board.legal_moves and len(board.history) < 12:
            board.play(rng.choice(board.legal_moves))
        found = review(start, board.history)
        verdicts.append(found.verdict)
        assert not found.undecided and not start.history
        if found.last_winnable is not None:
            assert wins(start, [*board.history[: found.last_winnable], *found.moves])
        if found.first_lost is not None:
            assert not brute_force(found.board_after(found.first_lost), 150)
    assert "unwinnable" in verdicts


@pytest.mark.parametrize(
    ("last_winnable", "first_lost", "verdict", "words"),
    [
        (1, 2, "thrown_away", ["Move 2 of 3, a reshuffle, lost the game.", "step is to reshuffle. It"]),
        (
            0,
            3,
            "thrown_away",
            ["One of moves 1 to 3 lost", "positions after moves 1 to 2: why.", "the start"],
        ),
        (None, 2, "unknown", ["lost by move 2, or could not be won", "any position up to move 1"]),
        (2, None, "unknown", ["whether the game can still be won", "the position after move 3"]),
        (None, None, "unknown", ["whether the game could be won"]),
        (None, 0, "unwinnable", ["no move lost it", " Because."]),
        (3, None, "winnable", ["can still be won after 3 moves"]),
    ],
)
def test_each_case_is_worded(last_winnable, first_lost, verdict, words):
    moves = [] if last_winnable is None else [RESHUFFLE]
    found = Review(
        Board.deal(0, rules=Rules(4)), (RESHUFFLE,) * 3, last_winnable, first_lost, "because", moves, "why"
    )
    assert found.verdict == verdict
    assert [each for each in words if each not in " ".join(explain(found))] == []


@pytest.mark.parametrize("rules", all_rules([1]), ids=str)
def test_the_fewest_reshuffles_agree_with_brute_force(rules):
    rng, needs = Random(1), set()
    while not {0, 1, 2} <= needs:
        board = small_position(rng, rules, False)
        solution = solve(board, nodes=300, fewest_reshuffles=True)
        low, high = solution.fewest
        if low != high:
            continue
        needs.add(high)
        assert solution.verdict == ("winnable" if high <= 1 else "unwinnable")
        assert wins(board, solution.moves) == (high <= 1)
        assert solution.moves.count(RESHUFFLE) == (high == 1)
        if high:
            board.reshuffles = high - 1
            assert not brute_force(board, 150)


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (0, 0, "It needs no reshuffle."),
        (2, 2, "2 reshuffles can win it, and it is proved that fewer cannot."),
        (4, 4, "4 reshuffles would win it"),
        (0, 1, "not proved the fewest: 0 might too."),
        (0, 3, "0 to 2 might too."),
        (2, None, "It needs at least 2 reshuffles. No win was found"),
        (10, None, "Even 9 reshuffles"),
    ],
)
def test_the_fewest_reshuffles_are_worded(low, high, words):
    assert words in Fewest(low, high).in_words(allowed=3)
