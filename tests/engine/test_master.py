"""`master`: its strength, its requests for a reshuffle, and its look ahead."""

import numpy as np
import pytest
from hypothesis import given
from plugin_kit import SEED, player, rows
from positions import any_position, endgame

from crescent_cli import RESHUFFLE, Board, Move, ReshuffleStrategy, Rules
from crescent_cli.engine.master.policy import advise
from crescent_cli.game.outcomes import WON
from crescent_cli.game.playback import after
from crescent_cli.game.steps import find_step
from crescent_cli.solver.proofs.chains import chains_of

pytestmark = pytest.mark.slow

BOTH = ["master", "master:horizon=12"]


def wins(policy, deals, rules=None):
    rules = rules or Rules()
    return np.mean(player(policy, rules=rules).play(SEED + 1, np.arange(deals), rules)["end"] == WON)


def test_it_is_strong_and_stronger_for_looking_ahead():
    assert 0.96 < wins("master", 5000) < 0.99 < wins("master:horizon=30", 5000)


@pytest.mark.parametrize(
    "rules",
    [Rules(1), Rules(2), Rules(5), Rules(3, False), Rules(3, True, False), Rules(3, False, False)],
    ids=str,
)
def test_it_wins_more_than_expert_under_other_rules(rules):
    assert wins("master", 750, rules) > wins("expert", 750, rules)


@given(any_position())
def test_its_advice_is_the_reshuffle_or_removes_one_chain(board):
    moves = advise(board)
    if moves == [RESHUFFLE]:
        assert board.reshuffles and not board.won
    elif moves:
        assert len(chains_of(after(board, moves))) == len(chains_of(board)) - 1
    else:
        assert board.won or not board.reshuffles


@pytest.mark.parametrize("reshuffles", [0, 3])
def test_its_advice_surveys_for_a_step_that_a_glance_misses(reshuffles):
    assert advise(endgame("KH QH", up="JH", reshuffles=reshuffles)) == [Move(1, "upH")] * 2


@pytest.mark.parametrize("policy", BOTH)
def test_it_asks_for_a_reshuffle_before_it_has_run_out_of_steps(policy):
    early = 0
    for deal in range(20):
        _, moves = player(policy).record(SEED, deal, Rules())
        early += bool(find_step(after(Board.deal(deal, seed=SEED), moves[: moves.index(RESHUFFLE)])))
    assert early > 4


@pytest.mark.parametrize("policy", BOTH)
def test_under_never_it_plays_on_until_it_has_no_step(policy):
    for deal in range(20):
        _, asking = player(policy).record(SEED, deal, Rules())
        _, refused = player(policy, "never").record(SEED, deal, Rules())
        before = asking.index(RESHUFFLE)
        assert refused[:before] == asking[:before] and RESHUFFLE not in refused
        assert not find_step(after(Board.deal(deal, seed=SEED), refused))


@pytest.mark.parametrize("policy", BOTH)
def test_a_strategy_may_refuse_a_reshuffle_and_grant_a_later_one(policy):
    asked = []

    class SecondTime(ReshuffleStrategy):
        requests: int = 0

        def should_reshuffle(self, board, stuck):
            if stuck:
                asked.append(board.history)
                self.requests += 1
            return stuck and self.requests % 2 == 0

    outcome, moves = player(policy, SecondTime).record(SEED, 0, Rules())
    first, second = asked[:2]
    assert second[: len(first)] == first and len(second) > len(first)
    assert moves.index(RESHUFFLE) == len(second)
    assert after(Board.deal(0, seed=SEED), moves).cards_left == outcome["cards_left"]


@pytest.mark.parametrize(
    "strategy", ["opening:count=2", "no-foundation-move", "score-gain:margin=0", "lookahead:tries=3"]
)
def test_a_plan_gives_way_to_a_reshuffle_that_it_did_not_expect(strategy):
    planner = player("master:horizon=30", strategy)
    for deal, row in enumerate(rows(planner, 30)):
        outcome, moves = planner.record(SEED, deal, Rules())
        assert outcome.item() == row
        assert after(Board.deal(deal, seed=SEED), moves).cards_left == outcome["cards_left"]
