"""What the tests of policies and plug-ins share."""

import pickle
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
from support import ROOT

from crescent_cli import Rules
from crescent_cli.policies.players import make_players, pair, stored_choice
from crescent_cli.policies.registry import POLICY, STRATEGY

SEED = 1000
EXAMPLES = ROOT / "examples"
PLAIN_GREEDY = f"{EXAMPLES / 'plain_greedy.py'}:PlainGreedy"
HEADER = "from crescent_cli import RESHUFFLE, Board, Move, Policy, ReshuffleStrategy\n"
TO_FOUNDATION = """
class Mine(Policy):
    def choose(self, board, rng):
        return next((move for move in board.legal_moves if move.kind == "foundation"), None)
"""
_ELSEWHERE = """
import pickle, sys
from crescent_cli import Rules
player, seed, count = pickle.load(sys.stdin.buffer)
pickle.dump(player.play(seed, range(count), Rules()).tolist(), sys.stdout.buffer)
"""


def write(path, source):
    """Saves a module that imports the public API."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEADER + textwrap.dedent(source), encoding="utf-8")


def player(policy, strategy="when-stuck", rules=None):
    (only,) = make_players([policy], [strategy], rules or Rules())
    return only


def rows(player, count=3, rules=None):
    return player.play(SEED, np.arange(count), rules or Rules()).tolist()


def rows_in_another_process(player, count=3):
    """As a worker would play: from the pickle alone, in another folder."""
    job = pickle.dumps((player, SEED, count))
    done = subprocess.run([sys.executable, "-c", _ELSEWHERE], input=job, cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


def player_for_row(policy, strategy, policy_version, strategy_version, rules):
    choices = (
        stored_choice(policy, policy_version, POLICY),
        stored_choice(strategy, strategy_version, STRATEGY),
    )
    return pair(*choices, rules)
