"""Steps, the score, and the players built on them."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from positions import any_position, endgame, layout

from crescent_cli import RESHUFFLE, Board, Card, Rules, score, steps
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.engine.search.wins import WinSearch
from crescent_cli.engine.steps import StepLimits
from crescent_cli.game.outcomes import ENDS, WON
from crescent_cli.policies.players import make_players

SEED = 5000


def chains(board):
    def neighbours(a, b):
        return a.suit == b.suit and (a.rank - b.rank) % 13 in (1, 12)

    piles = [pile for pile in board.piles if pile]
    return sum(1 + sum(not neighbours(*pair) for pair in itertools.pairwise(pile)) for pile in piles)


def after(board, moves):
    board = board.copy()
    for move in moves:
        board.play(move)
    return board


def player(policy="expert", strategy="when-stuck"):
    return make_players([policy], [strategy], Rules())[0]


def wins(policy, deals, strategy="when-stuck"):
    return player(policy, strategy).play(SEED, np.arange(deals), Rules())["end"] == WON


@settings(max_examples=150)
@given(any_position())
def test_a_step_is_legal_removes_one_chain_and_carries_the_score_after_it(board):
    for step in steps(board):
        later = after(board, step.moves)
        assert chains(later) == chains(board) - 1
        assert step.score == score(later)


@pytest.mark.parametrize(("takeback", "found"), [(True, True), (False, False)])
def test_a_step_digs_with_take_backs_where_the_rules_allow(takeback, found):
    # The 5H can go up once the 5H and 6H that are there now have come down onto the 7H.
    board = layout("9C 5H", "9D 7H", up="AC AD 6H AS", down="KC KD KH KS", takeback=takeback)
    assert any(after(board, step.moves).pile(1)[-1] == Card(9, "C") for step in steps(board)) == found


def test_the_score_knows_a_won_game_and_the_finisher_rule():
    assert score(endgame()) == 1000
    assert score(endgame("QH KH", up="JH", reshuffles=0)) < -1000
    assert -1000 < score(endgame("KH QH", up="JH", reshuffles=0)) < 1000
    assert -1000 < score(endgame("QH KH", up="JH", reshuffles=1)) < 1000


@settings(max_examples=50)
@given(any_position())
def test_the_score_ignores_the_order_of_the_piles(board):
    rules = Rules(board.reshuffles, board.transfer, board.takeback)
    assert score(Board(board.piles[::-1], up=board.up, down=board.down, rules=rules)) == score(board)


@pytest.mark.slow
def test_the_score_is_about_the_chance_that_expert_wins():
    rules, deals = Rules(reshuffles=1), np.arange(1000)
    won = player().play(SEED, deals, rules)["end"] == WON
    odds = np.exp([score(Board.deal(int(deal), seed=SEED, rules=rules)) for deal in deals])
    chances = odds / (1 + odds)
    for half in (chances < np.median(chances), chances >= np.median(chances)):
        assert abs(won[half].mean() - chances[half].mean()) < 0.1


def test_recorded_expert_games_end_as_their_rows_say():
    expert = player()
    rows = expert.play(SEED, np.arange(100), Rules())
    for deal, row in enumerate(rows):
        outcome, moves = expert.record(SEED, deal, Rules())
        board = after(Board.deal(deal, seed=SEED), moves)
        assert outcome == row
        assert ENDS[row["end"]] == ("won" if board.won else "dead" if board.dead else "stalled")
        assert (row["cards_left"], row["moves"]) == (board.cards_left, len(moves))
        assert row["reshuffles_used"] == moves.count(RESHUFFLE)
    assert 0 < np.count_nonzero(rows["end"] == WON) < len(rows)


@pytest.mark.slow
def test_expert_is_strong_and_both_ways_of_looking_ahead_are_stronger():
    expert = wins("expert", 400)
    assert expert.mean() > 0.85
    assert wins("beam:width=4", 400).sum() > expert.sum()
    careful = wins("expert", 400, "lookahead")
    assert careful[expert].all() and careful.sum() > expert.sum()


@pytest.mark.slow
@pytest.mark.parametrize(("transfer", "takeback"), [(False, True), (True, False), (False, False)])
def test_expert_is_strong_under_the_stricter_rules_too(transfer, takeback):
    rows = player().play(SEED, np.arange(400), Rules(3, transfer, takeback))
    assert (rows["end"] == WON).mean() > 0.65


@pytest.mark.parametrize("limits", [StepLimits(64, 1), StepLimits(2048, 8, thorough=True)])
def test_a_beams_line_wins_on_the_plain_board(limits):
    board = Board.deal(0, seed=SEED)
    assert after(board, to_moves(WinSearch(8, limits).search(to_position(board), new_meter()))).won


def test_a_beam_stops_at_its_meters_limit():
    meter = new_meter()
    meter["limit"] = 10
    assert WinSearch(4, StepLimits(64, 1)).search(to_position(Board.deal(0, seed=SEED)), meter) is None
    assert meter["nodes"] == 10
