"""The rows of a solver that has been replaced keep their verdicts, and get today's lines."""

from dataclasses import replace
from pathlib import Path

import pytest
from support import DATA

import crescent_cli
from crescent_cli import CrescentError, InputError
from crescent_cli.runs import recreating
from crescent_cli.runs.replay import Replayer
from crescent_cli.runs.storage.reading import open_run

RUN = DATA / "run_format_1"
WON, UNKNOWN, UNWINNABLE = 0, 1, 12
NOTE = "is by today's solver, since the row is by version 1."

pytestmark = pytest.mark.slow


@pytest.fixture
def replayer():
    return Replayer(open_run(RUN))


@pytest.mark.parametrize("form", ["text", "moves", "html"])
def test_a_win_gets_a_line_that_wins_and_is_said_to_be_todays(cli, form):
    status, out, _ = cli("replay", RUN, WON, "--group", "solver", "--format", form)
    assert status == 0 and NOTE in out.replace("&#39;", "'").replace("\\u0027", "'")
    Path("line").write_text(out, encoding="utf-8")
    assert cli("verify", f"1000:{WON},reshuffles=1", "--moves", "line").status == 0


def test_python_warns_that_the_line_is_todays():
    with pytest.warns(UserWarning, match=f"The line {NOTE}"):
        assert crescent_cli.replay(RUN, WON, "solver").won


def test_a_loss_is_proved_again(cli):
    status, out, _ = cli("replay", RUN, UNWINNABLE, "--group", "solver")
    assert status == 0 and "# Unwinnable: " in out and f"The proof {NOTE}" in out


def test_an_unknown_row_stays_unknown(cli):
    status, out, _ = cli("replay", RUN, UNKNOWN, "--group", "solver")
    assert status == 0 and "# Unknown: " in out and NOTE not in out


@pytest.mark.parametrize(
    ("deal", "planted", "truth"),
    [
        (WON, {"won": False, "end": "unwinnable"}, "winnable"),
        (UNWINNABLE, {"won": True, "end": "won"}, "unwinnable"),
    ],
)
def test_a_wrong_verdict_is_caught(replayer, deal, planted, truth):
    group, row = replayer.find(deal, "solver")
    with pytest.raises(CrescentError, match=f"but today's finds it {truth}"):
        replayer.recreate(group, row | planted)


def test_a_verdict_that_cannot_be_reached_is_not_passed_as_checked(replayer, monkeypatch):
    monkeypatch.setattr(recreating, "SPARE_NODES", 0)
    group, row = replayer.find(WON, "solver")
    with pytest.raises(CrescentError, match=r"today's cannot tell.*crescent solve 1000:0,reshuffles=1"):
        replayer.recreate(group, row | {"nodes": 1})


def test_a_later_solvers_row_is_refused(replayer):
    group, row = replayer.find(WON, "solver")
    with pytest.raises(InputError, match="played by version 99"):
        replayer.recreate(replace(group, policy_version="99"), row)
