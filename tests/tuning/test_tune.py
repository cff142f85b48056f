"""`crescent tune` and `crescent_cli.tune`, on real games."""

import json
import shlex
import shutil
import signal
from pathlib import Path

import pytest
from plugin_kit import write
from run_kit import running, wait_until

import crescent_cli
from crescent_cli import ReshuffleStrategy
from crescent_cli.policies.players.base import CompiledPlayer
from crescent_cli.tuning.search import FIRST_DEAL

ANCHOR = ["tune", "--policy", "weighted:anchor=0..100,movable=0..5", "--deals", 600, "--seed", 1000]


def tuned(cli, *arguments):
    status, out, err = cli(*arguments, "--out", "run", "--format", "json")
    assert status == 0, err
    return json.loads(out)


@pytest.mark.usefixtures("workers_here")
def test_the_gain_is_that_of_one_test_on_fresh_deals_in_an_ordinary_run(cli, monkeypatch):
    asked = []
    usual = CompiledPlayer.play
    monkeypatch.setattr(CompiledPlayer, "play", lambda *given: asked.extend(given[2]) or usual(*given))
    found = tuned(cli, *ANCHOR)
    searched = [deal for deal in asked if deal >= FIRST_DEAL]
    assert 300 < len(searched) <= 600 and sorted(asked[len(searched) :]) == sorted([*range(500)] * 2)
    (pair,) = crescent_cli.report("run").comparisons.itertuples()
    assert [found[key] for key in ("gain", "ci_low", "ci_high", "deals")] == [
        pair.difference,
        pair.ci_low,
        pair.ci_high,
        500,
    ]
    assert found["ci_low"] > 0.1 and "beats the defaults by" in found["verdict"]
    assert cli("diagnose", "run", "--games", 1, "--nodes", 10).status == 0

    asked.clear()
    option = shlex.split(
        cli(*ANCHOR, "--out", "run").out.partition("To play the winner: ")[2].splitlines()[0]
    )
    assert option == ["--policy", found["policy"]] and not asked
    again = cli("simulate", *option, "--deals", 500, "--seed", 1000, "--out", "run", "--format", "json")
    assert json.loads(again.out)["played"] == 0
    page = cli(*ANCHOR, "--out", "run", "--format", "html").out
    assert page.count("<svg") == 2 and "Win rate by movable" in page


@pytest.mark.usefixtures("cli", "workers_here")
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"policy": "tips:bounce=on/off"}, "nothing better than the defaults"),
        ({"policy": "weighted:keep_piles=21/22"}, "is not clear"),
        ({"policy": "playbook:reach=0/1"}, "worse than the defaults"),
    ],
)
def test_no_gain_is_claimed_unless_it_is_clear(options, words):
    found = crescent_cli.tune(400, seed=1000, **options)
    assert words in found.verdict and found.verdict in repr(found) and found.ci_low <= 0


@pytest.mark.usefixtures("cli", "workers_here")
def test_a_class_and_a_policy_are_tuned_together():
    class Thrifty(ReshuffleStrategy):
        keep: int = 3

        def should_reshuffle(self, board, stuck):
            return stuck and board.reshuffles > self.keep

    found = crescent_cli.tune(300, policy="tips:anchor=on/off", reshuffle_strategy=(Thrifty, "keep=0..3"))
    assert found.parameters == {"anchor": True, "keep": 0} and found.clear


@pytest.mark.usefixtures("cli", "workers_here")
def test_a_parameter_that_both_players_have_is_given_for_each():
    class Waits(ReshuffleStrategy):
        reach: int = 20

        def should_reshuffle(self, board, stuck):
            return stuck

    found = crescent_cli.tune(100, policy="playbook:reach=1/2", reshuffle_strategy=(Waits, "reach=20/21"))
    assert found.parameters["policy_reach"] < 3 and found.parameters["strategy_reach"] >= 20
    assert len(crescent_cli.report(found.run).groups) == 2


@pytest.mark.usefixtures("workers_here")
def test_a_torn_journal_and_a_missing_one_change_nothing(cli):
    found = tuned(cli, *ANCHOR)
    torn, gone, *_ = Path("run/_searches").iterdir()
    size = torn.stat().st_size
    torn.write_bytes(torn.read_bytes()[:-3])
    gone.unlink()
    assert tuned(cli, *ANCHOR) == tuned(cli, *ANCHOR) == found
    assert size <= torn.stat().st_size < 2 * size


@pytest.mark.slow
def test_it_resumes_after_ctrl_c_and_a_kill_and_does_not_depend_on_the_workers(cli):
    command = ["tune", "--policy", "weighted:anchor=0..100,movable=0..5", "--deals", 1000, "--out", "run"]
    command += ["--format", "json"]
    unbroken = cli(*command, "--workers", 2).out
    shutil.rmtree("run")
    for number, journals in (signal.SIGINT, 10), (signal.SIGKILL, 35):
        with running(*command, "--workers", 1) as process:
            wait_until(lambda journals=journals: len(list(Path("run").glob("_searches/*"))) >= journals)
            process.send_signal(number)
            said = process.communicate()[1]
        assert number == signal.SIGKILL or (process.returncode == 130 and "same command again" in said)
    assert json.loads(unbroken) == json.loads(cli(*command, "--workers", 1).out)


@pytest.mark.slow
def test_a_search_starts_afresh_when_a_plug_ins_data_changes(cli):
    source = """
        BEST = int(open("best.txt").read())

        class Picky(ReshuffleStrategy):
            knob: int = 0

            def should_reshuffle(self, board, stuck):
                return stuck and self.knob == BEST
        """
    write("mine.py", source)
    for best in (1, 2):
        Path("best.txt").write_text(str(best))
        options = "--policy", "greedy", "--reshuffle-strategy", "mine.py:Picky:knob=0..2", "--deals", 100
        assert (
            tuned(cli, "tune", *options, "--workers", 1)["reshuffle_strategy"] == f"mine.py:Picky:knob={best}"
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tune", "nothing to tune"),
        ("tune --policy beam:width=1..4 --policy tips", "one policy"),
        ("tune --policy beam:width=1..4 --deals 5", "--deals must be from 100"),
        ("tune --policy beam:width=1..4 --out page.html", "--out is the run's folder"),
        ("simulate --deals 5 --policy beam:width=1..4", "`crescent tune` searches"),
    ],
)
def test_a_wrong_command_is_refused_and_leaves_nothing(cli, arguments, message):
    status, _, err = cli(*arguments.split())
    assert status == 2 and message in err and not list(Path().iterdir())
