"""A plug-in that could carry something from one deal to the next repeats all the same, or is refused."""

import pickle
from pathlib import Path

import pytest
from plugin_kit import SEED, player, rows, write
from run_kit import finish, options, stored

from crescent_cli import InputError, Rules
from crescent_cli.policies.plugins.loading import forget_loaded

pytestmark = pytest.mark.usefixtures("cli")

STRATEGY = """
import functools, itertools, os, random
import numpy as np
{setup}

class Mine(ReshuffleStrategy):
    calls = 0

    def should_reshuffle(self, board, stuck{more}):
        {before}
        return stuck or {now}
"""
COUNTER = "def counter(n=0):\n def count():\n  nonlocal n; n += 1; return n\n return count\ncount = counter()"


def strategy(now, setup="", before="", more=""):
    write("mine.py", STRATEGY.format(now=now, setup=setup, before=before, more=more))
    return player("greedy", "mine.py:Mine")


def each_in_a_new_worker(mine, count):
    outcomes = []
    for deal in range(count):
        forget_loaded()
        outcomes += pickle.loads(pickle.dumps(mine)).play(SEED, [deal], Rules()).tolist()
    forget_loaded()
    return outcomes


@pytest.mark.parametrize(
    "source",
    [
        {"setup": "ASKED = []", "before": "ASKED.append(0)", "now": "len(ASKED) % 7 == 0"},
        {"setup": "ASKED = [0] * 5000", "before": "ASKED[9] += 1", "now": "ASKED[9] % 7 == 0"},
        {"setup": "N = 0", "before": "global N; N += 1", "now": "N > 150"},
        {"before": "Mine.calls += 1", "now": "Mine.calls % 7 == 0"},
        {"setup": COUNTER, "now": "count() % 7 == 0"},
        {"more": ", seen=[]", "before": "seen.append(0)", "now": "len(seen) % 7 == 0"},
        {"before": "import helper; helper.N += 1", "now": "helper.N % 7 == 0"},
        {
            "setup": "import sys; sys.path.append('lib'); import far",
            "before": "far.N += 1",
            "now": "far.N % 7 == 0",
        },
        {"setup": "ODD = [0]", "before": "ODD[0] ^= not board.history and not stuck", "now": "ODD[0]"},
        {
            "setup": "LIMIT = 96 * random.random() + np.random.default_rng().random()",
            "now": "board.cards_left < LIMIT",
        },
        {"now": "random.Random().random() < 0.1"},
        {
            "setup": "from random import choice\nfrom numpy.random import rand",
            "now": "choice([0, 1]) and rand() < 0.2",
        },
    ],
)
def test_its_rows_do_not_depend_on_which_deals_came_before(source):
    write("helper.py", "N = 0")
    write("lib/far.py", "N = 0")
    mine = strategy(**source)
    assert each_in_a_new_worker(mine, 12) == rows(mine, 12)
    assert mine.record(SEED, 5, Rules())[0].item() == rows(mine, 12)[5]


@pytest.mark.parametrize(
    "source",
    [
        {"setup": "@functools.cache\ndef table(n): return n > 200", "now": "table(board.cards_left)"},
        {"setup": "import logging; log = logging.getLogger('mine')", "now": "log.debug('no')"},
        {"setup": "from random import choice", "now": "choice([0])"},
        {"before": "import helper", "now": "helper.N"},
    ],
)
def test_one_with_no_state_is_loaded_only_once_or_twice(source):
    write("helper.py", "N = 0")
    mine = strategy(**source)
    assert rows(mine, 6) == rows(player("greedy"), 6) and mine.plugins[0].observed().state == ""


@pytest.mark.parametrize(
    "dice", ["random.Random(1)", "random.Random()", "np.random.default_rng(1)", "np.random.RandomState(1)"]
)
def test_a_generator_of_its_own_is_refused(dice):
    mine = strategy("DICE.random() < 1e-9", f"DICE = {dice}")
    with pytest.raises(InputError, match=r"generator of its own, in DICE, .* Use the `rng`"):
        rows(mine)


@pytest.mark.usefixtures("workers_here")
@pytest.mark.parametrize(
    "source",
    [
        {"now": "os.urandom(1)[0] < 30"},
        {"setup": "N = (n for n in itertools.count())", "now": "next(N) % 7 == 0"},
    ],
)
def test_what_no_variable_shows_is_refused_once_a_deal_does_not_repeat(cli, source):
    strategy(**source)
    status, _, err = cli(*options(2, "greedy", "--reshuffle-strategy", "mine.py:Mine"))
    assert status == 2 and "twice, with different results" in err and "`self.rng`" in err
    assert not list(Path("run").glob("*.parquet"))


@pytest.mark.slow
def test_a_scripts_class_gives_the_same_rows_on_any_workers_and_is_told_of_its_state():
    script = STRATEGY.format(
        setup="from crescent_cli import *\nfrom random import choice\nASKED = []\n"
        "@functools.cache\ndef fourteen(n): return n and fourteen(n - 1) + 1",
        more="",
        before="ASKED.append(0); type(self).calls += 1",
        now="(len(ASKED) + self.calls) % fourteen(14) == choice([0, 2])",
    )
    script += (
        "for n in 1, 2: simulate(200, policy='greedy', reshuffle_strategy=Mine, workers=n, out=f'run{n}')"
    )
    done = finish(program=("-c", script))
    assert done.stderr.count("changes Mine.calls, ASKED as it plays") == 2, done.stderr
    assert stored("run1").equals(stored("run2"))
