"""Compiled code is reused, but never after a change to anything that it calls."""

import os
import shutil
import subprocess
import sys

from support import ROOT

PROGRAM = """
from crescent_cli import Rules
from crescent_cli.engine.convert import new_record
from crescent_cli.engine.deals import deal_position, new_dealer
from crescent_cli.engine.native.jit import when_compiling
from crescent_cli.engine.position import POSITION

pos = new_record(POSITION)
with when_compiling(lambda: print("compiling")):
    deal_position(new_dealer(0, Rules()), 0, pos)
print(pos["top"].tobytes().hex())
"""


def test_a_change_in_another_file_is_never_served_from_the_cache(tmp_path):
    shutil.copytree(ROOT / "crescent_cli", tmp_path / "crescent_cli")
    environment = os.environ | {"CRESCENT_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}

    def run():
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    notice, tops = run()
    assert notice == "compiling"
    assert run() == [tops]

    called = tmp_path / "crescent_cli/engine/native/intrinsics.py"
    called.write_text(called.read_text().replace("builder.lshr(*args)", "builder.lshr(args[0], I64(33))"))
    notice, changed = run()
    assert notice == "compiling" and changed != tops
