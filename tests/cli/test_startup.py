"""Help, the version, shell completion, and what the light commands load."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

from crescent_cli import __version__
from crescent_cli.cli import COMMANDS

HEAVY = ("numpy", "numba", "pandas", "pyarrow", "scipy", "matplotlib", "flask", "waitress")
LOADED_BY_COMMAND = f"""
import sys
from crescent_cli.cli import run
status = run(sys.argv[1:])
print(status, [name for name in {HEAVY} if name in sys.modules])
"""


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_an_example(cli, command):
    status, out, _ = cli(*command.split(), "--help")
    assert status == 0
    assert f"crescent {command}" in out.partition("Example")[2]


def test_version(cli):
    assert cli("--version") == (0, f"crescent, version {__version__}\n", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "typed", "status"),
    [
        ("--help", "", 0),
        ("--version", "", 0),
        ("policies", "", 0),
        ("show 17 pysol:123456", "", 0),
        ("verify 17 --moves -", "3-8", 1),
        ("play 17 --reshuffles 0", "7H\nundo\nmoves\n", 0),
    ],
)
def test_light_commands_load_no_heavy_library(command, typed, status):
    arguments = [sys.executable, "-c", LOADED_BY_COMMAND, *command.split()]
    done = subprocess.run(arguments, input=typed, capture_output=True, text=True, cwd=ROOT, check=True)
    assert done.stdout.splitlines()[-1] == f"{status} []"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="no bash")
def test_bash_completes_commands_options_and_formats(tmp_path):
    launcher = tmp_path / "crescent"
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m crescent_cli "$@"\n')
    launcher.chmod(0o755)
    script = """
        eval "$(_CRESCENT_COMPLETE=bash_source crescent)"
        function=$(complete -p crescent | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        offer() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
            $function crescent
            echo "${COMPREPLY[@]}"
        }
        offer crescent re
        offer crescent show --top
        offer crescent show 17 --format b
    """
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, cwd=ROOT)
    assert done.stdout.splitlines() == ["report review replay", "--top-first", "board"]
