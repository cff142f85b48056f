"""The charges: planted vices, their sum, and a baseline's fair start in the middle of a game."""

import random
from itertools import accumulate

import pytest
from plugin_kit import SEED
from vices import OpensWithAReshuffle, Patient, Strong

import crescent_cli
from crescent_cli import RESHUFFLE, Board, Rules, play, replay, simulate
from crescent_cli.advice.by_the_rules import anchors_moved, judge
from crescent_cli.books.starts import to_board
from crescent_cli.diagnosis import takeovers
from crescent_cli.engine.decisions import MAX_DECISIONS, STEP, decisions_in
from crescent_cli.game.board import with_rules
from crescent_cli.game.playback import after, turning_points
from crescent_cli.game.playbook import Points

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("workers_here")]


def diagnosed(folder, games, player, baseline, **rules):
    """A player's findings. Each side is a policy and a strategy."""
    ids = []
    for policy, strategy in (player, baseline):
        rows = simulate(
            games, policy=policy, reshuffle_strategy=strategy, seed=SEED, out=folder, workers=1, **rules
        )
        ids.append((" / ".join(rows[["policy", "reshuffle_strategy"]].iloc[0]), rows["won"].to_numpy()))
    (group, won), (other, they_won) = ids
    found = crescent_cli.diagnose(folder, group, games, baseline=other, nodes=0, workers=1)
    played = len(found.games)
    gaps = they_won[:played].astype(int) - won[:played]
    assert found.decisions.groupby("game")["charge"].sum().tolist() == gaps.tolist()
    assert found.habits["cost"].sum() == pytest.approx(gaps.mean()) == found.gaps["gap"].item()
    return found


@pytest.mark.parametrize(
    ("policy", "strategy", "habit"),
    [
        ("playbook:keep_anchors=off", "when-stuck", "moved_anchor"),
        ("playbook:reshuffle_first=off", "when-stuck", "reshuffled_late"),
        ("playbook:keep_moving=off", "when-stuck", "left_fewer_moves"),
        ("playbook:clear_cards=off", "when-stuck", "cleared_fewer"),
        ("playbook:keep_piles=off", "when-stuck", "emptied_pile"),
        ("playbook:dig_deep=off", "when-stuck", "dug_worse_pile"),
        ("playbook", "opening:count=1", "reshuffled_early"),
    ],
)
def test_a_rule_that_is_switched_off_is_named_first(tmp_path, policy, strategy, habit):
    games = 200 if habit == "dug_worse_pile" else 50  # that rule is worth least, so it takes most to show
    found = diagnosed(tmp_path, games, (policy, strategy), ("playbook", "when-stuck"))
    assert found.habits["name"].iloc[0] == habit and found.habits["cost"].iloc[0] > 0


@pytest.mark.parametrize(("vice", "habit"), [("empties", "emptied_pile"), ("quits", "gave_up")])
def test_a_plug_in_s_vice_is_named_first_against_a_plug_in(tmp_path, vice, habit):
    found = diagnosed(tmp_path, 12, (Strong(vice=vice), "score-gain"), (Strong(), "score-gain"))
    assert found.habits["name"].iloc[0] == habit and found.habits["cost"].iloc[0] > 0


@pytest.mark.parametrize("policy", ["tips", "master"])
def test_early_reshuffles_are_named_under_a_weak_policy_and_a_strong_one(tmp_path, policy):
    found = diagnosed(tmp_path, 200, (policy, Patient), (policy, "when-stuck"))
    assert found.gaps["clearly_first"].item() == "reshuffled_early"


@pytest.mark.parametrize("rules", [{}, {"takeback": False}, {"face_down": True}])
def test_each_charge_is_the_change_in_the_baseline_s_own_game(tmp_path, rules):
    """`playbook` has no memory, so `play` can start it anywhere."""
    found = diagnosed(tmp_path, 4, ("tips", "when-stuck"), ("playbook", "when-stuck"), **rules)
    assert found.decisions["charge"].any()
    for deal, rows in found.decisions.groupby("game"):
        start = Board.deal(deal, seed=SEED, rules=Rules(**rules))
        moves = replay(tmp_path, deal, "tips").history
        boards = [after(start, moves[:first]) for first in decisions_in(start, moves).made["first"]]
        wins = [play(board, "playbook").won for board in boards]
        assert [wins[0] - lost for lost in accumulate(rows["charge"][:-1], initial=0)] == wins
        assert rows["cards_left"].tolist() == [board.cards_left for board in boards]
        assert rows["phase"].tolist() == [3 - board.reshuffles for board in boards]


@pytest.mark.parametrize("policy", ["playbook", Strong()])
def test_a_strategy_remembers_the_game_so_far(tmp_path, monkeypatch, policy):
    """Started afresh, either of these would spend a reshuffle at every takeover."""
    games, stride = (8, 1) if policy == "playbook" else (1, 16)
    monkeypatch.setattr(takeovers, "is_slow", lambda _: stride > 1)
    tables = [
        diagnosed(tmp_path / str(number), games, ("tips", "opening"), (policy, strategy)).decisions
        for number, strategy in enumerate([OpensWithAReshuffle, "opening"])
    ]
    assert tables[0][["habit", "charge"]].equals(tables[1][["habit", "charge"]])
    assert (tables[0]["habit"] == "reshuffled_late").mean() < 0.3


def test_a_player_that_does_as_the_baseline_does_is_charged_nothing(tmp_path):
    """Though both plan ahead, so that a fresh start would go another way."""
    found = diagnosed(
        tmp_path, 20, ("master:horizon=30", "opening:count=0"), ("master:horizon=30", "when-stuck")
    )
    assert set(found.decisions["habit"]) == {"other"} and not found.decisions["charge"].any()


def test_a_baseline_has_its_whole_move_limit_at_each_takeover(tmp_path):
    found = diagnosed(tmp_path, 2, ("tips", "when-stuck"), ("random:move_limit=5", "when-stuck"))
    assert (found.decisions.query("move > 50")["habit"] != "other").any()


def test_a_slow_baseline_takes_over_less_often_and_names_the_same_habit(tmp_path, monkeypatch):
    sides = ("playbook:keep_moving=off", "when-stuck"), ("playbook", "when-stuck")
    every = diagnosed(tmp_path, 24, *sides)
    monkeypatch.setattr(takeovers, "is_slow", lambda _: True)
    some = diagnosed(tmp_path, 24, *sides)
    assert every.decisions["habit"].notna().all() and some.decisions["habit"].isna().mean() > 0.15
    assert some.habits["name"].iloc[0] == every.habits["name"].iloc[0] == "left_fewer_moves"


def test_face_down_a_vice_is_named_too(tmp_path):
    sides = ("playbook", "opening:count=2"), ("playbook", "when-stuck")
    assert diagnosed(tmp_path, 100, *sides, face_down=True).gaps["clearly_first"].item() == "reshuffled_early"


def test_face_down_nothing_noted_of_a_decision_depends_on_an_unseen_card():
    start = Board.deal(0, seed=SEED, rules=Rules(face_down=True))
    moves = play(start, "playbook").history
    made = decisions_in(start, moves).made
    for own in made[:40]:
        board = after(start, moves[: own["first"]])
        other = board.view().sample(random.Random(int(own["first"])))
        own_moves = moves[own["first"] : own["end"]]
        assert decisions_in(other, own_moves).made[0] == decisions_in(board, own_moves).made[0]


@pytest.mark.parametrize("rules", [Rules(), Rules(9, face_down=True), Rules(0, False, False)])
@pytest.mark.parametrize("policy", ["random", "tips", "playbook"])
def test_the_compiled_cuts_agree_with_the_plain_board(policy, rules):
    for deal in range(3):
        start = Board.deal(deal, seed=SEED, rules=rules)
        end = play(start, policy)
        made, starts, _ = decisions_in(start, end.history)
        assert len(made) < MAX_DECISIONS and made["first"].tolist() == [0, *made["end"][:-1]]
        boards = [after(start, end.history[:first]) for first in made["first"]]
        assert [to_board(each, rules) for each in starts] == boards
        if rules.face_down:
            continue
        stops = [] if end.won else [len(end.history) + 1]
        # With take-backs, a card that goes to a foundation ends no step.
        steps = turning_points(with_rules(start, takeback=True), end.history)
        assert made["move"].tolist() == [number for number, _ in steps] + stops
        for board, own in zip(boards, made, strict=True):
            if own["kind"] == STEP and own["end"] == own["move"]:
                moves = end.history[own["first"] : own["end"]]
                assert judge(board, moves).counts == Points(*(own[name] for name in Points._fields))
                assert bool(anchors_moved(board, moves)) == own["moves_anchor"]
            elif own["kind"] != STEP:
                assert end.history[own["move"] - 1 : own["move"]] in ((), (RESHUFFLE,))
