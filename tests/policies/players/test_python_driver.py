"""What the Python driver promises to a plug-in, and what the built-in strategies do on it."""

import dataclasses
import random
from collections import Counter

import pytest
from plugin_kit import PLAIN_GREEDY, SEED, player, rows

from crescent_cli import RESHUFFLE, Board, Policy, ReshuffleStrategy, Rules
from crescent_cli.game.outcomes import ENDS
from crescent_cli.policies.plugins.failures import PluginError
from crescent_cli.policies.plugins.generators import DealRandom


def card_moves(board, *kinds):
    return [move for move in board.legal_moves if move.kind in kinds]


class Builder(Policy):
    def choose(self, board, rng):
        return card_moves(board, "foundation")[:1]


def test_trying_moves_on_the_board_does_not_change_the_game():
    class Meddler(Builder):
        def choose(self, board, rng):
            decision = super().choose(board, rng)
            for move in board.legal_moves[-1:]:
                board.play(move)
            return decision

    class Peeker(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            board.play(RESHUFFLE)
            return stuck

    assert rows(player(Meddler, Peeker)) == rows(player(Builder))


def test_moves_may_be_text_and_may_be_yielded():
    class Talker(Policy):
        def choose(self, board, rng):
            while moves := card_moves(board, "foundation"):
                board.play(moves[0])
                yield str(moves[0])

    assert rows(player(Talker)) == rows(player(Builder))


def test_no_state_or_chance_carries_over_between_deals():
    class Forgetful(Policy):
        seen = []  # noqa: RUF012

        def __init__(self):
            self.budget = random.randrange(5, 10)

        def choose(self, board, rng):
            self.seen.append(None)
            moves = card_moves(board, "pile", "foundation")
            return rng.choice(moves) if moves and len(self.seen) < self.budget else None

    class Whim(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            return self.rng.random() < 0.3

    mine = player(Forgetful, Whim)
    users_state = random.getstate()
    together = rows(mine, 20)
    assert together == [mine.play(SEED, [deal], Rules()).item() for deal in range(20)]
    assert len(set(together)) > 10
    assert random.getstate() == users_state


def test_a_dataclass_gets_its_parameters():
    @dataclasses.dataclass
    class Brief(Policy):
        length: int = 1

        def choose(self, board, rng):
            return board.legal_moves[0] if len(board.history) < self.length else None

    assert len(player(Brief(length=2), "never").record(SEED, 0, Rules())[1]) == 2


def test_a_policy_that_goes_round_in_circles_meets_the_move_limit():
    class Restless(Policy):
        move_limit = 50

        def choose(self, board, rng):
            return card_moves(board, "pile", "foundation", "takeback")[:1]

    outcomes = player(Restless).play(SEED, range(5), Rules())
    assert ("move_limit", 50) in {(ENDS[outcome["end"]], outcome["moves"]) for outcome in outcomes}
    assert outcomes["moves"].max() == 50


def test_the_generator_is_fair_and_can_be_replayed():
    rng = DealRandom.after_dealing(SEED, 0)
    state = rng.getstate()
    draws = [rng.randrange(6) for _ in range(6000)]
    assert all(900 < count < 1100 for count in Counter(draws).values())
    assert 0.47 < sum(rng.random() for _ in range(2000)) / 2000 < 0.53
    assert 10**29 < max(rng.randrange(10**30) for _ in range(20)) < 10**30
    rng.setstate(state)
    assert [rng.randrange(6) for _ in range(6000)] == draws


def positions(strategy, deal):
    """Each position of a game of `Builder`, with the move made there."""
    board = Board.deal(deal, seed=SEED)
    for move in player(Builder, strategy).record(SEED, deal, Rules())[1]:
        yield board.copy(), move
        board.play(move)


def test_never_never_reshuffles():
    assert not player(Builder, "never").play(SEED, range(5), Rules())["reshuffles_used"].any()


def test_when_stuck_reshuffles_exactly_when_the_policy_has_nothing():
    game = list(positions("when-stuck", 0))
    assert all((move == RESHUFFLE) == (not card_moves(board, "foundation")) for board, move in game)
    assert sum(move == RESHUFFLE for _, move in game) == 3


def test_opening_reshuffles_first():
    moves = [move for _, move in positions("opening:count=2", 0)]
    assert moves[:2] == [RESHUFFLE] * 2 and moves[2] != RESHUFFLE and moves.count(RESHUFFLE) == 3


def test_no_foundation_move_does_not_wait_for_pile_moves():
    _, moves = player(PLAIN_GREEDY, "no-foundation-move").record(SEED, 0, Rules())
    last = max(place for place, move in enumerate(moves) if move == RESHUFFLE)
    assert {move.kind for move in moves[:last]} == {"foundation", "reshuffle"}


def test_lookahead_is_never_worse_than_waiting_and_sometimes_better():
    waiting, looking = (
        player(Builder, strategy).play(SEED, range(8), Rules())["cards_left"]
        for strategy in ("when-stuck", "lookahead:tries=4")
    )
    assert (looking <= waiting).all() and (looking < waiting).any()


def test_lookahead_says_when_it_cannot_copy_a_policy():
    class Streaming(Builder):
        def __init__(self):
            self.ideas = (idea for idea in range(3))

    with pytest.raises(PluginError, match="cannot be copied, which lookahead needs"):
        rows(player(Streaming, "lookahead"))
