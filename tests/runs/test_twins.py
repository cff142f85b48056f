"""One plug-in under two names."""

import importlib
import json
import sys
from pathlib import Path

import pytest
from run_kit import SEED, options, stored

import crescent_cli
from crescent_cli import Rules
from crescent_cli.runs import reuse
from crescent_cli.runs.groups import Group

pytestmark = pytest.mark.slow

SOURCE = """
from pathlib import Path
from crescent_cli import ReshuffleStrategy

class Ends(ReshuffleStrategy):
    cards: int = 0

    def should_reshuffle(self, board, stuck):
        return stuck and not Path(__file__).with_name("never").exists()
"""


@pytest.fixture
def ends(cli, monkeypatch):
    Path("mine.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(".")
    yield importlib.import_module("mine").Ends
    del sys.modules["mine"]


def simulate(deals, *strategies, policy="greedy", out="run"):
    return crescent_cli.simulate(
        deals, policy=policy, reshuffle_strategy=strategies, seed=SEED, workers=1, out=out
    )


@pytest.mark.usefixtures("workers_here")
def test_a_run_reuses_its_group_under_any_name(cli, ends, monkeypatch):
    simulate(10, "mine.py:Ends", ends)
    assert len(simulate(15, ends, policy=["greedy", "random"])) == len(stored()) == 30
    assert set(stored()["reshuffle_strategy"]) == {"mine.py:Ends:cards=0"}
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    done = cli(
        *options(15, "greedy", "--reshuffle-strategy", "../mine.py:Ends", "--format", "json", out="../run")
    )
    assert json.loads(done.out)["played"] == 0 and "another name for the same plug-in" in done.err


@pytest.mark.usefixtures("workers_here")
def test_a_report_counts_stored_twins_once(ends, monkeypatch):
    monkeypatch.setattr(reuse, "under_known_names", lambda players, _: {Group.of(p): p for p in players})
    simulate(10, "mine.py:Ends", "mine.py:Ends:cards=1")
    twin = simulate(20, ends).iloc[0]
    simulate(25, ends, out="other")
    twin_id = Group(Rules(), *twin[["policy", "reshuffle_strategy", "policy_version", "strategy_version"]]).id
    for runs, deals in ((["run"], 20), (["run", "other"], 25)):
        with pytest.warns(UserWarning, match="under another name"):
            found = crescent_cli.report(*runs, baseline=twin_id)
        assert sorted(found.groups["deals"]) == [10, deals] and len(found.comparisons) == 1
    assert len(crescent_cli.load("run")) == 40


def test_copies_of_a_file_with_other_data_stay_apart(cli):
    for folder in "ab":
        Path(folder).mkdir()
        Path(folder, "mine.py").write_text(SOURCE)
    Path("b/never").touch()
    assert len(simulate(10, "a/mine.py:Ends", "b/mine.py:Ends")) == 20
    assert len(crescent_cli.report("run").groups) == 2
