"""Kernels check no bounds, so these push every buffer with numba's own checks on. CI runs them as:

NUMBA_BOUNDSCHECK=1 pytest tests/engine/test_bounds.py
"""

import itertools
import json
import os

import numpy as np
import pytest
from positions import scattered

from crescent_cli import RESHUFFLE, Board, Card, InputError, ReshuffleStrategy, Rules, score, steps
from crescent_cli.books.book import board_of
from crescent_cli.books.making import book_of
from crescent_cli.diagnosis.games import GameExaminer
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.master import lines
from crescent_cli.engine.master.choosing import new_chooser
from crescent_cli.engine.master.policy import new_master
from crescent_cli.engine.native.binding import bound
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.policies import NO_MEMORY
from crescent_cli.engine.policies.asking import decision
from crescent_cli.engine.position import POSITION
from crescent_cli.engine.records import new_record
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.engine.search.wins import WinSearch
from crescent_cli.engine.steps import MAX_DECISION, StepLimits
from crescent_cli.game.outcomes import WON
from crescent_cli.game.playback import after
from crescent_cli.game.playbook import RULES
from crescent_cli.game.rules import MAX_RESHUFFLES
from crescent_cli.game.shuffle import PACK
from crescent_cli.notation.games import Given
from crescent_cli.policies.builtin import Playbook
from crescent_cli.policies.players import make_players
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.runs.groups import Group

pytestmark = pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="needs NUMBA_BOUNDSCHECK=1")

EVERY_RULE = [Rules(*rules) for rules in itertools.product(range(MAX_RESHUFFLES + 1), *[(True, False)] * 2)]
CHEAP = {"beam": "beam:width=3", "solver": "solver:nodes=3000"}


def odd_boards(rules):
    """One tall pile, each suit as one long chain, and part-played heaps."""
    zigzags = [[Card(rank, suit) for rank in (*range(1, 14), *range(12, 1, -1))] for suit in "CDHS"]
    for piles in ([PACK], zigzags, [chain[half::2] for chain in zigzags for half in (0, 1)]):
        yield Board([*piles, *[[]] * (16 - len(piles))], rules=rules)
    for piles in (2, 5, 16):
        yield scattered(1000 + rules.reshuffles, rules, piles=piles)


def test_the_checks_reach_into_records():
    @kernel
    def read(pos, place):
        return pos.top[place]

    with pytest.raises(IndexError):
        read(new_record(POSITION), 24)


def test_a_bound_kernel_refuses_a_record_of_another_type():
    cards_left = bound(kernel(lambda pos: pos.cards_left), (), new_record(POSITION))
    assert cards_left(to_position(Board.deal(1))) == 96
    with pytest.raises(TypeError, match="was bound for"):
        cards_left(new_meter())


@pytest.mark.parametrize("policy", POLICY.builtins())
def test_every_player_under_every_rule(policy):
    played = 0
    for number, (rules, face_down) in enumerate(itertools.product(EVERY_RULE, (False, True))):
        rules = Rules(rules.reshuffles, rules.transfer, rules.takeback, face_down)
        for strategy in STRATEGY.builtins():
            try:
                (player,) = make_players([CHEAP.get(policy, policy)], [strategy], rules)
            except InputError:
                continue
            outcome, moves = player.record(1000, number, rules)
            board = Board.deal(number, seed=1000, rules=rules)
            for move in moves:
                board.play(move)
            assert board.won == (outcome["end"] == WON)
            played += 1
            if policy == "solver":
                break
    assert played >= len(EVERY_RULE)


@pytest.mark.parametrize("reach", [0, 99])
@pytest.mark.parametrize(("on", "sight", "slips"), [(True, 1.0, 0.0), (False, 1.0, 1.0), (True, 0.0, 1.0)])
def test_the_playbook_at_its_extremes(reach, on, sight, slips):
    switches = dict.fromkeys([*RULES, "add_up", "pin_anchors", "gather_first", "look_hard"], on)
    policy = Playbook(reach=reach, sight=sight, slips=slips, **switches).compiled()
    decided = 0
    for rules in EVERY_RULE:
        for board in [Board.deal(reach, seed=1000, rules=rules), *odd_boards(rules)]:
            while True:
                moves = decision(policy, board, new_record(NO_MEMORY))
                if not moves and RESHUFFLE not in board.legal_moves:
                    break
                for move in moves or [RESHUFFLE]:
                    board.play(move)
                decided += 1
    assert decided > 10 * len(EVERY_RULE)


@pytest.mark.parametrize("horizon", [0, 1, 250])
def test_master_at_its_extremes(horizon):
    policy = new_master(horizon)
    decided = 0
    for rules in EVERY_RULE:
        for board in [Board.deal(horizon, seed=1000, rules=rules), *odd_boards(rules)]:
            memory = new_record(policy.memory_type())
            while not board.won and (moves := decision(policy, board, memory)):
                for move in moves:
                    board.play(move)
                decided += 1
    assert decided > 100 * len(EVERY_RULE)


def test_a_line_that_would_not_fit_stops_short(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", MAX_DECISION + 50)
    line = new_record(lines.LINE)
    line["pos"] = to_position(Board.deal(1, seed=1000))
    play_ahead = inner(lines.play_ahead.py_func)
    kernel(lambda chooser, line: play_ahead(chooser, line, 250))(new_chooser(), line)
    assert line["start"][line["decisions"] - 1] <= 50 < line["start"][line["decisions"]]


@pytest.mark.parametrize("policy", ["master", "master:horizon=250"])
def test_a_strategy_in_python_may_ask_the_engine_anything(policy):
    class Curious(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            while board.reshuffles:
                board.play(RESHUFFLE)
                assert np.isfinite(score(board)) and len(board.legal_moves) < 128
            return self.rng.random() < (0.8 if stuck else 0.02)

    for number, rules in enumerate(EVERY_RULE):
        (player,) = make_players([policy], [Curious], rules)
        outcome, moves = player.record(1000, number, rules)
        assert len(moves) == outcome["moves"]


@pytest.mark.parametrize("nodes", [1, 8, 3000])
def test_the_solvers_batches_under_every_rule(nodes):
    (player,) = make_players([f"solver:nodes={nodes},memory=32"], [], Rules())
    ends = np.concatenate([player.play(1000, np.arange(5), rules)["end"] for rules in EVERY_RULE])
    assert (WON in ends) == (nodes > 1)


def test_steps_and_beams_on_odd_boards():
    beams = [WinSearch(1, StepLimits(48, 1)), WinSearch(3, StepLimits(2048, 24, thorough=True))]
    for board in itertools.chain.from_iterable(map(odd_boards, EVERY_RULE)):
        assert np.isfinite([score(board), *(step.score for step in steps(board))]).all()
        for beam in beams:
            if (line := beam.search(to_position(board), new_meter(1500), noise=5)) is not None:
                after = board.copy()
                for move in to_moves(line):
                    after.play(move)
                assert after.won


def test_solving_odd_boards(cli, tmp_path):
    verdicts = set()
    for rules in EVERY_RULE:
        files = [tmp_path / f"{number}.txt" for number in range(6)]
        for file, board in zip(files, odd_boards(rules), strict=True):
            file.write_text(str(board))
        result = cli("solve", *files, "--nodes", 5000, "--format", "json")
        assert result.status == 0, result.err
        verdicts |= {json.loads(line)["verdict"] for line in result.out.splitlines()}
    assert verdicts >= {"winnable", "unwinnable"}


@pytest.mark.parametrize(("deal", "rules"), [(224, Rules(9)), (3663, Rules(5, False, False))])
def test_a_beam_that_starts_many_phases_early_fits_its_trail(deal, rules):
    pos, meter = to_position(Board.deal(deal, rules=rules)), new_meter()
    WinSearch(1, StepLimits(48, 1)).search(pos, meter)
    assert meter["nodes"] > 250  # the length of the longest plan


@pytest.mark.parametrize("policy", ["random", "tips", "master", "solver"])
def test_chosen_games_of_any_shape(policy):
    for rules in EVERY_RULE:
        book, shared = book_of([Given("", board) for board in odd_boards(rules)])
        (each,) = make_players([f"{policy}:nodes=300" if policy == "solver" else policy], [], shared)
        for entry, outcome in enumerate(each.play(book, book.entries, shared)):
            moves = each.record(book, entry, shared)[1]
            assert after(board_of(book, entry, shared), moves).won == (outcome["end"] == WON)


@pytest.mark.parametrize("policy", ["random:patience=400,move_limit=20000", "tips"])
def test_decisions_and_takeovers_in_games_of_any_shape(policy):
    for rules in [*EVERY_RULE, Rules(0, face_down=True), Rules(MAX_RESHUFFLES, face_down=True)]:
        book, shared = book_of(
            [Given("", board) for board in [Board.deal(0, rules=rules), *odd_boards(rules)]]
        )
        each, baseline = make_players([policy, "tips:bounce=off"], [], shared)
        examiner = GameExaminer(Group.of(each), each, baseline, nodes=0, last_reviewed=0)
        for entry, theirs in enumerate(baseline.play(book, book.entries, shared)):
            own, found = examiner.examine(book, entry, lambda _: None)
            assert found.decisions["charge"].sum() == int(theirs["end"] == WON) - int(own["end"] == WON)
