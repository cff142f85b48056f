"""A real Dask scheduler and real workers, all on 127.0.0.1."""

import functools
import json
import re
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import cloudpickle
import pandas as pd
import pytest
from distributed import Client
from run_kit import (
    ENVIRONMENT,
    FRAGILE,
    PATIENCE,
    PLUGINS,
    STUCK,
    TROUBLE_DEAL,
    all_gone,
    assert_unbroken,
    finish,
    interrupt_when_warned,
    options,
    running,
    stored,
    wait_for_rows,
    wait_until,
    workers_of,
)
from support import ROOT

from crescent_cli import CrescentError
from crescent_cli.runs.logs import Bar
from crescent_cli.runs.workers import cluster as cluster_module
from crescent_cli.runs.workers.batches import Call

pytestmark = pytest.mark.slow

LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


class Cluster:
    """Its processes work in a folder of their own, so they share no relative path with the client."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, count, **keywords):
        with Client(self.address, set_as_default=False) as client:
            total = len(client.nthreads()) + count
            arguments = [self.address, "--nthreads", 1, "--no-nanny", "--local-directory", self.folder]
            workers = [self._start("worker", *arguments, **keywords) for _ in range(count)]
            client.wait_for_workers(total, timeout=PATIENCE)
        return workers

    def _start(self, role, *arguments, **keywords):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": self.folder}
        process = running(role, *arguments, *LOOPBACK, program=("-m", "dask"), **quiet, **keywords)
        return self._stack.enter_context(process)


@contextmanager
def started(tmp_path_factory, workers):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        cluster.workers = cluster.add_workers(workers) if workers else []
        yield cluster


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with started(tmp_path_factory, workers=2) as cluster:
        yield cluster


def test_a_cluster_gives_the_local_rows_with_plugins_logs_and_resume(cli, shared):
    shutil.copy(PLUGINS, "mine.py")
    more = ["--policy", "mine.py:Fragile", "--policy", "random"]
    assert cli(*options(100, "greedy", *more, out="local")).status == 0
    first = cli(*options(60, "greedy", *more, "--scheduler", shared.address, "-v"))
    assert first.status == 0 and "worker: Played deal 0 of mine.py:Fragile" in first.err
    second = cli(*options(100, "greedy", *more, "--scheduler", shared.address, "--format", "json"))
    assert json.loads(second.out)["played"] == 3 * 40
    pd.testing.assert_frame_equal(stored(), stored("local"))
    assert not list(shared.folder.rglob("*.parquet"))


def test_a_killer_deal_is_skipped_and_the_cluster_survives(cli, shared):
    (shared.folder / "trouble").write_text("die")
    result = cli(*options(50, FRAGILE, "--scheduler", shared.address))
    (shared.folder / "trouble").unlink()
    assert result.status == 1 and f"deal {TROUBLE_DEAL} (killed by SIGKILL)" in result.err
    assert len(stored()) == 49
    assert [worker.poll() for worker in shared.workers] == [None, None]


def test_an_endless_loop_on_a_cluster_is_named(cli, shared, monkeypatch):
    (shared.folder / "trouble").write_text("loop")
    warnings = interrupt_when_warned(monkeypatch)
    result = cli(*options(50, FRAGILE, "--scheduler", shared.address))
    (shared.folder / "trouble").unlink()
    assert result.status == 130 and re.search(STUCK, warnings[0])


@pytest.mark.usefixtures("cli")
def test_stopping_the_client_frees_the_cluster(shared):
    (shared.folder / "trouble").write_text("hang")
    with running(*options(50, FRAGILE, "--scheduler", shared.address)) as process:
        wait_until((shared.folder / "hanging").exists)
        players = [child for worker in shared.workers for child in workers_of(worker)]
        process.terminate()
        _, err = process.communicate(timeout=PATIENCE)
    (shared.folder / "trouble").unlink()
    assert process.returncode == 130 and err.count("\n") == 1 and players
    wait_until(lambda: all_gone(players))


@pytest.mark.parametrize("call", ["__init__", "run"])
def test_ctrl_c_in_the_middle_of_a_call_to_dask_gets_one_line(cli, shared, call):
    """Dask's event loop is held up, as on a busy machine, until the signal has come."""
    script = f"""
import os, signal, threading, time, distributed
def interrupted(client, *arguments, call=distributed.Client.{call}, **keywords):
    threading.Timer(0.002 if "{call}" == "__init__" else 0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    if "{call}" == "run":
        client.loop.add_callback(time.sleep, 0.4)
    return call(client, *arguments, **keywords)
distributed.Client.{call} = interrupted
from crescent_cli.cli import main
main()
"""
    done = finish(*options(10**8, "greedy", "--scheduler", shared.address), program=("-c", script))
    assert (done.returncode, done.stderr.count("\n")) == (130, 1), done.stderr


@pytest.mark.usefixtures("cli")
def test_killing_a_worker_and_then_the_scheduler_loses_nothing(tmp_path_factory):
    with started(tmp_path_factory, workers=2) as cluster:
        with running(*options(600_000, "greedy", "--scheduler", cluster.address)) as process:
            wait_for_rows()
            cluster.workers[0].kill()
            assert process.poll() is None
            _, err = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, err
        assert_unbroken(stored(), 600_000)

        with running(*options(10**8, "greedy", "--scheduler", cluster.address, out="cut")) as process:
            wait_for_rows("cut")
            cluster.scheduler.kill()
            _, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1 and "lost the connection" in err and "Traceback" not in err
    assert_unbroken(stored("cut"), stored("cut")["deal"])


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_or_silent_scheduler_gets_one_line(cli, monkeypatch, listening):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
        result = cli(*options(5, "greedy", "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}"))
    assert (result.status, result.err.count("\n")) == (1, 1) and "cannot reach a Dask scheduler" in result.err


def test_no_workers_or_workers_of_another_version_get_a_clear_message(cli, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(cluster_module, "FIRST_WORKER_SECONDS", 0.5)
    package = shutil.copytree(ROOT / "crescent_cli", Path("other", "crescent_cli").absolute())
    with (package / "version.py").open("a") as file:
        file.write('__version__ = "0.0.7"\n')
    with started(tmp_path_factory, workers=0) as cluster:
        result = cli(*options(5, "greedy", "--scheduler", cluster.address))
        assert result.status == 1 and "has no workers. Start some with `dask worker" in result.err
        cluster.add_workers(1, env={**ENVIRONMENT, "PYTHONPATH": str(package.parent)})
        result = cli(*options(5, "greedy", "--scheduler", cluster.address))
        assert result.status == 1 and "has crescent 0.0.7" in result.err and "same version" in result.err
    assert not list(Path("run").glob("*.parquet"))


def test_no_byte_code_is_sent_and_a_worker_on_another_python_unpickles_nothing(cli, shared, monkeypatch):
    sent, real_dumps = [], cloudpickle.dumps
    monkeypatch.setattr(
        cloudpickle, "dumps", lambda value, **how: sent.append(value) or real_dumps(value, **how)
    )
    assert cli(*options(5, "greedy", "--scheduler", shared.address)).status == 0
    assert sent == []  # Dask falls back on cloudpickle for whatever cannot be imported

    with closing(cluster_module.ClusterPool(shared.address, None, print)) as pool:
        monkeypatch.setattr(cluster_module, "_PYTHON", "Python 3.0")
        ticket = pool.submit(Call(b"this would fail to unpickle"))  # as if the worker had joined late
        with pytest.raises(
            CrescentError, match=r"joined has Python 3\.\d\d, but this machine has Python 3.0"
        ):
            pool.result(ticket)
        with pytest.raises(CrescentError, match=r"the worker tcp.* has Python 3\.\d\d, but"):
            pool.check()


def test_a_worker_that_does_not_answer_is_given_up(cli, shared, monkeypatch):
    monkeypatch.setattr(cluster_module, "ANSWER_SECONDS", 0.5)
    shared.workers[0].send_signal(signal.SIGSTOP)
    try:
        result = cli(*options(5, "greedy", "--scheduler", shared.address))
    finally:
        shared.workers[0].send_signal(signal.SIGCONT)
    assert result.status == 1 and "has not answered" in result.err


def test_paused_workers_are_reported(cli, shared, monkeypatch):
    def set_status(name, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = False  # or it would resume at once
        dask_worker.status = type(dask_worker.status)[name]

    def pause(count):
        for place, worker in enumerate(workers):
            client.run(set_status, "paused" if place < count else "running", workers=[worker])
        states = lambda: [each["status"] for each in client.scheduler_info()["workers"].values()]  # noqa: E731
        wait_until(lambda: states().count("paused") == count)

    monkeypatch.setattr(cluster_module, "FIRST_WORKER_SECONDS", 0.3)
    with Client(shared.address, set_as_default=False) as client:
        workers = list(client.nthreads())
        try:
            # At the first rows, each worker has a batch waiting behind the one that it is playing.
            once = functools.cache(lambda: pause(1))
            monkeypatch.setattr(Bar, "advance", lambda *_: once())
            monkeypatch.setattr(cluster_module, "POLL_SECONDS", 0.05)
            result = cli(*options(20_000, "greedy", "--scheduler", shared.address))
            assert_unbroken(stored(), 20_000)
            assert result.status == 0 and f"Dask has paused the worker {workers[0]}" in result.err
            pause(2)
            result = cli(*options(20_001, "greedy", "--scheduler", shared.address))
            assert result.status == 1 and "paused every worker" in result.err
        finally:
            pause(0)


def test_chosen_games_and_a_search_run_on_a_cluster(cli, shared):
    for out, where in ("local", ["--workers", 1]), ("run", ["--scheduler", shared.address]):
        assert cli("simulate", "pysol:1-40", "7:3-9", "--policy", "greedy", "--out", out, *where).status == 0
    pd.testing.assert_frame_equal(stored(), stored("local"))
    command = "tune", "--policy", "greedy", "--reshuffle-strategy", "opening:count=0..2", "--deals", 100
    result = cli(*command, "--scheduler", shared.address, "--format", "json")
    assert json.loads(result.out)["deals"] == 500
