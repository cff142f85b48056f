"""`diagnose` on the workers: how many games it plays, what it says meanwhile, and how it fails."""

import json
import math
import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from plugin_kit import SEED, write
from run_kit import PATIENCE, all_gone, running, wait_until, workers_of

import crescent_cli
from crescent_cli import Policy, Rules, simulate
from crescent_cli.diagnosis import forecast, games, journal, rounds
from crescent_cli.policies.players import make_players
from crescent_cli.reports.analysis.statistics import tango
from crescent_cli.runs.groups import Group
from crescent_cli.runs.workers import dispatch

pytestmark = pytest.mark.slow

TRIPS = """
import os, time

class Trips(ReshuffleStrategy):
    def should_reshuffle(self, board, stuck):
        if os.environ.get("TRIP") and board.cards_left < 90 and not os.path.exists("tripped"):
            os.mkdir("tripped")
            os._exit(9) if os.environ["TRIP"] == "die" else time.sleep(2)
        return stuck
"""


@pytest.fixture
def trips(cli):
    write("trips.py", TRIPS)
    strategies = ["--reshuffle-strategy", "trips.py:Trips", "--reshuffle-strategy", "opening:count=3"]
    assert cli("simulate", "--deals", 6, *strategies, "--out", "run", "--workers", 1).status == 0
    return ["diagnose", "run", "--group", "opening", "--baseline", "Trips", "--nodes", 0, "--workers", 1]


def test_a_killed_worker_changes_nothing(cli, trips, monkeypatch):
    expected = cli(*trips).out
    monkeypatch.setenv("TRIP", "die")
    status, out, err = cli(*trips, "-v")
    assert (status, out) == (0, expected)
    assert "A worker died" in err and "Examined deal" in err


def test_a_baseline_that_hangs_is_named(cli, trips, monkeypatch):
    monkeypatch.setenv("TRIP", "hang")
    monkeypatch.setattr(dispatch, "SLOW_SECONDS", 1.0)
    status, _, err = cli(*trips)
    assert status == 0 and "may be in an endless loop" in err and "trips.py" in err


def test_a_review_is_not_taken_for_a_plug_in_that_hangs(monkeypatch):
    class Idle(Policy):
        def choose(self, board, rng):
            return None

    events = []
    monkeypatch.setattr(games, "_loss", lambda *_: events.append("review"))
    (idle,) = make_players([Idle], [], Rules())
    games.GameExaminer(Group.of(idle), idle, idle, nodes=1, last_reviewed=0).examine(SEED, 0, events.append)
    assert events[0] is True and events[-2:] == [False, "review"]


@pytest.mark.usefixtures("workers_here")
def test_a_baseline_that_fails_in_the_middle_of_a_game_says_so(cli):
    source = """
class Fussy(Policy):
    begun = False

    def choose(self, board, rng):
        assert self.begun or not board.history, "not my game"
        self.begun = True
"""
    write("fussy.py", source)
    cli("simulate", "--deals", 1, "--policy", "fussy.py:Fussy", "--policy", "tips", "--out", "run")
    status, _, err = cli("diagnose", "run", "--baseline", "Fussy", "--nodes", 0)
    assert status == 1 and "not my game" in err and "it had taken the game over after" in err


@pytest.mark.usefixtures("workers_here")
def test_it_stops_once_a_habit_is_first_and_otherwise_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "FIRST_LOOK", 50)
    simulate(120, reshuffle_strategy=["when-stuck", "opening:count=3"], seed=SEED, out=tmp_path, workers=1)
    simulate(120, policy="expert", seed=SEED, out=tmp_path, workers=1)
    found = crescent_cli.diagnose(tmp_path, games=110, nodes=0)
    assert found.games.groupby("label", sort=False).size().tolist() == [50, 50, 110]
    assert found.gaps["clearly_first"].fillna("none").tolist() == ["none", "reshuffled_early", "none"]
    assert "To tell, raise --games." in repr(found)
    # It might have stopped at 50, 100 or 110 games, so each look may miss a third as often.
    early = found.games[found.games["group"] == found.gaps["group"][1]]
    sole_wins = (early["baseline_won"] & ~early["won"]).sum(), (early["won"] & ~early["baseline_won"]).sum()
    low, high = found.gaps.loc[1, ["ci_low", "ci_high"]]
    assert (low, high) == pytest.approx(tango(*sole_wins, 50, level=0.05 / 3))
    assert low < tango(*sole_wins, 50)[0]


@pytest.mark.usefixtures("workers_here")
def test_a_long_wait_is_foretold_once(cli, monkeypatch):
    simulate(30, policy="tips", out="run", workers=1)
    assert "will take" not in cli("diagnose", "run", "--nodes", 0).err
    monkeypatch.setattr(forecast, "TIMING_SECONDS", 0)
    monkeypatch.setattr(forecast, "LONG_SECONDS", 0)
    assert cli("diagnose", "run", "--nodes", 0).err.count("This will take about") == 1


def test_the_forecast_is_for_the_games_to_come():
    timed = forecast.Forecast()
    timed.add("slow", forecast.Seconds(takeovers=3, review=1))
    assert timed.is_due(["slow"]) and not timed.is_due(["slow", "untimed"])
    words = timed.make({"slow": forecast.GamesToCome(sure=150, possible=1950)}, workers=2)
    assert "about 5 minutes more, or up to 50 minutes" in words


@pytest.mark.usefixtures("workers_here")
def test_an_edited_plug_in_and_a_damaged_part_are_named(cli):
    source = "class Mine(Policy):\n    def choose(self, board, rng):\n        return None\n"
    write("mine.py", source)
    cli("simulate", "--deals", 2, "--policy", "mine.py:Mine", "--out", "run", "--workers", 1)
    write("mine.py", source.replace("None", "[][:] or None"))
    status, _, err = cli("diagnose", "run")
    assert status == 2 and "--trust-code" in err
    (part,) = Path("run").glob("*.parquet")
    cli("simulate", "--deals", 2, "--policy", "mine.py:Mine", "--out", "run", "--workers", 1)
    status, out, err = cli("diagnose", "run", "--format", "json")
    assert (
        status == 0 and len(json.loads(out)["groups"]) == 1 and "is left out: this row was played by" in err
    )
    part.write_bytes(part.read_bytes()[:-9])
    status, _, err = cli("diagnose", "run")
    assert status and part.name in err and "Traceback" not in err


@pytest.fixture
def examined(monkeypatch, tmp_path):
    """The deals that are examined from now on. Ctrl-C comes with the first batch after `stop_at` games."""
    monkeypatch.setattr(journal, "cache_root", lambda: tmp_path / "cache")
    monkeypatch.setattr(rounds, "FIRST_LOOK", 25)
    seen = SimpleNamespace(deals=[], stop_at=math.inf)
    keep = rounds.Rounds._keep

    def keep_or_stop(self, group, chunks, result):
        if len(seen.deals) >= seen.stop_at:
            seen.stop_at = math.inf
            raise KeyboardInterrupt
        keep(self, group, chunks, result)
        seen.deals += [deal for chunk in chunks for deal in chunk.deals]

    monkeypatch.setattr(rounds.Rounds, "_keep", keep_or_stop)
    return seen


@pytest.mark.usefixtures("workers_here")
@pytest.mark.parametrize("chosen", [["--deals", 60], ["pysol:1-60"]])
def test_after_ctrl_c_the_same_command_goes_on_to_the_same_answer(cli, examined, tmp_path, chosen):
    cli("simulate", *chosen, "--policy", "expert", "--out", "run", "--workers", 1)
    command = ["diagnose", "run", "--nodes", 50, "--workers", 1, "--format", "json"]
    expected = cli(*command).out
    assert len(examined.deals) == 60
    examined.deals, examined.stop_at = [], 30
    status, _, err = cli(*command)
    assert status == 130 and "Run the same command again" in err
    (kept,) = (tmp_path / "cache/diagnoses").iterdir()
    with kept.open("a") as stream:
        stream.write('\n[59, true, "00')  # as a kill may leave it
    status, out, err = cli(*command)
    assert out == expected and "Going on from" in err
    assert sorted(examined.deals) == list(range(60)) and not kept.exists()


@pytest.mark.usefixtures("workers_here")
def test_what_was_finished_serves_no_other_question(cli, examined):
    for run, games_of in (("run", "1-9"), ("other", "11-19")):
        cli("simulate", games_of, "--policy", "tips", "--policy", "greedy", "--out", run, "--workers", 1)
    usual = ["--group", "greedy", "--nodes", 0, "--workers", 1]
    examined.stop_at = 2
    assert cli("diagnose", "run", *usual).status == 130
    for other in (
        ["other"],
        ["run", "--baseline", "tips"],
        ["run", "--nodes", 1],
        ["run", "--group", "tips"],
    ):
        assert "Going on" not in cli("diagnose", *usual, *other).err
    assert "Going on" in cli("diagnose", "run", *usual).err


def test_ctrl_c_stops_it_and_its_workers(tmp_path_factory, tmp_path):
    simulate(50, policy="tips", out=(run := tmp_path_factory.mktemp("run")), workers=1)
    with running("diagnose", run, "--nodes", 10**9, "--out", tmp_path / "why.txt") as process:
        workers = wait_until(lambda: workers_of(process))
        os.killpg(process.pid, signal.SIGINT)
        _, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130 and "Traceback" not in err and not list(tmp_path.iterdir())
    wait_until(lambda: all_gone(workers))
