"""Standard output as other machines have it, and the statuses of what goes wrong."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from run_kit import finish
from support import ROOT

from crescent_cli import Board

needs_a_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")


def shell(line, folder, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT), **variables}
    line = f'"{sys.executable}" -m crescent_cli {line}'
    return subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, input=b"")


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_redirected_output_is_utf_8_whatever_the_locale(tmp_path, encoding):
    (tmp_path / "José Łódź").write_text(str(Board.deal(17)))
    done = shell("show 'José Łódź'", tmp_path, PYTHONIOENCODING=encoding)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode("utf-8").startswith("Game José Łódź: 96 cards left")


@pytest.mark.slow
@needs_a_full_device
@pytest.mark.parametrize(
    "line", ["show 17 >/dev/full", "--help >/dev/full", "show 17 >&-", "play 17 >&- <&-"]
)
def test_a_full_or_closed_standard_output_is_one_line_and_status_1(tmp_path, line):
    done = shell(line, tmp_path)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert done.stderr.startswith(b"Error: cannot write to standard output: ")


def test_closed_streams_do_no_harm_to_a_result_that_goes_to_a_file(tmp_path):
    assert shell("show 17 --format board --out b <&- >&- 2>&-", tmp_path).returncode == 0
    assert Board.parse((tmp_path / "b").read_text()) == Board.deal(17)


def test_a_reader_that_leaves_gets_no_complaint(tmp_path):
    done = shell(f"show {'17 ' * 200} --format json | true", tmp_path)
    assert done.stderr == b""


@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt, 130), (EOFError, 1)])
def test_only_an_interrupt_exits_with_130(cli, monkeypatch, failure, status):
    def fail(*arguments, **options):
        raise failure

    monkeypatch.setattr("crescent_cli.notation.inputs.load_games", fail)
    result = cli("show", 17)
    assert (result.status, "ended too soon" in result.err) == (status, status == 1)


def test_the_suffix_of_out_gives_the_format_unless_one_is_given(cli):
    assert cli("show", 17, "--out", "x.JSON") == (0, "", "")
    assert Path("x.JSON").read_text() == cli("show", 17, "--format", "json").out
    for options in (["x.json", "--format", "text"], ["x.txt"], ["x"], ["x.html", "--format", "text"]):
        assert cli("show", 17, "--out", *options) == (0, "", "")
        assert Path(options[0]).read_text() == cli("show", 17).out
    status, _, err = cli("show", 17, "--out", "y.html")
    assert status == 2 and "add --format text, board or json" in err and not Path("y.html").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("report run", "x.html", "<!doctype html>"),
        ("report run", "x.md", "# Crescent report"),
        ("report run --table comparisons", "x.csv", "a,b,"),
        ("deals run", "x.csv", "game,seed"),
        ("diagnose run --games 1", "x.json", "{"),
        ("replay run 0", "x.htm", "<!DOCTYPE html>"),
        ("solve 17", "x.jsonl", '{"game"'),
        ("review 17 --moves -", "x.html", "<!DOCTYPE html>"),
    ],
)
def test_every_command_goes_by_the_suffix(cli, command, name, start):
    cli("simulate", "--deals", 1, "--out", "run")
    assert cli(*command.split(), "--out", name).status == 0
    assert Path(name).read_text(encoding="utf-8").lstrip().startswith(start)


@pytest.mark.parametrize("mode", [0o600, 0o755])
def test_a_replaced_file_keeps_its_mode(cli, mode):
    Path("mine").touch()
    Path("mine").chmod(mode)
    assert cli("show", 17, "--out", "mine").status == 0
    assert Path("mine").stat().st_mode & 0o777 == mode and os.listdir() == ["mine"]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_command_that_is_ended_leaves_the_old_file_and_no_other(tmp_path, number):
    (tmp_path / "out").write_text("precious")
    script = f"""
import os, pathlib
from crescent_cli.cli.output import results
with results(pathlib.Path("out")) as stream:
    print("half", file=stream, flush=True)
    os.kill(os.getpid(), {number.value})
"""
    assert finish(program=("-c", script), cwd=tmp_path).returncode == -number
    assert os.listdir(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "precious"


@pytest.mark.usefixtures("workers_here")
@pytest.mark.parametrize("name", ["./~name", "./~root", "~nobody-here"])
def test_a_name_that_starts_with_a_tilde_is_taken_as_it_is(cli, name):
    assert cli("simulate", "--deals", 1, "--policy", "random", "--out", name).status == 0
    assert Path(name, "_run.json").exists() and cli("report", name, "--out", f"{name}.txt").status == 0
    assert Path(f"{name}.txt").exists()


@pytest.mark.parametrize("command", ["save", "record"])
def test_a_piped_game_that_could_not_be_kept_fails(cli, command):
    status, out, _ = cli("play", 17, input=f"3-8\n{command} no/such/folder\nhistory")
    assert status == 1 and "cannot write" in out and out.endswith("3-8\n")
