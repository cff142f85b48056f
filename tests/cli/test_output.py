"""Standard output as other machines have it, and the statuses of what goes wrong."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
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

    monkeypatch.setattr("crescent_cli.cli.inputs.load_game", fail)
    result = cli("show", 17)
    assert (result.status, "ended too soon" in result.err) == (status, status == 1)


def test_a_file_named_for_another_format_gets_a_warning(cli):
    status, _, err = cli("show", 17, "--out", "x.JSON")
    assert (status, err) == (0, "Warning: x.JSON will hold plain text. For json, add --format json.\n")
    assert Path("x.JSON").read_text().startswith("Game 17")
    for options in (["x.json", "--format", "text"], ["x.json", "--format", "json"], ["x.txt"], ["x.html"]):
        assert cli("show", 17, "--out", *options).err == ""
