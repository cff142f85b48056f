"""`crescent simulate --precision`, on real players."""

import json
import re
import signal
from pathlib import Path

import pandas as pd
import pytest
from run_kit import FRAGILE, SEED, TROUBLE_DEAL, assert_unbroken, options, stored

import crescent_cli
from crescent_cli.runs import sequential
from crescent_cli.runs.storage.reading import open_run
from crescent_cli.runs.storage.store import Store

pytestmark = pytest.mark.slow

STRATEGIES = ["when-stuck", "never", "opening"]
GRID = ["--policy", "greedy", "--precision", 3, *(f"--reshuffle-strategy={name}" for name in STRATEGIES)]


@pytest.mark.usefixtures("workers_here")
def test_it_stops_says_why_and_leaves_a_finished_run(cli):
    result = cli(*options(10**6, "tips", *GRID))
    assert result.status == 0, result.err
    assert re.search(r"Under greedy, stopped after 500 deals: .* known to within 3 points", result.out)
    assert re.search(r"never +clearly behind +[\d.]+% +-\d", result.out)
    run = open_run("run")
    assert not run.warnings and run.stopped == set(run.groups) and len(run.commands) == 1
    assert json.loads(Path("run/_run.json").read_text())["format"] == 1
    assert len(list(Path("run").glob("*.parquet"))) <= 4 * len(run.groups)

    again = json.loads(cli(*options(10**6, "tips", *GRID, "--format", "json")).out)
    assert (again["played"], again["reused"], again["stopped"]) == (0, len(stored()), "precise")
    assert (again["groups"][1]["stopped"], again["groups"][1]["deals"]) == ("behind", 500)
    reported = crescent_cli.report("run").groups.set_index("id")
    for group in again["groups"]:
        interval = sequential.rate_interval(group["wins"], group["deals"])
        assert (group["ci_low"], group["ci_high"]) == interval
        assert tuple(reported.loc[group["id"], ["ci_low", "ci_high"]]) == interval

    Path("run/_run.json").unlink()
    cli(*options(5))
    assert open_run("run").stopped == run.stopped


@pytest.mark.usefixtures("workers_here")
def test_it_gives_the_standings_of_a_report_on_the_same_rows(cli):
    def standings(text):
        found = re.findall(r"^(?:  |\w+ / )(\S+) .*?(best|leads|not clear\*?|clearly behind)", text, re.M)
        return sorted(found), sorted(re.findall(r"[-+][\d.]+ to [-+][\d.]+", text))

    command = options(10**6, "tips", *GRID)
    summary = cli(*command).out
    assert len(standings(summary)[0]) == 6 and standings(summary) == standings(cli("report", "run").out)
    assert "more groups" not in summary

    cli(*options(500, "tips", "--reshuffle-strategy", "no-foundation-move"))
    summary = cli(*command).out
    assert "These standings allow for 6 pairs. The run has more groups" in summary
    asked = re.search("For just these: crescent (.*)", summary)[1].split()
    assert standings(summary) == standings(cli(*asked).out) != standings(cli("report", "run").out)


def test_rows_depend_on_neither_workers_nor_interruptions_nor_what_was_stored(cli, monkeypatch):
    whole = crescent_cli.simulate(10**6, policy="tips", precision=2.5, seed=SEED, workers=2, out="whole")
    assert 1000 < len(whole) < 3000
    assert_unbroken(whole, len(whole), "tips")

    def add_and_interrupt(store, group, chunk, add=Store.add):
        add(store, group, chunk)
        if 800 in chunk.deals:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "add", add_and_interrupt)
        assert cli(*options(10**6, "tips", "--precision", 2.5)).status == 130
    assert (
        "the win rate is known to within 2.5 points" in cli(*options(10**6, "tips", "--precision", 2.5)).out
    )
    pd.testing.assert_frame_equal(stored(), stored("whole"))

    cli(*options(3000, "tips"))
    again = crescent_cli.simulate(10**6, policy="tips", precision=2.5, seed=SEED, out="run")
    pd.testing.assert_frame_equal(again, whole)


@pytest.mark.usefixtures("workers_here")
def test_a_group_is_marked_only_when_stopping_decided_its_rows(cli):
    cli(*options(1000))
    before = crescent_cli.report("run").groups
    (group,) = json.loads(cli(*options(1000, "greedy", "--precision", 5, "--format", "json")).out)["groups"]
    assert (group["played"], group["ci_high"]) == (0, sequential.rate_interval(0, 500)[1])
    pd.testing.assert_frame_equal(crescent_cli.report("run").groups, before)

    cli(*options(1250, "greedy", "--precision", 0.001))
    Path("run/_run.json").unlink()
    cli(*options(5))
    assert json.loads(Path("run/_run.json").read_text())["groups"][0]["stopped"] and open_run("run").stopped


@pytest.mark.usefixtures("workers_here")
def test_the_cap_holds_and_says_how_to_go_on(cli):
    result = cli(*options(600, "greedy", "--start", 50, "--precision", 0.001))
    assert result.status == 0 and "Deals 50 to 649" in result.out and "raise --deals" in result.out
    assert_unbroken(stored(), range(50, 650))


def test_a_deal_skipped_in_one_round_is_no_gap_in_the_next(cli):
    Path("trouble").write_text("die")
    assert cli(*options(510, FRAGILE, "--precision", 0.001)).status == 1
    run = open_run("run")
    assert run.counted(run.groups[0]) == [range(TROUBLE_DEAL), range(TROUBLE_DEAL + 1, 510)]


@pytest.mark.parametrize("points", ["0", "-1", "nan", "inf", "101", "one"])
def test_a_bad_precision_is_refused(cli, points):
    result = cli(*options(5, "greedy", "--precision", points))
    assert result.status == 2 and "--precision" in result.err and not list(Path().iterdir())
