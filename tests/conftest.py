import contextlib
import gc
import io
import os
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock

import pexpect
import pytest
from hypothesis import HealthCheck, settings
from support import ROOT

from crescent_cli import Board
from crescent_cli.cli import run
from crescent_cli.runs.workers import worker
from crescent_cli.runs.workers.pools import WorkerProcesses
from scripts.benchmarks import cost

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The tests start hundreds of processes, and each would otherwise compile its libraries' source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# numba and pandas keep many objects alive, and looking through them took a twentieth of the time.
gc.set_threshold(50_000)

# A shell starts a background job with Ctrl-C ignored, which the processes under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def away_from_the_checkout(tmp_path_factory):
    """`simulate` notes its run in the current folder, and a plain `crescent report` there would open it."""
    with contextlib.chdir(tmp_path_factory.mktemp("current")):
        yield


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, input=""):
        data = input.encode() if isinstance(input, str) else input
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)), encoding="utf-8")
        )
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return invoke


@pytest.fixture
def workers_here(monkeypatch):
    """Does the workers' work in this process, since starting them takes most of the time."""
    turn = threading.Lock()

    def play_here(_processes, batch):
        with turn:
            return worker.play(batch, [], Mock())

    monkeypatch.setattr(WorkerProcesses, "warm_up", Mock())
    monkeypatch.setattr("crescent_cli.cli.simulate.head_start", lambda **_: contextlib.nullcontext())
    monkeypatch.setattr(WorkerProcesses, "play", play_here)


@pytest.fixture
def measured_here(monkeypatch, workers_here):
    """A benchmark's `crescent` commands run in this process, and each is said to take 0.03 s."""
    measure = cost.measure

    def measure_here(command, environment=None):
        if command[1:3] != ["-m", "crescent_cli"]:
            return measure(command, environment)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            assert run(command[3:]) == 0
        return cost.Cost(0.03, 0.03, total_memory=0, largest_process=0, output=output.getvalue())

    monkeypatch.setattr(cost, "measure", measure_here)


@pytest.fixture
def play(cli):
    """Plays lines from a pipe. Gives what was printed, and the position at the end."""

    def run(board, *lines, options=(), expected=0):
        Path("start.txt").write_text(str(board))
        status, out, _ = cli("play", "start.txt", *options, input="\n".join([*lines, "save! end.txt"]))
        assert status == expected
        return out, Board.parse(Path("end.txt").read_text())

    return run


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    """Starts `play` in a terminal, in an empty folder, and waits for its prompt."""
    monkeypatch.chdir(tmp_path)
    started = []

    def start(*arguments, prompt="\n> ", **variables):
        environment = os.environ | {
            "TERM": "xterm",
            "NO_COLOR": "",
            "PYTHONUTF8": "1",
            "PYTHONPATH": str(ROOT),
        }
        command = ["-m", "crescent_cli", "play", *arguments]
        started.append(
            Terminal(sys.executable, command, env=environment | variables, encoding="utf-8", timeout=300)
        )
        started[-1].delaybeforesend = None
        started[-1].expect_exact(prompt)
        return started[-1]

    yield start
    for each in started:
        each.close(force=True)


class Terminal(pexpect.spawn):
    def answer(self):
        self.expect_exact("\n> ")
        return self.before

    def type_in(self, line):
        self.sendline(line)
        return self.answer()

    def leave(self):
        self.sendline("quit")
        self.expect(pexpect.EOF)
        assert self.wait() == 0


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def chromium():
    """The system's Chromium, without its interface if possible, which is quicker. Only CI insists on one."""
    names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome"
    if not (path := installed(*names)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-quic", "--disable-gpu"]  # an emulated GPU is slower than none
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=flags) as browser,
    ):
        yield browser


@pytest.fixture(scope="module")
def window(chromium):
    """A module's tests share it, since opening one costs as much as most of them do."""
    with chromium.new_context(has_touch=True, reduced_motion="reduce") as context:
        context.new_page()  # or it would close with each test's tab
        yield context


@pytest.fixture
def browser_page(window):
    with window.new_page() as page:
        yield page
