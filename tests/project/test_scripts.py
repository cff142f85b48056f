"""The scripts, at small sizes."""

import importlib
import json
import multiprocessing.dummy
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support import ROOT

import crescent_cli
from crescent_cli import Board
from crescent_cli.engine.master import playouts
from crescent_cli.engine.master.tuning import POINTS, TUNING
from crescent_cli.engine.network.evaluation import WEIGHTS_FILE
from crescent_cli.game.playback import after
from crescent_cli.policies.strategies import BUILTIN_STRATEGIES
from crescent_cli.solver.game_solver import Answer
from scripts.benchmarks.cost import measure

pytestmark = [pytest.mark.slow, pytest.mark.scripts]

SMALL = ("--seed", 1000, "--workers", 1)


@pytest.fixture
def script(tmp_path, monkeypatch, workers_here):
    """Runs a script in this process, in an empty folder, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(name, *arguments, status=0):
        arguments = [str(argument) for argument in arguments]
        monkeypatch.setattr(sys, "argv", [f"{name}.py", *arguments])
        result = CliRunner().invoke(
            importlib.import_module(f"scripts.{name}").main, arguments, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    return run


def cells(text, first):
    """The rest of the table's row that starts with this cell."""
    (row,) = (line for line in text.splitlines() if line.startswith(f"| {first} |"))
    return row.strip("| ").split(" | ")[1:]


def page(tmp_path, name):
    assert (tmp_path / f"results/{name}.png").read_bytes().startswith(b"\x89PNG")
    text = (tmp_path / f"results/{name}.md").read_text(encoding="utf-8")
    assert f"python -m scripts.studies.{name} --seed 1000" in text
    return text


@pytest.mark.usefixtures("measured_here")
def test_the_benchmark_runs_another_program_beside_a_policy(script, tmp_path):
    other = f"{sys.executable} -c \"open('asked', 'w').write('{{deals}} of {{seed}}')\""
    out = script(
        "benchmarks.__main__",
        "policies",
        "--seed",
        1000,
        "--policy",
        "greedy",
        500,
        "--beside",
        "greedy",
        7,
        other,
    )
    assert (tmp_path / "asked").read_text() == "7 of 1000"
    assert cells(out, "Policy")[-1] == "Ratio" and cells(out, "`greedy`")[0] == "500"
    assert float(cells(out, "`greedy`")[-1]) > 0
    assert "add it with --policy" in script(
        "benchmarks.__main__", "policies", "--beside", "nobody", 1, "true", status=2
    )


def test_the_benchmark_times_a_release_in_the_same_run(script, tmp_path):
    release = tmp_path / "python"
    release.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/asked"\nshift\nexec "{sys.executable}" "$@"\n')
    release.chmod(0o755)
    out = script("benchmarks.__main__", "policies", "--policy", "greedy", 600, "--release", release)
    assert cells(out, "Policy")[-2:] == ["The release's", "Ratio to that"]
    assert float(cells(out, "`greedy`")[-1]) > 0
    assert "-I -m crescent_cli simulate --deals 600" in (tmp_path / "asked").read_text()


def test_the_winnability_study_retries_checks_and_goes_on_from_its_counts(script, tmp_path, monkeypatch):
    options = *SMALL, "--deals", 800, "--nodes", 8
    study = importlib.import_module("scripts.studies.winnability")
    monkeypatch.setattr(study, "SLICE", 500)
    monkeypatch.setattr(study, "multiprocessing", Mock(get_context=lambda _: multiprocessing.dummy))
    script("studies.winnability", *options, "--minutes", 0)
    text, listed = page(tmp_path, "winnability"), pd.read_csv("results/winnability-not-won.csv")
    rows = crescent_cli.simulate(800, seed=1000, policy="solver:nodes=8", out="whole")
    unwon = rows[~rows["won"]]
    assert listed[["deal", "verdict"]].values.tolist() == unwon[["deal", "end"]].values.tolist()
    unknown, lost = (unwon["deal"][unwon["end"] == end] for end in ("unknown", "unwinnable"))
    assert f"`1000:{unknown.iloc[-1]}`" in text
    assert cells(text, "8 nodes") == [str(800 - len(unwon)), str(len(lost)), str(len(unknown))]
    assert list(pd.read_csv("results/winnability-counts.csv")["deals"]) == [500, 300]

    shutil.rmtree("results/runs")
    fruitless = Mock(side_effect=lambda _, deal, **limit: {"deal": deal, "verdict": "unknown", **limit})
    with monkeypatch.context() as patch:
        patch.setattr(study, "retry", fruitless)
        for _ in range(2):
            script("studies.winnability", *options, "--minutes", 1)
    assert fruitless.call_count == len(unknown)  # a deal is retried again only with more time

    script("studies.winnability", *options)
    text = page(tmp_path, "winnability")
    lost = set(pd.read_csv("results/winnability-not-won.csv")["deal"])
    assert cells(text, "Up to 5 minutes") == [str(800 - len(lost)), str(len(lost)), "0"]
    assert lost and f"confirmed {len(lost)} of the {len(lost)}," in text
    assert replayed_wins("results") == sorted(set(unknown) - lost)
    assert not (tmp_path / "results/runs").exists()

    monkeypatch.setattr(study, "retry", Mock(side_effect=AssertionError("a settled deal was retried")))
    script("studies.winnability", *options)
    assert page(tmp_path, "winnability") == text
    assert "another seed" in script("studies.winnability", *options, "--seed", 1001, status=2)


def replayed_wins(folder):
    won = pd.read_csv(Path(folder, "winnability-retries.csv")).query("verdict == 'won'")
    boards = {row.deal: (Board.deal(row.deal, seed=row.seed), row.moves.split()) for row in won.itertuples()}
    return [deal for deal, (board, moves) in boards.items() if after(board, moves).won]


def test_the_published_retries_replay_and_agree_with_the_deals_not_won():
    retries, not_won = (
        pd.read_csv(ROOT / f"results/winnability-{name}.csv") for name in ("retries", "not-won")
    )
    assert replayed_wins(ROOT / "results") == sorted(set(retries["deal"]) - set(not_won["deal"]))
    assert len(retries) == pd.read_csv(ROOT / "results/winnability-counts.csv")["unknown"].sum()


def test_a_retry_names_the_proof_and_has_it_checked(script, monkeypatch):
    study = importlib.import_module("scripts.studies.winnability")
    lost = {"verdict": "unwinnable", "proof": "stuck cards", "confirmed_by": "stuck cards"}
    assert study.retry(0, 31752, 1).items() >= lost.items()
    assert after(Board.deal(17), study.retry(0, 17, 1)["moves"].split()).won
    monkeypatch.setattr(study, "CHECK_LIMIT", 2_000_000)
    with pytest.raises(crescent_cli.CrescentError, match="the second prover wins it"):
        study.checked(0, 17, Answer("unwinnable", []))


def losses_file(*deals):
    Path("losses.csv").write_text("seed,deal,verdict\n" + "".join(f"0,{deal},unwinnable\n" for deal in deals))
    return "losses.csv"


def test_the_second_prover_confirms_each_kind_of_loss_or_lists_it(script):
    listed = pd.read_csv(ROOT / "results/winnability-not-won.csv").query("nodes < 250")
    file = losses_file(*listed.groupby("proof").head(2)["deal"], 550894, 573173)
    assert script("check_losses", file).split()[1:] == (
        ["8", "of", "8", "losses.", "stuck", "cards:", "4", "finisher", "rule:", "2", "search:", "2"]
    )
    searched = listed.query("proof == 'exact search'")["deal"].iloc[0]
    assert f"Not confirmed within the limit: 0:{searched}," in script("check_losses", file, "--limit", 5)


def test_the_second_prover_wins_a_planted_loss(script):
    out = script("check_losses", losses_file(3279, 17), status=1)
    assert "Confirmed 1 of 2" in out
    assert after(Board.deal(17), out.partition("0:17 is won by:")[2].split()).won


def test_the_second_prover_tests_for_stuck_cards_after_a_reshuffle(script, monkeypatch):
    second, board = importlib.import_module("scripts.check_losses"), Board.deal(1531555)
    assert second.Search(board.rules, second.SHORT_FAMILY, stuck_rule=True).win(Board.deal(17), 100_000).won
    assert not second.check(board, limit=2_000).proof  # the tests count against the limit
    monkeypatch.setattr(second, "STUCK_RULE_POSITIONS", 0)
    assert second.check(board, limit=2_000).proof == "search"


@pytest.mark.parametrize("switch", [True, False])
def test_the_second_prover_reads_a_run_under_its_rules(script, switch):
    rules = {"reshuffles": 0, "transfer": switch, "takeback": switch}
    lost = crescent_cli.simulate(40, seed=1000, policy="solver:nodes=30", out="run", **rules)[
        "end"
    ].value_counts()
    assert f"Confirmed {lost['unwinnable']} of {lost['unwinnable']} " in script("check_losses", "run")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("deal,verdict\n1,won\n", "a row has no seed"),
        ("seed,deal,end\n0,x,unwinnable\n", "'x'"),
        ("seed;deal;verdict\n0;3279;lost\n", "a verdict or a rule"),
        ("", "cannot read deals"),
    ],
)
def test_the_second_prover_says_what_is_wrong_with_a_file(script, text, cause):
    Path("bad.csv").write_text(text)
    assert cause in script("check_losses", "bad.csv", status=2)


def test_the_second_prover_loads_none_of_the_solver():
    program = (
        "import sys, check_losses as c; assert c.check(c.Board.deal(17)).win; "
        "assert not {'crescent_cli.engine', 'crescent_cli.solver'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT / "scripts", check=True)


def test_the_rules_study_accounts_for_every_deal(script, tmp_path):
    script("studies.rules", *SMALL, "--deals", 20, "--nodes", 300)
    strict, usual = (
        [int(cell) for cell in cells(page(tmp_path, "rules"), label)[:3]]
        for label in ("No reshuffle", "3 reshuffles (default)")
    )
    assert sum(strict) == sum(usual) == 20 and strict[0] < usual[0]


def test_the_reshuffle_study_agrees_with_the_report(script, tmp_path):
    script("studies.reshuffles", *SMALL, "--deals", 100)
    report = crescent_cli.report("results/runs/study-reshuffles-100-seed1000")
    rates = report.groups.set_index("label")["win_rate"]
    points = float(cells(page(tmp_path, "reshuffles"), "`tips`, `never`")[-3])
    assert points < 0 and points == pytest.approx(100 * (rates["tips / never"] - rates["tips / when-stuck"]))
    why = page(tmp_path, "reshuffles").partition("## Why")[2]
    assert cells(why, "`playbook`, `never`")[:3] == ["-", "-", "-"]
    assert cells(why, "`playbook`, `never`")[4] == "reshuffling late"
    assert cells(why, "`playbook`, `opening:count=3`")[4] == "reshuffling early"


def test_the_playbook_study_agrees_with_its_runs(script, tmp_path):
    script("studies.playbook", *SMALL, "--deals", 50, "--reader-deals", 2)
    text, replayed = page(tmp_path, "playbook"), 0
    for part, column in (("", 1), ("-no-transfer", 4)):
        runs = [f"results/runs/study-playbook-{policy}-50{part}-seed1000" for policy in ("playbook", "tips")]
        wins = crescent_cli.report(*runs).groups.set_index("label")["wins"]
        wins.index = wins.index.str.replace("reach=99,|,?sight=1.0,slips=0.0", "", regex=True).str.rstrip(
            ":,"
        )
        assert set(crescent_cli.load(*runs)["transfer"]) == {not part}
        for label, group, baseline in (
            ("Without rule 2, `keep_anchors`", "playbook:keep_anchors=false", "playbook"),
            ("Reach 3", "playbook:reach=3", "playbook"),
            ("Without bouncing between piles", "tips:bounce=false", "tips"),
        ):
            assert float(cells(text, label)[column]) == 2 * (wins[group] - wins[baseline]) < 0
        replayed += wins[["playbook", "playbook:add_up=false", "playbook:sight=0.7,slips=0.2"]].sum()
    assert f"All {replayed} face-up wins" in text
    readers = crescent_cli.load("results/runs/study-playbook-readers-2-seed1000")
    won = readers[readers["policy"].str.contains("ShortReader")]["won"]
    assert float(cells(text, "The short version")[0].removesuffix("%")) == 100 * won.mean()


def test_the_coach_s_check_counts_its_remarks_and_has_the_solver_judge_them(script, monkeypatch):
    shares, share_won = {}, playouts.share_won

    def remembered(board):  # the coach, the judge and the hint each ask about the same positions
        if str(board) not in shares:
            shares[str(board)] = share_won(board)
        return shares[str(board)]

    monkeypatch.setattr("scripts.checks.coach.share_won", remembered)
    monkeypatch.setattr(playouts, "share_won", remembered)
    out = script("checks.coach", "--games", 1, "--seed", 1003, "--workers", 1)
    recommended, hinted, won, lost = map(int, re.findall(r"\d+", out.splitlines()[-1]))
    assert recommended == hinted == won > 0 == lost


def test_the_guide_s_pictures_are_drawn_only_where_their_rules_decide(script, tmp_path, monkeypatch):
    script("studies.draw_guide")
    drawn, shipped = ({path.name for path in root.glob("docs/pictures/*")} for root in (tmp_path, ROOT))
    assert drawn == shipped
    scenes = importlib.import_module("scripts.studies.draw_guide").SCENES
    monkeypatch.setitem(scenes, "keep_anchors", scenes["tidy"])
    assert "`keep_anchors` no longer decides" in script("studies.draw_guide", status=1)


def test_the_worked_example_compares_every_strategy(script):
    out = script("compare_reshuffles", *SMALL, "--deals", 20, "--policy", "greedy")
    assert "Under greedy, " in out and "Moves before the first reshuffle" in out
    played = {name.partition(":")[0] for name in crescent_cli.load()["reshuffle_strategy"]}
    assert played == {strategy.name for strategy in BUILTIN_STRATEGIES} - {"own"}


@pytest.mark.usefixtures("measured_here")
def test_the_ladder_study_plays_and_times_each_player(script, tmp_path):
    script("studies.ladder", *SMALL, "--share", 0.0005)
    deals, won, _, cpu, speed = cells(page(tmp_path, "ladder"), "`solver`")
    assert (deals, cpu, speed) == ("150", "200 µs", "5,000") and float(won.rstrip("%")) > 80


def test_training_resumes_to_the_same_weights(script, monkeypatch):
    lessons = importlib.import_module("scripts.training.lessons")
    monkeypatch.setattr(lessons, "GAMES_PER_ROUND", 40)
    monkeypatch.setattr(lessons, "REPORT_EVERY", 1)
    script("training.face_up", "--rounds", 4, "--out", "unbroken.npz")

    def stop_in_the_third_round(lesson, rounds, tally):
        if rounds == 3:
            raise KeyboardInterrupt

    resumable = ("training.face_up", "--rounds", 4, "--out", "resumed.npz", "--checkpoints", "saved")
    with monkeypatch.context() as patch:
        patch.setattr(lessons.Lesson, "_report", stop_in_the_third_round)
        script(*resumable, status=1)
    assert script(*resumable).startswith("transfer1-takeback1, round 3,")
    unbroken, resumed, shipped = (
        dict(np.load(path)) for path in ("unbroken.npz", "resumed.npz", WEIGHTS_FILE)
    )
    for name, layer in shipped.items():
        assert unbroken[name].shape == layer.shape and unbroken[name].any()
        np.testing.assert_array_equal(unbroken[name], resumed[name])


def test_masters_training_and_tuning_resume_to_the_same_files(script, monkeypatch):
    lessons, tuner = (importlib.import_module(f"scripts.training.{name}") for name in ("lessons", "tuner"))
    monkeypatch.setattr(lessons, "GAMES_PER_ROUND", 60)
    monkeypatch.setattr(tuner, "PAIRS", 1)
    small = "training.master", "--rounds", 4, "--tuning-rounds", 3
    script(*small, "--out", "unbroken")

    moved = tuner.Tuner._moved

    def stop_in_the_third_round(self, number, *rest):
        if number == 3:
            raise KeyboardInterrupt
        return moved(self, number, *rest)

    resumable = *small, "--out", "resumed", "--checkpoints", "saved"
    with monkeypatch.context() as patch:
        patch.setattr(tuner.Tuner, "_moved", stop_in_the_third_round)
        script(*resumable, status=1)
    assert "takeback1-from0" not in script(*resumable)
    unbroken, resumed = (dict(np.load(f"{folder}/weights.npz")) for folder in ("unbroken", "resumed"))
    np.testing.assert_equal(unbroken, resumed)
    assert unbroken["table"].any(axis=(2, 3, 4)).all()
    unbroken, resumed = (
        json.loads(Path(folder, "tuning.json").read_text()) for folder in ("unbroken", "resumed")
    )
    assert unbroken == resumed and unbroken.keys() == set(TUNING.names)
    assert unbroken["empties_pile"] != -3 * POINTS
    script(*small, "--seed", 999, status=2)


def test_a_commands_peak_memory_is_its_own_and_not_the_benchmarks():
    small, large = (measure([sys.executable, "-c", f"b'x' * {size}"]).largest_process for size in (1, 10**8))
    assert small < 4 * 10**7 and 10**8 < large < 2 * 10**8
