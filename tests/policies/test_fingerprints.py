"""A version of a built-in player always plays the same games, on every machine.

If a fingerprint changes, raise that player's version, and then put the new pair here.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from plugin_kit import SEED
from support import ROOT

from crescent_cli import Board, Rules, score, steps
from crescent_cli.policies.players import make_players
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.version import ENGINE_VERSION

RULES = [Rules(), Rules(1), Rules(2, transfer=False), Rules(2, takeback=False), Rules(4, False, False)]
AS_VERSION_1 = "pin_anchors=off,gather_first=off"
# By policy and strategy: their two versions, and the fingerprint.
PLAYERS = {
    ("random", "when-stuck"): ("1", "1", "e15d815f4721"),
    ("foundation-only", "when-stuck"): ("1", "1", "6db3866efe36"),
    ("greedy", "when-stuck"): ("1", "1", "233aeb9bd779"),
    ("tips", "when-stuck"): ("1", "1", "73a2deefc553"),
    ("weighted:anchor=40,bounce=3,take_back=2,movable=2,level=0.1,meet=5", "when-stuck"): (
        "1",
        "1",
        "3ee4bea7d6e7",
    ),
    ("playbook", "when-stuck"): ("2", "1", "7c522c010b0c"),
    ("playbook:add_up=off,sight=0.7,slips=0.2", "when-stuck"): ("2", "1", "fbc869ded31b"),
    # These two are version 1's games.
    (f"playbook:{AS_VERSION_1},reach=10", "when-stuck"): ("2", "1", "185324fdb11c"),
    (f"playbook:{AS_VERSION_1},add_up=off,reach=6", "when-stuck"): ("2", "1", "b3bb1fb6309e"),
    ("expert", "when-stuck"): ("1", "1", "ce01981bb9b7"),
    ("master", "when-stuck"): ("1", "1", "a124ea862b30"),
    ("master:horizon=30", "when-stuck"): ("1", "1", "a6a0365dadbb"),
    ("beam:width=2", "when-stuck"): ("1", "1", "9374174b0736"),
    ("solver:nodes=5000", "own"): ("3", "1", "026735d13a0e"),
    ("sampler", "when-stuck"): ("1", "1", "d64718590094"),
    ("greedy", "never"): ("1", "1", "ae67166995f8"),
    ("master", "never"): ("1", "1", "6e8a06c977eb"),
    ("greedy", "opening"): ("1", "1", "aba0b04ec3d3"),
    ("greedy", "no-foundation-move"): ("1", "1", "2d74c570c34b"),
    ("greedy", "lookahead"): ("1", "1", "288078ea8740"),
    ("expert", "score-gain:margin=1"): ("1", "1", "8b9cbb421c05"),
}
ENGINE = ("1", "428730cf94d4")


def fingerprint(values):
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


@pytest.mark.parametrize(("policy", "strategy"), PLAYERS)
def test_a_player_plays_as_its_version_always_has(policy, strategy):
    (player,) = make_players([policy], [strategy], Rules())
    rows = [player.play(SEED, np.arange(50), rules).tolist() for rules in RULES]
    assert (player.policy_version, player.strategy_version, fingerprint(rows)) == PLAYERS[policy, strategy]


@pytest.mark.slow
def test_a_processor_without_byte_shuffles_plays_the_same_games():
    """`master` uses every intrinsic that has another path there."""
    program = """
from crescent_cli.engine.native.processor import has_instructions
from test_fingerprints import test_a_player_plays_as_its_version_always_has as check
assert not has_instructions("ssse3")
check("master", "when-stuck")
"""
    path = os.pathsep.join(map(str, [ROOT, ROOT / "tests", Path(__file__).parent]))
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "PYTHONPATH": path}
    subprocess.run([sys.executable, "-c", program], env=os.environ | generic, check=True)


def test_every_built_in_player_has_a_fingerprint():
    assert {policy.partition(":")[0] for policy, _ in PLAYERS} == set(POLICY.builtins())
    assert {strategy.partition(":")[0] for _, strategy in PLAYERS} == set(STRATEGY.builtins())


def test_plug_ins_see_what_this_engine_version_has_always_shown_them():
    boards = [Board.deal(deal, seed=SEED, rules=rules) for rules in RULES for deal in range(5)]
    seen = [
        (score(board), [*map(str, board.legal_moves)], [[*map(str, step.moves)] for step in steps(board)])
        for board in boards
    ]
    assert (ENGINE_VERSION, fingerprint(seen)) == ENGINE
