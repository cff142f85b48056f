"""Rows are shown only under the plug-in that played them, and an unchanged one keeps its own."""

import contextlib
import importlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from plugin_kit import write
from run_kit import SEED, finish, options, stored

import crescent_cli
from crescent_cli import CrescentError

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cli")]
here = pytest.mark.usefixtures("workers_here")

STRATEGY = """
import importlib, json, os, runpy, sys
from pathlib import Path
import numpy as np
HERE = Path(__file__).parent
{setup}

class Mine(ReshuffleStrategy):
    cards: int = 0

    def should_reshuffle(self, board, stuck):
        return stuck and board.reshuffles > {keep}
"""
FROM_FILE = {"keep": "int((HERE / 'keep.txt').read_text())"}
FROM_ENVIRONMENT = {"keep": "int(os.environ['KEEP'])"}
LIB = "sys.path.insert(0, str(HERE / 'lib'))\n"
RARE_DEAL = 151
ON_ONE_DEAL = {
    "setup": f"RARE = Board.deal({RARE_DEAL}, seed={SEED})\ndef is_rare(board):\n"
    " while board.history: board.undo()\n return board == RARE",
    "keep": "(int((HERE / 'keep.txt').read_text()) if is_rare(board.copy()) else 0)",
}
READ_BUT_SELDOM_USED = ON_ONE_DEAL | {"keep": f"{FROM_FILE['keep']} * is_rare(board.copy())"}
BY_PATTERN = ON_ONE_DEAL | {"keep": "is_rare(board.copy()) and len([*map(open, HERE.glob('*.on'))])"}


def plugin(folder=".", setup="", keep="0"):
    write(Path(folder, "mine.py"), STRATEGY.format(setup=setup, keep=keep))


def set_keep(keep, folder="."):
    """Every form has the same size whatever the value, as Python's byte code cache would be fooled by."""
    Path(folder, "lib").mkdir(exist_ok=True, parents=True)
    Path(folder, "keep.txt").write_text(str(keep))
    for name in ("lib/limits.py", "near.py"):
        Path(folder, name).write_text(f"KEEP = {keep}")


def simulate(deals=10, *strategies, policy="greedy", out="run", start=0):
    strategies = strategies or "mine.py:Mine"
    return crescent_cli.simulate(
        deals, policy=policy, reshuffle_strategy=strategies, seed=SEED, workers=1, out=out, start=start
    )


def summary(cli, deals=10, name="mine.py:Mine", out="run"):
    result = cli(*options(deals, "greedy", "--reshuffle-strategy", name, "--format", "json", out=out))
    assert result.status == 0, result.err
    return json.loads(result.out)


@here
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (FROM_FILE, "keep.txt has changed"),
        ({"setup": "KEEP = json.load(open('keep.txt'))", "keep": "KEEP"}, "keep.txt has changed"),
        ({"setup": "KEEP = np.loadtxt(HERE / 'keep.txt')", "keep": "KEEP"}, "keep.txt has changed"),
        ({"setup": LIB + "import limits", "keep": "limits.KEEP"}, "lib/limits.py has changed"),
        ({"setup": LIB, "keep": "importlib.import_module('limits').KEEP"}, "lib/limits.py has changed"),
        ({"setup": "KEEP = runpy.run_path(HERE / 'near.py')['KEEP']", "keep": "KEEP"}, "near.py has changed"),
        ({"setup": "import near", "keep": "near.KEEP"}, "its code"),
        (FROM_ENVIRONMENT, "deal 0 of greedy with mine.py:Mine:cards=0 no longer plays as its row says"),
    ],
)
def test_any_change_makes_a_new_group_and_undoing_it_finds_the_old_one(cli, monkeypatch, source, cause):
    plugin(**source)
    found = []
    for keep in (0, 0, 3, 3, 0):
        set_keep(keep)
        monkeypatch.setenv("KEEP", str(keep))
        found.append(summary(cli))
    assert [each["played"] for each in found] == [10, 0, 10, 0, 0]
    assert [cause in "".join(each.get("new_versions", "")) for each in found] == [0, 0, 1, 0, 0]
    first, _, changed, _, back = (each["groups"][0] for each in found)
    assert first["id"] == back["id"] != changed["id"]
    used = stored().groupby("strategy_version")["reshuffles_used"].mean()
    assert (used[first["strategy_version"]], used[changed["strategy_version"]]) == (3, 0)


@here
def test_the_summary_says_why(cli):
    plugin(**FROM_FILE)
    for keep in (0, 3):
        set_keep(keep)
        out = cli(*options(5, "greedy", "--reshuffle-strategy", "mine.py:Mine")).out
    assert "mine.py:Mine is a new version, so its deals are played afresh: keep.txt has changed." in out


@here
@pytest.mark.parametrize("source", [ON_ONE_DEAL, BY_PATTERN])
def test_a_file_that_is_read_on_one_deal_alone_counts(cli, source):
    plugin(**source)
    set_keep(0)
    Path("a.on").write_text("0")
    assert [summary(cli, 200)["played"], summary(cli, 200)["played"]] == [200, 0]
    set_keep(3)
    Path("a.on").write_text("3")
    assert summary(cli, 200)["played"] == 200


@here
@pytest.mark.parametrize("source", [FROM_FILE, FROM_ENVIRONMENT, ON_ONE_DEAL])
@pytest.mark.parametrize("keeps", [(0, 0), (0, 3)])
def test_runs_of_one_source_are_one_group_only_if_nothing_else_differed(monkeypatch, source, keeps):
    for shard, keep in enumerate(keeps):
        plugin(str(shard), **source)
        set_keep(keep, str(shard))
        monkeypatch.setenv("KEEP", str(keep))
        with contextlib.chdir(str(shard)):
            simulate(3, start=RARE_DEAL - 2 * shard)
    deals = [5] if keeps == (0, 0) else [3, 3]
    assert crescent_cli.report("0/run", "1/run").groups["deals"].tolist() == deals
    assert crescent_cli.load("0/run", "1/run").groupby("strategy_version").size().tolist() == deals


@here
@pytest.mark.parametrize("source", [FROM_FILE, {"setup": LIB + "import limits", "keep": "limits.KEEP"}])
def test_copies_of_a_file_with_other_data_stay_apart_in_one_command(source):
    for folder, keep in ("a", 0), ("b", 3):
        plugin(folder, **source)
        set_keep(keep, folder)
    rows = simulate(10, "a/mine.py:Mine", "b/mine.py:Mine")
    assert rows.groupby("reshuffle_strategy")["reshuffles_used"].mean().tolist() == [3, 0]
    assert len(crescent_cli.report("run").groups) == 2


@here
def test_a_policy_and_a_strategy_each_answer_for_their_own_files(cli):
    plugin(**FROM_FILE)
    set_keep(0)
    write("policy.py", "class Mine(Policy):\n def choose(self, board, rng): open('moves.txt').close()")
    Path("moves.txt").touch()
    simulate(policy="policy.py:Mine")
    set_keep(3)
    simulate(policy="policy.py:Mine")
    assert stored()[["policy_version", "strategy_version"]].nunique().tolist() == [1, 2]


@here
def test_a_file_that_it_writes_is_no_input(cli):
    plugin(keep="open('log', 'a').write('x') * len(open('log').read(0))")
    assert [summary(cli)["played"], summary(cli)["played"]] == [10, 0]


@here
def test_a_file_that_changes_during_a_run_stops_it(monkeypatch):
    plugin(**FROM_FILE)
    set_keep(0)
    monkeypatch.setattr("crescent_cli.runs.logs.Bar.advance", lambda *_: set_keep(3))
    with pytest.raises(CrescentError, match=r"keep\.txt, which mine\.py:Mine reads, changed during the run"):
        simulate(500)
    assert set(stored()["reshuffles_used"]) == {3}


@here
@pytest.mark.parametrize("source", [{}, FROM_FILE, READ_BUT_SELDOM_USED])
def test_rows_of_a_release_that_noted_no_files_are_reused_if_they_replay(cli, monkeypatch, source):
    plugin(**source)
    set_keep(0)
    with monkeypatch.context() as earlier:
        earlier.setattr("crescent_cli.policies.plugins.inputs.Reads.inputs", lambda _: {})
        first = summary(cli, 160)["groups"][0]
    manifest = json.loads(Path("run/_run.json").read_text())
    del manifest["plugins"][0]["inputs"], manifest["plugins"][0]["since"], manifest["groups"][0]["trial"]
    Path("run/_run.json").write_text(json.dumps(manifest))
    shutil.copytree("run", "copy")
    again = summary(cli, 160)
    assert (again["played"], again["groups"][0]["id"], len(first["strategy_version"])) == (0, first["id"], 12)
    set_keep(3)
    assert summary(cli, 160, out="copy")["played"] == (160 if source else 0)


@here
def test_a_run_reuses_its_group_under_any_name(cli, monkeypatch):
    plugin(**FROM_FILE)
    set_keep(0)
    monkeypatch.syspath_prepend(os.getcwd())
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    mine = importlib.import_module("mine").Mine
    simulate(10, "mine.py:Mine", mine)
    assert len(simulate(15, mine, policy=["greedy", "random"])) == len(stored()) == 30
    del sys.modules["mine"]
    assert set(stored()["reshuffle_strategy"]) == {"mine.py:Mine:cards=0"}
    with contextlib.chdir("lib"):
        done = cli(*options(15, "greedy", "--reshuffle-strategy", "../mine.py:Mine", out="../run"))
    assert "Played 0 rows" in done.out and "another name for the same plug-in" in done.err


@here
@pytest.mark.parametrize("source", [FROM_FILE, FROM_ENVIRONMENT])
def test_only_the_version_at_hand_is_replayed_and_diagnosed(cli, monkeypatch, source):
    plugin(**source)
    ids = []
    for keep in (0, 3):
        set_keep(keep)
        monkeypatch.setenv("KEEP", str(keep))
        ids.append(summary(cli, 2)["groups"][0]["id"])
    assert [cli("replay", "run", 0, "--group", each).status == 0 for each in ids] == [False, True]
    found = json.loads(cli("diagnose", "run", "--nodes", 10, "--format", "json").out)
    assert [group["id"] for group in found["groups"]] == ids[1:] and "is left out" in found["warnings"][0]


def test_replay_and_diagnose_have_the_hash_seed_of_simulate(cli, monkeypatch):
    choose = "return next(iter({str(move) for move in board.legal_moves if move != RESHUFFLE}), None)"
    write("mine.py", f"class Mine(Policy):\n def choose(self, board, rng): {choose}")
    assert cli(*options(2, "mine.py:Mine:move_limit=30")).status == 0
    script = (
        "import crescent_cli as c; c.diagnose('run', nodes=10, workers=1); print(*c.replay('run', 1).history)"
    )
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    done = finish(program=("-c", script), env=os.environ)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == cli("replay", "run", 1, "--format", "moves").out.split()
