"""A run keeps each version of a plug-in, and runs that copy only when it is trusted."""

import json
import shutil
from pathlib import Path

import pytest
from plugin_kit import write
from run_kit import finish

import crescent_cli
from crescent_cli import InputError, Policy, replay, simulate
from crescent_cli.policies.plugins import loading

pytestmark = pytest.mark.usefixtures("cli", "workers_here")

BRIEF = """
import os
from lengths import LENGTH

if marker := os.environ.get("MARKER"):
    open(marker, "w").close()

class Brief(Policy):
    def choose(self, board, rng):
        return board.legal_moves[0] if len(board.history) < LENGTH else None
"""
OPTIONS = {"policy": "mine.py:Brief", "reshuffle_strategy": "never", "out": "run"}


@pytest.fixture
def marker(tmp_path, monkeypatch):
    """After two versions have played. The file appears if any copy of the plug-in is loaded."""
    write("mine.py", BRIEF)
    for length in (2, 3):
        Path("lengths.py").write_text(f"LENGTH = {length}\n")
        simulate(2, **OPTIONS)
    loading.forget_loaded()
    monkeypatch.setenv("MARKER", str(tmp_path / "marker"))
    return tmp_path / "marker"


def ids(run="run"):
    return [group["id"] for group in json.loads(Path(run, "_run.json").read_text())["groups"]]


def test_each_version_is_kept_as_plain_files(marker):
    kept = sorted(path.read_text() for path in Path("run").rglob("lengths.py"))
    assert kept == ["LENGTH = 2\n", "LENGTH = 3\n"]
    assert {path.read_text() for path in Path("run").rglob("mine.py")} == {Path("mine.py").read_text()}


def test_an_earlier_version_runs_only_when_it_is_trusted(cli, marker):
    old, new = ids()
    for command in (["replay", "run", 0], ["diagnose", "run"]):
        status, _, err = cli(*command, "--group", old)
        assert status == 2 and "--trust-code" in err
    for command in ("report", "deals"):
        assert cli(command, "run").status == 0
    assert not marker.exists()
    assert len(replay("run", 0, new).history) == 3
    assert len(replay("run", 0, old, trust_code=True).history) == 2
    assert crescent_cli.diagnose("run", nodes=10, trust_code=True).games["group"].nunique() == 2


def test_a_run_replays_from_any_folder_with_the_sources_gone(cli, marker, monkeypatch):
    Path("elsewhere").mkdir()
    shutil.move("run", "elsewhere/moved")
    for name in ("mine.py", "lengths.py"):
        Path(name).unlink()
    monkeypatch.chdir("elsewhere")
    refused = cli("replay", "moved", 0, "--group", ids("moved")[1])
    assert refused.status == 2 and "--trust-code" in refused.err and not marker.exists()
    status, out, _ = cli(
        "replay", "moved", 0, "--group", ids("moved")[1], "--trust-code", "--format", "moves"
    )
    assert (status, len(out.split())) == (0, 3) and marker.exists()


def test_code_inside_the_run_is_not_taken_for_the_users_own(cli, marker, monkeypatch):
    run = Path("run").resolve()
    group = ids()[1]
    for name in ("mine.py", "lengths.py"):
        shutil.move(name, run)
    monkeypatch.chdir(run)
    status, _, err = cli("replay", ".", 0, "--group", group)
    assert status == 2 and "inside the run" in err and not marker.exists()


@pytest.mark.parametrize(
    ("name", "message"), [("lengths.py", "has been changed"), ("_plugin.json", "is damaged")]
)
def test_a_changed_copy_never_runs_and_simulate_mends_it(marker, name, message):
    for path in Path("run").rglob(name):
        path.write_text("LENGTH = 9")
    with pytest.raises(InputError, match=message):
        replay("run", 0, ids()[0], trust_code=True)
    assert not marker.exists()
    simulate(2, **OPTIONS)
    Path("mine.py").unlink()
    assert len(replay("run", 0, ids()[1], trust_code=True).history) == 3


@pytest.mark.slow
def test_data_is_not_copied_but_is_found_where_the_plug_in_played(tmp_path):
    write("mine.py", BRIEF)
    Path("lengths.py").write_text(
        "from pathlib import Path\n"
        "LENGTH = int(Path('here.txt').read_text())\n"
        "LENGTH += int(Path(__file__).with_name('beside.txt').read_text())\n"
    )
    for name in ("here.txt", "beside.txt"):
        Path(name).write_text("2")
    assert (
        finish(
            "simulate", "--deals", 1, "--policy", "mine.py:Brief", "--reshuffles", 0, "--out", "run"
        ).returncode
        == 0
    )
    assert not list(Path("run").rglob("*.txt"))
    Path("other").mkdir()
    command = "replay", "../run", 0, "--trust-code", "--format", "moves"
    assert len(finish(*command, cwd="other").stdout.splitlines()[-1].split()) == 4
    Path("here.txt").write_text("1")
    assert "other contents in here.txt" in finish(*command, cwd="other").stderr


@pytest.mark.slow
def test_a_notebooks_class_replays_in_another_python():
    class Brief(Policy):
        def choose(self, board, rng):
            return board.legal_moves[0] if len(board.history) < 2 else None

    simulate(1, **OPTIONS | {"policy": Brief})
    assert "--trust-code" in finish("replay", "run", 0).stderr
    assert len(finish("replay", "run", 0, "--trust-code", "--format", "moves").stdout.split()) == 2
