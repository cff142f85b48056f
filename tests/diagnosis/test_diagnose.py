"""`diagnose`: agreement with `review`, its baselines, its formats, and the game that it offers."""

import io
import json
import os
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from run_kit import snapshot

import crescent_cli
from crescent_cli import (
    RESHUFFLE,
    Board,
    InputError,
    ReshuffleStrategy,
    replay,
    report,
    review,
    simulate,
    solve,
)
from crescent_cli.diagnosis.formats import written
from crescent_cli.game.playback import after

pytestmark = pytest.mark.slow
NODES = 300
SEED = 1001  # on which `playbook` loses one of the first ten deals


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagnose") / "a run"
    simulate(10, policy=["tips", "playbook", "solver"], seed=SEED, out=folder, workers=1)
    return folder


@pytest.fixture(scope="module")
def found(run):
    return crescent_cli.diagnose(run, baseline="playbook", nodes=NODES, workers=2)


def test_each_exact_losing_move_is_the_review_s(run, found):
    exact = found.games.dropna(subset="losing_move")
    assert len(exact) >= 4 and set(exact["reshuffle_instead"].dropna()) == {True, False}
    for row in exact.itertuples():
        start, moves = Board.deal(row.deal, seed=SEED), replay(run, row.deal, row.group).history
        reviewed, before = review(start, moves, nodes=NODES), after(start, moves[: row.losing_move - 1])
        assert (reviewed["first_lost"], reviewed["exact"], reviewed["cause"]) == (
            row.losing_move,
            True,
            row.cause,
        )
        assert row.phase == 3 - before.reshuffles
        if row.reshuffle_instead is True:
            assert solve(after(before, [RESHUFFLE]))["verdict"] == "winnable"


def test_the_tables_agree_with_the_games(run, found):
    (tips,) = set(found.games.query("label == 'tips'")["group"])
    games = [replay(run, deal, tips) for deal in range(10)]
    second = []
    for deal, game in enumerate(games):
        made = [number for number, move in enumerate(game.history) if move == RESHUFFLE]
        if made[1:] and not game.won:
            second.append(after(Board.deal(deal, seed=SEED), game.history[: made[1]]).cards_left)
    used = found.reshuffles.set_index(["group", "reshuffle"]).loc[tips, 2]
    assert used["cards_left_lost"] == pytest.approx(sum(second) / len(second))
    assert found.losses.query("group == @tips and by == 'finding'")["games"].sum() == sum(
        not g.won for g in games
    )
    habits = found.habits.query("group == @tips").set_index("name")["cost"]
    assert habits.index[-1] == "other" and habits[:-1].is_monotonic_decreasing


@pytest.mark.usefixtures("workers_here")
def test_the_command_gives_the_same_with_one_worker_and_leaves_the_run_alone(cli, run, found):
    before = snapshot(run)
    assert cli(
        "diagnose", run, "--baseline", "playbook", "--nodes", NODES, "--workers", 1
    ).out.rstrip() == repr(found)
    assert snapshot(run) == before
    only = cli(
        "diagnose", run, "--group", "tips", "--games", 2, "--nodes", 1, "--workers", 1, "--format", "csv"
    )
    assert pd.read_csv(io.StringIO(only.out))[["label", "deal"]].values.tolist() == [["tips", 0], ["tips", 1]]


@pytest.mark.usefixtures("workers_here")
def test_the_best_is_the_baseline_and_is_itself_held_against_the_default_policy(run, tmp_path):
    def against(*arguments, **options):
        found = crescent_cli.diagnose(*arguments, games=2, nodes=0, **options)
        own = found.games.set_index("group")["label"].to_dict()
        return {own[row.group]: names[row.baseline] for row in found.gaps.itertuples()}

    simulate(2, seed=SEED, out=tmp_path, workers=1)
    names = {row.id: row.label for each in (run, tmp_path) for row in report(each).groups.itertuples()}
    assert against(run) == {"tips": "solver", "playbook": "solver"}
    assert against(run, ["tips", "playbook"]) == {"tips": "playbook", "playbook": "master"}
    assert against(run, "tips") == {"tips": "master"}
    assert against(run, "playbook", baseline="tips") == {"playbook": "tips"}
    alone = crescent_cli.diagnose(tmp_path, nodes=0)
    assert "the default player itself" in repr(alone) and not alone.decisions["charge"].any()


def test_json_has_the_gap_that_the_rows_have(run, found):
    tips, playbook, solver = json.loads(written(found._examined, "json"))["groups"]
    assert tips["baseline"] == playbook["id"] and tips["games"] == 10
    assert tips["gap"] == (playbook["wins"] - tips["wins"]) / 10 > 0
    assert tips["gap"] == pytest.approx(sum(habit["cost"] for habit in tips["habits"]))
    assert tips["ci_low"] < tips["gap"] < tips["ci_high"]
    assert tips["clearly_first"] is None and "No habit is clearly first" in tips["summary"]
    assert (solver["habits"], solver["gap"]) == ([], None) and "no decisions to judge" in solver["summary"]


def test_each_format_for_people_opens_with_the_difference(found, browser_page):
    difference = r"tips wins \d+ points fewer than playbook"
    assert re.match(difference, repr(found)) and re.search(r"[\d%]\?", repr(found))  # ten games are few
    assert re.match(f"# Crescent diagnosis\n\n{difference}", written(found._examined, "markdown"))
    browser_page.set_viewport_size({"width": 375, "height": 553})
    browser_page.set_content(written(found._examined, "html"))
    assert re.match(difference, browser_page.locator("main").inner_text())
    assert browser_page.locator("figure").evaluate_all("all => all.map(each => each.id)") == list(
        found.charts
    )
    assert list(found.charts) == ["habits", "reshuffles"]
    assert browser_page.locator("h3").last.inner_text() == "Which moves lost?"
    assert browser_page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.usefixtures("workers_here")
def test_the_table_of_decisions_and_the_plots(cli, run, found):
    options = ["--baseline", "playbook", "--nodes", 0, "--table", "decisions"]
    printed = cli(
        "diagnose", run, *options, "--format", "csv", "--plots", "plots", "--plot-format", "svg"
    ).out
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), found.decisions, check_dtype=False)
    assert sorted(os.listdir("plots")) == ["habits.svg", "reshuffles.svg"]
    assert "add --format csv" in cli("diagnose", run, *options).err


def test_the_game_on_offer_opens_at_the_habit_beside_the_baseline_s_line(cli, found, browser_page):
    tips = json.loads(written(found._examined, "json"))["groups"][0]
    _, *command = shlex.split(tips["command"])
    rows = found.decisions.set_index(["group", "game", "move"])
    decision = rows.loc[tips["id"], int(command[2]), tips["move"]]
    assert (decision["habit"], decision["charge"]) == (tips["habits"][0]["name"], 1)
    text = cli(*command).out
    assert re.search(r"playbook wins from before .*, but loses from after it", text)
    assert re.search(r"As played +playbook", text) and f"{decision['cards_left']} cards left" in text
    cli(*command, "--out", "line.moves")
    assert cli("verify", f"{SEED}:{command[2]}", "--moves", "line.moves").status == 0
    cli(*command, "--out", "game.html")
    browser_page.set_viewport_size({"width": 375, "height": 553})
    browser_page.goto(Path("game.html").absolute().as_uri())
    first = re.search(r"Before move (\d+)", text)[1]
    assert browser_page.locator("#count").inner_text().startswith(f"Move {first} of")
    browser_page.click("#switch")
    assert browser_page.locator("#count").inner_text() == f"Baseline's move {first}"
    browser_page.click("#last")
    assert browser_page.locator("#move").inner_text() == "playbook wins."
    assert browser_page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--move 9999", "there is no move 9,999"),
        ("--baseline playbook", "add --move"),
        ("--move 1 --review", "finds its own move"),
        ("--move 1 --baseline nobody", "no group is called"),
    ],
)
def test_replay_refuses_a_takeover_that_cannot_be(cli, run, options, words):
    status, _, err = cli("replay", run, 0, "--group", "tips", *options.split())
    assert status == 2 and words in err


@pytest.mark.usefixtures("workers_here")
def test_never_leaves_its_reshuffles_unused_and_does_not_give_up(tmp_path):
    simulate(30, policy="playbook", reshuffle_strategy=["when-stuck", "never"], out=tmp_path, workers=1)
    found = crescent_cli.diagnose(tmp_path, "never", baseline="when-stuck", nodes=0)
    assert found.reshuffles["unused"].tolist() == [1, 1, 1]
    assert "Leaving its reshuffles unused accounts for all" in repr(found) and "Giving up" not in repr(found)


def test_simulate_and_report_point_to_it_only_where_it_helps(cli, run):
    pointer = f"crescent diagnose {shlex.quote(str(run))}"
    again = ["simulate", "--deals", 10, "--seed", SEED, "--out", run, "--policy"]
    assert pointer in cli("report", run).out and pointer in cli(*again, "tips").out
    assert "crescent diagnose" not in cli(*again, "solver").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"games": 0}, "games must be from 1"),
        ({"baseline": 3}, "baseline must be a name"),
        ({"baseline": "nobody"}, "no group is called"),
        ({"nodes": 1.5}, "nodes must be a whole number"),
        ({"group": 3}, "group must be a name"),
        ({"group": "nobody"}, "no group is called"),
        ({"run": pd.DataFrame()}, "run is a folder"),
    ],
)
def test_a_bad_argument_is_named(run, arguments, words):
    with pytest.raises(InputError, match=re.escape(words)):
        crescent_cli.diagnose(**{"run": run, **arguments})


class Waits(ReshuffleStrategy):
    def should_reshuffle(self, board, stuck):
        return stuck


@pytest.mark.usefixtures("workers_here")
def test_of_level_groups_the_baseline_is_one_with_no_plug_in(tmp_path):
    simulate(5, reshuffle_strategy=[Waits, "when-stuck", "never"], out=tmp_path, workers=1)
    ids = report(tmp_path).groups.set_index("reshuffle_strategy")["id"]
    assert set(crescent_cli.diagnose(tmp_path, nodes=0).gaps["baseline"]) == {ids["when-stuck"]}
