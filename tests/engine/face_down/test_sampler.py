"""The face-down score, `sampler` and the hints that come from it."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest
from positions import scattered

from crescent_cli import RESHUFFLE, UNSEEN, Board, Card, InputError, Rules, View
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.face_down.evaluation import (
    VIEW_WEIGHTS,
    VIEW_WEIGHTS_FILE,
    evaluate_view,
    new_view_planner,
    score_view_reshuffled,
)
from crescent_cli.engine.face_down.sampler import advise
from crescent_cli.engine.face_down.view import count_unseen
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.network.evaluation import LOST_SCORE, trained_weights
from crescent_cli.game.outcomes import WON
from crescent_cli.game.shuffle import PACK
from crescent_cli.policies.players import make_players

SEED = 1000
FACE_DOWN = Rules(face_down=True)


@kernel
def _scores(planner, view):
    count_unseen(view, planner.scratch.unseen)
    now = evaluate_view(planner, view)
    return now, score_view_reshuffled(planner, view) if view.reshuffles else now


def scores(view):
    """Now, and after a reshuffle."""
    return _scores(new_view_planner(trained_weights(VIEW_WEIGHTS, VIEW_WEIGHTS_FILE)), to_position(view))


def sampler(rules=FACE_DOWN, policy="sampler"):
    return make_players([policy], ["when-stuck"], rules)[0]


def boards_along(deal, rules=FACE_DOWN):
    board = Board.deal(deal, seed=SEED, rules=rules)
    for move in sampler(rules).record(SEED, deal, rules)[1]:
        board.play(move)
        yield board


@pytest.mark.slow
def test_the_score_ignores_the_order_of_piles_the_names_of_suits_and_the_direction_of_ranks():
    def twin(card):
        return card if card == UNSEEN else Card(14 - card.rank, "DHSC"["CDHS".index(card.suit)])

    for board in itertools.islice(boards_along(0), 0, None, 9):
        view = board.view()
        piles = [map(twin, pile) for pile in reversed(view.piles)]
        assert scores(
            View(piles, up=map(twin, view.down), down=map(twin, view.up), rules=view.rules)
        ) == scores(view)


@pytest.mark.slow
def test_with_every_card_seen_a_trial_reshuffle_scores_as_a_real_one():
    board = Board.deal(0, seed=SEED)
    _, foreseen = scores(board.view())
    board.play(RESHUFFLE)
    assert scores(board.view())[0] == foreseen


def test_no_view_along_a_win_is_called_lost():
    wins = 0
    for deal in range(12):
        lost = [scores(board.view())[0] <= LOST_SCORE for board in boards_along(deal) if not board.reshuffles]
        if sampler().play(SEED, [deal], FACE_DOWN)["end"] == WON:
            wins += 1
            assert not any(lost)
    assert wins


def test_the_finisher_rule_loses_a_view_only_on_what_is_seen():
    buried = [Card(5, "C"), Card(1, "C"), Card(13, "C")]
    rest = [[UNSEEN] * 92 + [Card(7, "H")], *[[]] * 14]
    assert scores(View([buried, *rest], rules=Rules(0)))[0] <= LOST_SCORE
    assert scores(View([[UNSEEN, *buried[1:]], *rest], rules=Rules(0)))[0] > LOST_SCORE


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "least"),
    [
        (Rules(), 0.75),
        (Rules(transfer=False), 0.7),
        (Rules(3, False, False), 0.4),
        (Rules(2), 0.3),
        (Rules(9), 0.85),
    ],
)
def test_it_plays_well_under_every_option(rules, least):
    rules = replace(rules, face_down=True)
    assert (sampler(rules).play(SEED, np.arange(100), rules)["end"] == WON).mean() >= least


def test_hints_win_a_game_and_end_on_a_sure_chance():
    chances = []
    for deal in range(3):
        board = Board.deal(deal, seed=SEED, rules=FACE_DOWN)
        while (advice := advise(board.view())).moves:
            assert RESHUFFLE not in advice.moves[:-1] and 0 <= advice.chance <= 1
            for move in advice.moves:
                board.play(move)
        assert advice.chance == board.won
        chances.append(advice.chance)
    assert any(chances)


def test_a_hint_needs_every_top_card():
    view = Board.deal(0, rules=FACE_DOWN).view()
    view.play(RESHUFFLE)
    with pytest.raises(InputError, match="pile 1 has not been named"):
        advise(view)


@pytest.mark.parametrize("reshuffles", [0, 1, 3, 9])
def test_hints_are_legal_on_odd_views(reshuffles):
    """One tall heap, part-played boards, and cards named under unseen ones."""
    rng, rules = random.Random(reshuffles), Rules(reshuffles)
    boards = [Board([PACK, *[[]] * 15], rules=rules), *(scattered(SEED, rules, piles=n) for n in (2, 5, 16))]
    for board, share in itertools.product(boards, (0, 0.3, 1)):
        piles = [
            [UNSEEN if rng.random() < share else card for card in pile[:-1]] + [*pile[-1:]]
            for pile in board.piles
        ]
        view = View(piles, up=board.up, down=board.down, rules=rules)
        moves = advise(view).moves
        assert moves or not reshuffles
        for move in moves:
            view.play(move)
