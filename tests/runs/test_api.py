"""`crescent_cli.simulate` and `crescent_cli.load`."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from run_kit import SEED, assert_unbroken, finish, options, stored

import crescent_cli
from crescent_cli import CrescentError, InputError, Policy, Rules
from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.latest import latest_run
from crescent_cli.runs.storage.reading import open_run
from crescent_cli.runs.storage.store import open_store

SCRIPT = """
import crescent_cli

print("started")

class Mine(crescent_cli.Policy):
    def choose(self, board, rng):
        return next((move for move in board.legal_moves if move.kind == "foundation"), None)

rows = crescent_cli.simulate(30, policy=[Mine, "foundation-only"], seed=1000, workers=2)
print(rows.groupby("policy")["cards_left"].sum().nunique(), len(rows))
"""


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_simulate_gives_the_commands_rows_and_only_those_asked_for(cli):
    cli(*options(50))
    handler = signal.getsignal(signal.SIGINT)
    rows = crescent_cli.simulate(30, start=40, policy="greedy", seed=SEED, out="run")
    assert_unbroken(rows, range(40, 70))
    assert rows.attrs["run"] == "run" and signal.getsignal(signal.SIGINT) is handler
    pd.testing.assert_frame_equal(crescent_cli.load("run"), stored())


@pytest.mark.slow
@pytest.mark.usefixtures("cli")
@pytest.mark.parametrize("program", [("script.py",), ("-c", SCRIPT)], ids=["script", "no file"])
def test_a_class_in_an_unguarded_script_or_a_notebook_reaches_the_workers(program):
    Path("script.py").write_text(SCRIPT)
    result = finish(program=program)
    assert result.stdout == "started\n1 60\n", result.stderr
    assert len(crescent_cli.load()) == 60
    run = open_run(latest_run())
    assert run.commands == ["crescent_cli.simulate(30, policy=[Mine, 'foundation-only'], seed=1000)"]
    assert list(run.defaults.values()) == [{"move_limit": "2000"}]


@pytest.mark.usefixtures("cli")
@pytest.mark.usefixtures("workers_here")
def test_the_recorded_call_gives_the_same_rows():
    class Idle(Policy):
        patience: int = 1

        def choose(self, board, rng):
            return None

    rows = crescent_cli.simulate(3, policy=Idle(patience=2), start=4, transfer=0, workers=1, out="run")
    (call,) = open_run("run").commands
    pd.testing.assert_frame_equal(eval(call, {"crescent_cli": crescent_cli, "Idle": Idle}), rows)


@pytest.mark.slow
@pytest.mark.usefixtures("cli")
def test_a_failing_class_raises_even_off_the_main_thread():
    class Broken(Policy):
        def choose(self, board, rng):
            return 1 / 0

    with ThreadPoolExecutor() as threads, pytest.raises(CrescentError, match=r"Broken.*ZeroDivisionError"):
        threads.submit(crescent_cli.simulate, 5, policy=Broken).result()


@pytest.mark.usefixtures("cli")
@pytest.mark.parametrize(
    "arguments", [{"deals": 1.5}, {"deals": 5, "reshuffles": 10}, {"deals": 5, "policy": 3}]
)
def test_bad_arguments_are_input_errors(arguments):
    with pytest.raises(InputError):
        crescent_cli.simulate(**arguments)
    assert not list(Path().iterdir())


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_load_unites_shards_warns_of_gaps_and_refuses_disagreement(cli):
    cli(*options(20, out="first"))
    cli(*options(20, "greedy", "--start", 10, out="second"))
    assert_unbroken(crescent_cli.load("second", "first"), 30)

    (group,) = open_run("first").groups
    with open_store(Path("forged"), SEED, Rules(), print) as store:
        store.ask([group], [range(15, 20)], "a command")
        store.add(group, Chunk(15, np.zeros(1, OUTCOME)))
    with (
        pytest.warns(UserWarning, match="unfinished"),
        pytest.raises(CrescentError, match="disagree on deal 1000:15"),
    ):
        crescent_cli.load("first", "forged")
