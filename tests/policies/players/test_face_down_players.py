"""Who may play face down, and what they are given."""

import json
import random

import pytest
from plugin_kit import SEED, player, rows

from crescent_cli import UNSEEN, Board, InputError, Policy, ReshuffleStrategy, Rules, View, score, steps
from crescent_cli.policies.players import make_players
from crescent_cli.policies.players.interpreted import SteeredPlayer

RULES = Rules(face_down=True)


class Builder(Policy):
    def choose(self, board, rng):
        return next((move for move in board.legal_moves if move.kind == "foundation"), None)


@pytest.mark.parametrize(
    ("policy", "strategy", "alternative"),
    [
        *[(policy, "when-stuck", "sampler") for policy in ("greedy", "expert", "beam", "solver")],
        *[(Builder, strategy, "when-stuck") for strategy in ("lookahead", "score-gain")],
    ],
)
def test_what_needs_the_unseen_cards_is_refused_with_an_alternative(policy, strategy, alternative):
    with pytest.raises(InputError, match=rf"cannot play face down: it .*\. Use .*{alternative}"):
        make_players([policy], [strategy], RULES)


def test_the_listing_says_who_can(cli):
    listing = json.loads(cli("policies", "--format", "json").out)
    unable = [entry["name"] for entries in listing.values() for entry in entries if not entry["face_down"]]
    assert unable == ["greedy", "expert", "master", "beam", "solver", "lookahead", "score-gain", "own"]


@pytest.mark.parametrize("strategy", ["when-stuck", "opening:count=2", "no-foundation-move"])
def test_a_player_of_top_cards_plays_the_same_games_either_way(strategy):
    face_up = rows(player("foundation-only", strategy), 20)
    for policy in ("foundation-only", Builder):
        assert rows(player(policy, strategy, RULES), 20, RULES) == face_up


@pytest.mark.parametrize("policy", [Builder, "foundation-only"])
def test_a_strategy_gets_the_view_and_a_trial_reshuffle_turns_nothing(policy):
    shown = []

    class Curious(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            shown.append(board.copy())
            board.play("reshuffle")
            return stuck

    _, moves = player(policy, Curious, RULES).record(SEED, 0, RULES)
    assert len(shown) > 5
    for view in shown:
        board = Board.deal(0, seed=SEED, rules=RULES)
        for move in moves[: len(view.history)]:
            board.play(move)
        assert type(view) is View and view == board.view()
    shown[0].play("reshuffle")
    assert {shown[0].top(pile) for pile in range(1, 17)} == {UNSEEN}


def test_a_compiled_policy_is_steered_face_down_as_by_the_compiled_strategy():
    each = player("foundation-only", "opening:count=2", RULES)
    steered = SteeredPlayer(each.policy_choice, each.strategy_choice, RULES)
    assert rows(steered, 5, RULES) == rows(each, 5, RULES)


def test_every_generator_depends_on_the_first_view_alone(monkeypatch):
    draws = []

    class Gambler(Policy):
        def choose(self, board, rng):
            draws.append((type(board), rng.getstate(), random.random()))

    class Whim(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            draws.append(self.rng.getstate())

    mine, view = player(Gambler, Whim, RULES), Board.deal(0, rules=RULES).view()
    other_tops = mine.record(SEED, 1, RULES) and draws.copy()
    monkeypatch.setattr(Board, "deal", lambda index, **_: view.sample(random.Random(index)))
    draws.clear()
    mine.play(SEED, [1, 2], RULES)
    assert draws[:3] == draws[3:] != other_tops and draws[1][0] is View


def test_a_decision_ends_at_the_first_move_that_rests_on_a_guess():
    class Seer(Policy):
        """Knows the deal, and sends cards to the foundations from one pile for as long as it can."""

        def choose(self, board, rng):
            decisions.append(len(board.history))
            return line if len(decisions) == 1 else None

    def from_one_pile(board):
        first = Builder().choose(board, None)
        while moves := [m for m in board.legal_moves if m.kind == "foundation" and m.source == first.source]:
            board.play(moves[0])
        return list(board.history)

    deal = next(deal for deal in range(99) if len(from_one_pile(Board.deal(deal, seed=SEED))) > 1)
    line, decisions = from_one_pile(Board.deal(deal, seed=SEED)), []
    assert player(Seer, "never", RULES).record(SEED, deal, RULES)[1] == line[:1]
    assert decisions == [0, 1]


@pytest.mark.parametrize("tool", [score, steps])
def test_the_tools_take_a_sample_but_not_the_view(tool):
    view = Board.deal(0, rules=RULES).view()
    with pytest.raises(InputError, match=r"board\.sample\(rng\)"):
        tool(view)
    world = view.sample(random.Random(0))
    assert tool(world) == tool(Board(world.piles))
