"""The contract that every built-in policy keeps under every built-in strategy."""

import itertools

import numpy as np
import pytest
from plugin_kit import PLAIN_GREEDY, SEED, player, rows

from crescent_cli import RESHUFFLE, Board, Rules
from crescent_cli.game.outcomes import ENDS, NULL
from crescent_cli.policies.players import make_players
from crescent_cli.policies.players.interpreted import SteeredPlayer
from crescent_cli.policies.registry import POLICY, STRATEGY

# Small budgets for the costly ones. A new policy or strategy joins with its defaults.
CHEAP = {
    "sampler": "sampler:effort=2",
    "beam": "beam:width=1",
    "solver": "solver:nodes=300",
    "lookahead": "lookahead:tries=1",
}
POLICIES = [*(CHEAP.get(name, name) for name in POLICY.builtins()), "master:horizon=5"]
STRATEGIES = [CHEAP.get(name, name) for name in STRATEGY.builtins() if name != "own"]
PLAYERS = make_players(POLICIES, STRATEGIES, Rules())
ALL_RULES = [Rules(*options) for options in itertools.product((0, 1, 3, 9), (True, False), (True, False))]


def short_name(each):
    return f"{each.policy_choice.origin.name}+{each.strategy_choice.origin.name}"


def check_game(outcome, moves, deal, rules):
    """Replays the moves on the plain board, which raises on an illegal one, and checks the row against it."""
    end, counts = ENDS[outcome["end"]], [outcome[key] for key in ("cards_left", "moves", "reshuffles_used")]
    if end in ("unknown", "unwinnable"):
        assert counts == [NULL] * 3 and not moves
        return
    board = Board.deal(deal, seed=SEED, rules=rules)
    for move in moves:
        board.play(move)
    assert counts == [board.cards_left, len(moves), moves.count(RESHUFFLE)]
    assert (end == "won", end == "dead") == (board.won, board.dead)


@pytest.mark.parametrize("each", PLAYERS, ids=short_name)
class TestContract:
    @pytest.mark.slow
    def test_games_are_legal_and_end_as_their_rows_say_under_every_rule_option(self, each):
        for deal, rules in enumerate(ALL_RULES):
            outcome, moves = each.record(SEED, deal, rules)
            check_game(outcome, moves, deal, rules)
            if ENDS[outcome["end"]] == "stalled" and each.reshuffle_strategy != "never":
                assert outcome["reshuffles_used"] == rules.reshuffles

    @pytest.mark.slow
    def test_rows_are_the_same_in_batches_of_one_and_of_a_thousand(self, each):
        # Each policy gets the long batch under one strategy, and each strategy under the quick policies.
        is_long = each.reshuffle_strategy in ("when-stuck", "own") or each.policy.startswith(
            ("greedy", "rand")
        )
        deals, rules = np.arange(1000 if is_long else 100), Rules(reshuffles=1)
        together = each.play(SEED, deals, rules).tolist()
        # From the end, where state carried over within the batch would have had longest to build up.
        assert [each.play(SEED, [deal], rules).item() for deal in deals[::-20]] == together[::-20]


STEERABLE = [each for each in PLAYERS if each.strategy_choice.origin.name not in ("own", "lookahead")]


@pytest.mark.slow
@pytest.mark.parametrize("each", STEERABLE, ids=short_name)
def test_a_strategy_in_python_steers_a_policy_as_its_compiled_twin_does(each):
    steered = SteeredPlayer(each.policy_choice, each.strategy_choice, Rules())
    for deal, rules in enumerate([Rules(), Rules(2, False, False), Rules(1, False, True), Rules(9)]):
        outcome, moves = steered.record(SEED, deal, rules)
        expected_outcome, expected_moves = each.record(SEED, deal, rules)
        assert (outcome.item(), moves) == (expected_outcome.item(), expected_moves)


def test_score_gain_holds_on_above_its_ceiling_in_both_forms():
    capped = player("expert", "score-gain:margin=0.8,ceiling=3")
    steered = SteeredPlayer(capped.policy_choice, capped.strategy_choice, Rules())
    assert rows(capped, 20) == rows(steered, 20) != rows(player("expert", "score-gain:margin=0.8"), 20)
    for never_early in ("score-gain:ceiling=-2000", "score-gain:margin=5000"):
        assert rows(player("expert", never_early), 20) == rows(player("expert"), 20)


@pytest.mark.parametrize("strategy", [*STRATEGIES, "lookahead:tries=5"])
def test_the_plain_driver_plays_like_the_compiled_one(strategy):
    compiled = rows(player("greedy", strategy), 8)
    assert rows(player(PLAIN_GREEDY, strategy), 8) == compiled
    assert (compiled == rows(player("greedy"), 8)) == (strategy == "when-stuck")


def test_a_game_of_any_length_is_recorded_whole():
    restless, rules = player("random:patience=1000000,move_limit=50000"), Rules(9)
    outcome, moves = restless.record(SEED, 0, rules)
    check_game(outcome, moves, 0, rules)
    assert len(moves) == 50_000
