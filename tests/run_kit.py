"""What the tests of runs share: real `simulate` processes, and rows to compare them with."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from support import DATA, ROOT

from crescent_cli import Rules
from crescent_cli.game.outcomes import ENDS
from crescent_cli.policies.players import make_players
from crescent_cli.runs.workers import dispatch

SEED = 1000
PLUGINS = DATA / "fragile.py"
FRAGILE = f"{PLUGINS}:Fragile"
TROUBLE_DEAL = 37
STUCK = rf"deal 1000:{TROUBLE_DEAL} of \S*fragile.py:Fragile.* at fragile.py, line \d+, in make_trouble"
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
PATIENCE = 90
BLOCK = 200_000
"""Long runs are checked in blocks of this many deals, which several tests then share."""


def options(deals, policy="greedy", *more, out="run"):
    """A command line. It has one worker unless `more` says otherwise, as starting them is the main cost."""
    workers = [] if "--scheduler" in more else ["--workers", 1]
    return ["simulate", "--deals", deals, "--seed", SEED, "--policy", policy, "--out", out, *workers, *more]


@contextmanager
def running(*arguments, program=("-m", "crescent_cli"), **keywords):
    """A Python process, in a process group of its own as under a shell. It is killed on the way out."""
    keywords = {"env": ENVIRONMENT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **keywords}
    command = [sys.executable, *program, *map(str, arguments)]
    with subprocess.Popen(command, text=True, process_group=0, **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(*arguments, **keywords):
    with running(*arguments, **keywords) as process:
        out, err = process.communicate(timeout=PATIENCE)
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def interrupt_when_warned(monkeypatch):
    """Presses Ctrl-C at the first warning about a slow plug-in, and returns the list that will hold it."""
    warnings = []

    def warn(message, *arguments):
        warnings.append(message % tuple(map(str, arguments)))
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(dispatch, "SLOW_SECONDS", 2.0)
    monkeypatch.setattr(dispatch, "SLOW_FACTOR", 1)
    monkeypatch.setattr(dispatch.log, "warning", warn)
    return warnings


def workers_of(process):
    return psutil.Process(process.pid).children(recursive=True)


def all_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def journaled_bytes(run="run"):
    with suppress(FileNotFoundError):
        return sum(path.stat().st_size for path in Path(run).glob("_journal/*"))
    return 0


def wait_for_rows(run="run"):
    """Until a fast run is well under way."""
    wait_until(lambda: journaled_bytes(run) > 500_000 or list(Path(run).glob("*.parquet")))


def stored(run="run"):
    """The rows as pandas sees them."""
    keys = ["policy", "reshuffle_strategy", "policy_version", "deal"]
    return pd.read_parquet(run).sort_values(keys, ignore_index=True)


@cache
def played(deals, policy, rules):
    return make_players([policy], [], rules)[0].play(SEED, np.array(deals, np.int64), rules)


def assert_unbroken(rows, deals, policy="greedy", rules=Rules()):  # noqa: B008
    """The rows are those of playing the deals in order, with no workers and no store."""
    deals = range(deals) if isinstance(deals, int) else tuple(deals)
    blocks = (deals[first : first + BLOCK] for first in range(0, len(deals), BLOCK))
    outcomes = np.concatenate([played(block, policy, rules) for block in blocks])
    np.testing.assert_array_equal(rows["deal"], deals)
    np.testing.assert_array_equal(pd.Categorical(rows["end"], ENDS).codes, outcomes["end"])
    np.testing.assert_array_equal(rows["won"], outcomes["end"] == ENDS.index("won"))
    for name in ("cards_left", "moves", "reshuffles_used", "nodes"):
        np.testing.assert_array_equal(rows[name].fillna(-1), outcomes[name])


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
