"""`crescent simulate` when nothing goes wrong, and when it is asked for something wrong."""

import json
import re
import sys
from pathlib import Path

import pandas as pd
import pexpect
import pytest
from run_kit import (
    ENVIRONMENT,
    FRAGILE,
    PATIENCE,
    PLUGINS,
    assert_unbroken,
    finish,
    options,
    snapshot,
    stored,
)

from crescent_cli import Rules
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.runs.storage.latest import latest_run
from crescent_cli.runs.storage.reading import open_run

pytestmark = pytest.mark.slow


def summary(result):
    assert result.status == 0, result.err
    return json.loads(result.out)


def test_greedy_on_the_first_million_deals(cli):
    result = cli("simulate", "--deals", "1,000,000", "--policy", "greedy")
    assert re.search(r"greedy +when-stuck +1,000,000 +12 +0\.0012% .* 58\.901 +[\d.]+ µs", result.out)
    assert "The run is in results/runs/seed0-reshuffles3" in result.out
    rows = pd.read_parquet("results/runs/seed0-reshuffles3")
    assert (len(rows), rows["won"].sum(), round(rows["cards_left"].mean(), 3)) == (1_000_000, 12, 58.901)
    assert len(list(latest_run().glob("*.parquet"))) < 5


def test_one_and_two_workers_give_the_same_rows(cli):
    more = ["--policy", "expert", "--policy", "random", "--policy", FRAGILE]
    more += ["--reshuffle-strategy", "when-stuck", "--reshuffle-strategy", "opening"]
    for workers in (1, 2):
        assert cli(*options(60, "greedy", *more, "--workers", workers, out=f"run{workers}")).status == 0
    rows = stored("run1")
    assert len(rows) == 8 * 60
    pd.testing.assert_frame_equal(rows, stored("run2"))
    expert = rows["policy"].str.startswith("expert") & (rows["reshuffle_strategy"] == "when-stuck")
    assert_unbroken(rows[expert], 60, "expert")


@pytest.mark.usefixtures("workers_here")
def test_a_run_is_extended_by_playing_only_what_is_missing(cli):
    def played_and_reused(*arguments):
        result = cli(*arguments, "--format", "json")
        counts = summary(result)
        assert ("Reusing" in result.err) == bool(counts["reused"])
        return counts["played"], counts["reused"]

    assert played_and_reused(*options(100, "greedy", "--start", 200)) == (100, 0)
    first_parts = {path: data for path, data in snapshot("run").items() if path.suffix == ".parquet"}
    assert played_and_reused(*options(400)) == (300, 100)
    assert played_and_reused(*options(400, "greedy", "--policy", "foundation-only")) == (400, 400)
    assert played_and_reused(*options(10, "greedy", "--start", 195)) == (0, 10)
    assert first_parts.items() <= snapshot("run").items()
    for policy, rows in stored().groupby("policy"):
        assert_unbroken(rows, 400, policy)
    assert (
        open_run("run").commands[1] == "crescent simulate --deals 400 --seed 1000 --policy greedy --out run"
    )

    (group,) = summary(cli(*options(10, "greedy", "--start", 195, "--format", "json")))["groups"]
    asked = stored().query("policy == 'greedy' and 195 <= deal < 205")
    assert (group["deals"], group["mean_cards_left"]) == (10, asked["cards_left"].mean())
    assert group["seconds_per_deal"] is None


@pytest.mark.usefixtures("workers_here")
def test_the_seed_and_rules_name_the_default_folder(cli):
    common = ["simulate", "--deals", 5, "--seed", 1000, "--policy", "greedy", "--format", "json"]
    changed = summary(cli(*common, "--reshuffles", 1, "--no-takeback"))["run"]
    assert changed == "results/runs/seed1000-reshuffles1-no-takeback"
    assert_unbroken(stored(changed), 5, rules=Rules(1, takeback=False))
    assert summary(cli(*common))["run"] == str(latest_run()) != changed
    cli(*common, "--reshuffles", 1, "--no-takeback")
    assert str(latest_run()) == changed


@pytest.mark.usefixtures("workers_here")
def test_a_command_with_no_run_reads_the_one_last_worked_on_wherever_it_is(cli):
    common = "simulate", "--policy", "random", "--deals"
    cli(*common, 1)
    for out in ("mine", "other", "mine"):
        cli(*common, 2, "--out", out)
        assert cli("report").out.startswith(f"Run: {out}\n") and len(cli("deals").out.split()) == 2
    Path("mine").rename("moved")
    assert "mine, has gone" in cli("report").err
    cli(*common, 1)
    assert cli("report").out.startswith("Run: results/runs/seed0-reshuffles3\n")


@pytest.mark.usefixtures("workers_here")
def test_an_edited_plugin_is_another_group(cli):
    for source in (PLUGINS.read_text(), PLUGINS.read_text().replace('== "foundation"', '== "never"')):
        Path("mine.py").write_text(source)
        assert summary(cli(*options(5, "mine.py:Fragile", "--format", "json")))["played"] == 5
    assert list(stored().groupby("policy_version").size()) == [5, 5]


@pytest.mark.usefixtures("workers_here")
def test_the_very_last_deals_can_be_played(cli):
    assert cli(*options(3, "greedy", "--start", MAX_NUMBER - 2)).status == 0
    assert_unbroken(stored(), range(MAX_NUMBER - 2, MAX_NUMBER + 1))
    run = open_run("run")
    assert run.row(run.groups[0], MAX_NUMBER)["deal"] == MAX_NUMBER


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--deals", 0], "--deals must be from 1 to 1,000,000,000"),
        (["--deals", "1e15"], "--deals must be from 1 to"),
        (["--deals", "1.5"], "not a whole number"),
        (["--deals", "10,00"], "not a whole number"),
        (["--seed", -1], "--seed must be from 0"),
        (["--start", MAX_NUMBER], "Lower --start"),
        (["--workers", 0], "--workers must be from 1 to 256"),
        (["--workers", 257], "--workers must be from 1 to 256"),
        (["--policy", "gredy"], "greedy"),
        (["--policy", "beam:widht=3"], "width"),
        (["--policy", "beam:width=" + "/".join(map(str, range(1, 258)))], "limit for a run is 256"),
        (["--scheduler", "somewhere"], "tcp://HOST:PORT"),
        (["--out", "notes.txt"], "is a file"),
        (["--out", "notes.txt/run"], "Choose another --out"),
        (["--out", "."], r"holds something else \(notes.txt\)"),
        (["--log-file", "nowhere/log"], "Choose another --log-file"),
        (["--out", "run", "--log-file", "run/log"], "inside the run"),
    ],
)
def test_bad_input_gets_one_line_and_touches_nothing(cli, arguments, message):
    Path("notes.txt").write_text("mine")
    result = cli("simulate", "--deals", 5, *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert re.search(message, result.err)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("notes.txt", "mine")]


@pytest.mark.usefixtures("workers_here")
def test_a_run_refuses_another_seed_other_rules_or_too_many_groups(cli, monkeypatch):
    cli(*options(5))
    before = snapshot("run")
    monkeypatch.setattr("crescent_cli.runs.storage.store.MAX_GROUPS", 1)
    for more, message in [
        (["--seed", 7], "has --seed 1000, not --seed 7."),
        (
            ["--reshuffles", 2, "--no-transfer"],
            "--reshuffles 3, not --reshuffles 2, and --transfer, not --no-",
        ),
        (["--policy", "tips"], "would hold 2 groups"),
    ]:
        result = cli(*options(5, "greedy", *more))
        assert result.status == 2 and message in result.err
    assert snapshot("run") == before


@pytest.mark.usefixtures("cli")
def test_workers_logs_and_prints_reach_the_user_and_leave_the_results_alone():
    Path("trouble").write_text("chatter")
    quiet = finish(*options(40, FRAGILE, "--format", "json", "--log-file", "log"))
    assert json.loads(quiet.stdout)["played"] == 40
    assert sorted(quiet.stderr.splitlines()) == ["logged by the plug-in", "printed by the plug-in"]
    log = Path("log").read_text()
    assert "fragile: logged by the plug-in" in log
    spans = [
        (first, last or first)
        for first, last in re.findall(r"worker: Played deals? (\d+)(?: to (\d+))?", log)
    ]
    assert sum(int(last) - int(first) + 1 for first, last in spans) == 40
    assert "Played deal 40 of" in finish(*options(41, FRAGILE, "-v")).stderr


@pytest.mark.usefixtures("cli")
def test_the_first_run_compiles_once_and_says_so(tmp_path):
    environment = {**ENVIRONMENT, "CRESCENT_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
    first, second = (
        finish(*options(deals, "greedy", "--workers", 2), env=environment) for deals in (500, 999)
    )
    assert first.stderr.count("Compiling") == 1
    # numba reports on standard output, which in a worker leads to standard error.
    assert "data saved" in first.stdout and "data saved" not in first.stderr and "data loaded" in first.stderr
    assert "Compiling" not in second.stderr and "data saved" not in second.stdout + second.stderr


@pytest.mark.usefixtures("cli")
def test_simulate_imports_no_pandas_and_its_workers_no_pyarrow():
    finish(*options(5))
    imports = finish(
        *options(10, "greedy", "--workers", 1), env={**ENVIRONMENT, "PYTHONPROFILEIMPORTTIME": "1"}
    )
    counts = {
        name: len(re.findall(rf"\| +{name}$", imports.stderr, re.M))
        for name in ("numpy", "pyarrow", "pandas")
    }
    assert counts == {"numpy": 2, "pyarrow": 1, "pandas": 0}


@pytest.mark.usefixtures("cli")
def test_a_terminal_gets_a_bar_and_can_stop_the_run():
    arguments = ["-m", "crescent_cli", *map(str, options(10**8))]
    with pexpect.spawn(
        sys.executable, arguments, env=ENVIRONMENT, encoding="utf-8", timeout=PATIENCE
    ) as terminal:
        terminal.expect(r"/100M \[[\d.]+[kM] deals/s, [\d:]+ left, \d+ wins\]")
        terminal.sendintr()
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 130
    assert "Run the same command again" in terminal.before and "Traceback" not in terminal.before
