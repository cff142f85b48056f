"""`diagnose`: planted faults, agreement with `review`, its formats, and how it fails."""

import io
import json
import os
import re
import shlex
import signal
import threading
from concurrent.futures import Future
from pathlib import Path

import pandas as pd
import pytest
from plugin_kit import SEED, write
from run_kit import PATIENCE, all_gone, running, snapshot, wait_until, workers_of

import crescent_cli
from crescent_cli import RESHUFFLE, Board, InputError, Policy, Rules, replay, review, simulate, solve, steps
from crescent_cli.diagnosis.api import written
from crescent_cli.game.playback import after
from crescent_cli.runs.workers.pools import LocalPool

pytestmark = pytest.mark.slow
NODES = 300


def anchors(board):
    return sum(
        card.rank in (1, 13) and all(other.suit != card.suit for other in pile[board.reshuffles : height])
        for pile in board.piles
        for height, card in enumerate(pile)
    )


class Strong(Policy):
    vice: str = "none"

    def choose(self, board, rng):
        loss = {"piles": lambda at: sum(map(bool, at.piles)), "anchors": anchors}.get(self.vice)
        found = [step.moves for step in steps(board)]
        bad = (moves for moves in found if loss and loss(after(board, moves)) < loss(board))
        return next(bad, found[0] if found else None)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagnose") / "a run"
    simulate(10, policy=["tips", "playbook", "solver"], seed=SEED, out=folder, workers=1)
    return folder


@pytest.fixture(scope="module")
def found(run):
    return crescent_cli.diagnose(run, nodes=NODES, workers=2)


@pytest.mark.usefixtures("workers_here")
@pytest.mark.parametrize(
    ("vice", "strategy", "games", "habit"),
    [
        ("piles", "score-gain", 4, "emptied_pile"),
        ("anchors", "score-gain", 4, "moved_anchor"),
        ("none", "opening:count=2", 4, "reshuffled_early"),
        ("none", "when-stuck", 12, "reshuffled_late"),
        ("none", "never", 4, "gave_up"),
    ],
)
def test_a_planted_vice_is_named_first(tmp_path, vice, strategy, games, habit):
    simulate(games, policy=Strong(vice=vice), reshuffle_strategy=strategy, seed=SEED, out=tmp_path, workers=1)
    assert crescent_cli.diagnose(tmp_path, nodes=1, workers=1).habits["name"].iloc[0] == habit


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
    assert (
        habits.index[-1] == "other"
        and habits[:-1].is_monotonic_decreasing
        and habits["other"] < habits.sum() / 2
    )


@pytest.mark.usefixtures("workers_here")
def test_the_command_gives_the_same_with_one_worker_and_leaves_the_run_alone(cli, run, found):
    before = snapshot(run)
    assert cli("diagnose", run, "--nodes", NODES, "--workers", 1).out.rstrip() == repr(found)
    assert snapshot(run) == before
    only = cli(
        "diagnose", run, "--group", "tips", "--games", 2, "--nodes", 1, "--workers", 1, "--format", "csv"
    )
    assert pd.read_csv(io.StringIO(only.out))[["label", "deal"]].values.tolist() == [["tips", 0], ["tips", 1]]


def test_the_formats(cli, found):
    tips, _, solver = json.loads(written(found._examined, "json"))["groups"]
    assert tips["habits"][0].keys() >= {"name", "share", "cost"} and tips["games"] == 10
    assert solver["habits"] == [] and "no decisions to judge" in solver["summary"]
    assert "seems to be" in tips["summary"] and "the engine's estimates" in repr(found)
    assert re.search(r"[\d%]\?", repr(found))  # ten games are few
    assert cli(*shlex.split(tips["command"])[1:], "--nodes", NODES).status == 0
    page = found._repr_html_()
    assert page.count("<svg") == 2 and "Which moves lost?" in page and "Settings" not in page


@pytest.mark.usefixtures("workers_here")
def test_face_down_only_the_reshuffles_are_shown(cli):
    cli(
        "simulate", "--deals", 3, "--face-down", "--policy", "foundation-only", "--out", "run", "--workers", 1
    )
    out = cli("diagnose", "run", "--workers", 1).out
    assert "How are the reshuffles used?" in out and "Which" not in out and "what it could not see" in out


def test_simulate_and_report_point_to_it_only_where_it_helps(cli, run):
    pointer = f"crescent diagnose {shlex.quote(str(run))}"
    again = ["simulate", "--deals", 10, "--seed", SEED, "--out", run, "--policy"]
    assert pointer in cli("report", run).out and pointer in cli(*again, "tips").out
    assert "crescent diagnose" not in cli(*again, "solver").out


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


def test_ctrl_c_stops_it_and_its_workers(run, tmp_path):
    with running("diagnose", run, "--nodes", 10**9, "--out", tmp_path / "why.txt") as process:
        workers = wait_until(lambda: workers_of(process))
        os.killpg(process.pid, signal.SIGINT)
        _, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130 and "Traceback" not in err and not list(tmp_path.iterdir())
    wait_until(lambda: all_gone(workers))


def test_ctrl_c_is_heard_though_it_lands_on_another_thread(run, monkeypatch):
    ticket = Future()
    press = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    give_up = threading.Timer(PATIENCE, ticket.set_result, [None])

    def submit(*_):
        press.start()
        give_up.start()
        return ticket

    monkeypatch.setattr(LocalPool, "submit", submit)
    with pytest.raises(KeyboardInterrupt):
        crescent_cli.diagnose(run, "tips", games=1)
    give_up.cancel()
    assert not ticket.done()


def test_ctrl_c_does_not_break_off_the_start_of_a_worker(run, monkeypatch):
    submitted = []

    def submit(*_):
        signal.raise_signal(signal.SIGINT)
        submitted.append(Future())
        return submitted[-1]

    monkeypatch.setattr(LocalPool, "submit", submit)
    with pytest.raises(KeyboardInterrupt):
        crescent_cli.diagnose(run, "tips", games=1)
    assert submitted


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"games": 0}, "games must be from 1"),
        ({"nodes": 1.5}, "nodes must be a whole number"),
        ({"group": 3}, "group must be a name"),
        ({"group": "nobody"}, "no group is called"),
        ({"run": pd.DataFrame()}, "run is a folder"),
    ],
)
def test_a_bad_argument_is_named(run, arguments, words):
    with pytest.raises(InputError, match=re.escape(words)):
        crescent_cli.diagnose(**{"run": run, **arguments})


def test_solve_and_review_give_what_the_commands_do(cli):
    def same(fields, *command, input=""):
        printed = json.loads(cli(*command, "--format", "json", input=input).out)
        return {**fields, "game": printed["game"], "seconds": 0} == {**printed, "seconds": 0}

    lost = solve(Board.deal(3279))
    assert lost["cause"] == "no_anchor" and same(lost, "solve", 3279)
    assert solve(Board.deal(26843))["cause"] == "no_anchor_in_time"
    assert solve(Board.deal(74, rules=Rules(0)))["cause"] == "no_room"
    assert solve(Board.deal(1202, rules=Rules(1)))["cause"] == "stuck_cards"
    assert same(review(Board.deal(17), "3-8 reshuffle"), "review", 17, "--moves", "-", input="3-8 reshuffle")
    assert review(Board.deal(17), "1. 3 to 8, reshuffle # early")["played"] == 2
    with pytest.raises(crescent_cli.IllegalMoveError, match=r"move 2 \(1-1\)"):
        review(Board.deal(17), ["3-8", "1-1"])
    for moves in (crescent_cli.RESHUFFLE, None, b"3-8"):
        with pytest.raises(InputError, match="moves must be a list"):
            review(Board.deal(17), moves)
    for wrong in ({"board": 17}, {"nodes": 0}, {"timeout": "soon"}):
        with pytest.raises(InputError, match=f"(?i){next(iter(wrong))}"):
            solve(**{"board": Board.deal(17), **wrong})
