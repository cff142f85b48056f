"""Compiled code is reused, but never when it is stale or damaged."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys
import tomllib
from unittest.mock import Mock

import filelock
import numba
import pytest
from numba.experimental import jitclass
from run_kit import ENVIRONMENT, finish
from support import ROOT

from crescent_cli.engine import code_cache, position, steps
from crescent_cli.engine.native import TESTED_NUMBA, lanes  # noqa: F401 (it extends numba's min and max)
from crescent_cli.engine.native.events import our_settings, when_compiling
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.network import evaluation

NUMBA = "numba>={},<{}".format(*TESTED_NUMBA)
KERNELS = """
from crescent_cli.engine.native.intrinsics import shift_right
from crescent_cli.engine.native.jit import inline, kernel, shared

@inline
def half(number):
    return shift_right(number, 1)

@shared(int, returns=int)
def piece(number):
    return half(number)

@shared(int, returns=int)
def outer(number):
    return piece(number)

@kernel
def entry(number):
    return outer(number) + 1
"""
PROGRAM = """
from crescent_cli.engine import probe
from crescent_cli.engine.native.events import when_compiling

with when_compiling(lambda: print("compiling")):
    print(probe.entry(80))
"""


@pytest.fixture
def run(tmp_path):
    """Runs two small kernels in a copy of the package, with a cache of its own."""
    shutil.copytree(ROOT / "crescent_cli", tmp_path / "crescent_cli")
    (tmp_path / "crescent_cli/engine/probe.py").write_text(KERNELS)
    environment = os.environ | {"CRESCENT_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}

    def run_program(preamble=""):
        command = [sys.executable, "-c", preamble + PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run_program


@pytest.mark.slow
def test_the_cache_never_serves_code_of_another_processor_or_source_or_without_its_callee(run, tmp_path):
    assert run() == ["compiling", "41"]
    assert run() == ["41"]
    shutil.rmtree(next(tmp_path.glob("cache/*/engine.probe.piece")))
    assert run() == ["compiling", "41"]
    assert run("import os; os.environ['NUMBA_CPU_NAME'] = 'generic'") == ["compiling", "41"]
    assert len(list(tmp_path.glob("cache/engine-*"))) == 2
    called = tmp_path / "crescent_cli/engine/native/intrinsics.py"
    called.write_text(called.read_text().replace("builder.lshr(word, bits)", "builder.lshr(word, I64(2))"))
    assert run() == ["compiling", "21"]


@pytest.mark.slow
def test_a_damaged_cache_heals(run, tmp_path):
    run()
    for pattern, damage in (
        ("*.nbc", lambda data: b""),
        ("*.nbi", lambda data: data[: len(data) // 2]),
        ("*.nbc", lambda data: data[:200] + bytes(400) + data[600:]),
    ):
        files = list((tmp_path / "cache").rglob(pattern))
        assert len(files) == 3
        for file in files:
            file.write_bytes(damage(file.read_bytes()))
        assert run() == ["compiling", "41"]
    assert run() == ["41"]


@pytest.mark.parametrize(
    "helper", [position.rank_of, position.reshuffle, evaluation.score_from, steps.suit_steps]
)
def test_a_helper_of_kernels_refuses_a_call_from_python(helper):
    with pytest.raises(TypeError, match="only compiled code can call"):
        helper(3)


@pytest.mark.slow
def test_turning_the_compiler_off_gets_one_line(tmp_path):
    for command in (["solve", 17], ["simulate", "--deals", 1, "--out", tmp_path]):
        done = finish(*command, env=ENVIRONMENT | {"NUMBA_DISABLE_JIT": "1"})
        assert done.returncode == 2
        assert done.stderr == "Error: the engine runs only compiled: unset NUMBA_DISABLE_JIT\n"


@pytest.mark.slow
def test_a_numba_that_was_not_tested_is_refused_in_one_line():
    program = """
import numba
numba.__version__ = "0.99.0"
numba.version_info = numba.version_info._replace(short=(0, 99))
from crescent_cli.cli import main
main()
"""
    command = [sys.executable, "-c", program, "solve", "17"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr == f'Error: the engine is not tested with numba 0.99.0: pip install "{NUMBA}"\n'


def test_an_install_gets_a_numba_that_was_tested():
    assert NUMBA in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]


@pytest.mark.slow
def test_a_cache_that_cannot_be_attached_is_an_error(run, capfd):
    moved = """
from numba.core.dispatcher import Dispatcher
Dispatcher.enable_caching = lambda self: delattr(self, "_cache")
"""
    with pytest.raises(subprocess.CalledProcessError):
        run(moved)
    assert "has no attribute '_cache'" in capfd.readouterr().err


@pytest.mark.slow
def test_a_full_disk_costs_only_the_cache_and_is_reported_once(run, capfd):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    assert run(full) == ["compiling", "41"]
    assert capfd.readouterr().err.count("(File too large), so every command will compile it again") == 1


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_reported_once_for_all_workers(tmp_path):
    (tmp_path / "file").touch()
    folder = tmp_path / "file" / "cache"
    options = "--deals", 2, "--policy", "foundation-only", "--workers", 2, "--out", tmp_path / "run"
    done = finish("simulate", *options, env=ENVIRONMENT | {code_cache.CACHE_VARIABLE: str(folder)})
    assert done.returncode == 0
    assert done.stderr.count(f"Cannot keep compiled code in {folder} (Not a directory)") == 1


def test_a_lock_that_is_never_released_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(code_cache, "cache_root", lambda: tmp_path)
    with filelock.FileLock(tmp_path / "turn.lock"), code_cache.taking_turns("turn", seconds=0.05):
        entered = True
    assert entered


@pytest.mark.slow
def test_without_flock_a_dead_jobs_marker_is_cleared_and_nothing_is_printed(tmp_path, monkeypatch, recwarn):
    monkeypatch.setattr(code_cache, "cache_root", lambda: tmp_path)
    monkeypatch.setattr(fcntl, "flock", Mock(side_effect=OSError(errno.ENOSYS, "no flock")))
    marker = tmp_path / "turn.lease"
    with code_cache.taking_turns("turn", seconds=2):
        claim = marker.read_text()
    marker.write_text(claim.replace(os.uname().nodename, "another-host"))
    with code_cache.taking_turns("turn", seconds=2):
        assert "another-host" not in marker.read_text()
    assert not marker.exists() and not recwarn


@pytest.mark.slow
def test_users_own_numba_code_compiles_beside_ours_and_gets_no_notice():
    @jitclass([("count", numba.int64)])
    class Counter:
        def __init__(self):
            self.count = 1

    scope, notify = {}, Mock()
    exec("def least(n): return min(n, 2, 3) + max(n, 2) + min([n, 9])", scope)
    with when_compiling(notify):
        assert Counter().count == 1 and numba.njit(scope["least"])(5) == 12
        assert numba.vectorize(lambda n: n + 1)(1) == 2
    notify.assert_not_called()


@pytest.mark.slow
def test_a_program_that_imports_us_keeps_its_settings(tmp_path):
    program = """
import gc, os, numba, crescent_cli
from numba.core.registry import cpu_target
def settings():
    collecting = gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()
    return collecting, numba.config.OPT, cpu_target.typing_context.resolve_function_type, dict(os.environ)
before = settings()
crescent_cli.solve(crescent_cli.Board.deal(17))
crescent_cli.report(crescent_cli.simulate(1, policy="greedy", workers=1).attrs["run"])
assert settings() == before
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.slow
def test_helpers_can_print(tmp_path):
    (tmp_path / "debugged.py").write_text("""
from crescent_cli.engine.native.jit import inline, inner, kernel, pasted
@inline
def last(n): print(n + 1)
@pasted
def middle(n): print(n); last(n)
@inner
def first(n): middle(n)
@kernel
def entry(n): first(n)
entry(3)
""")
    environment = ENVIRONMENT | {code_cache.CACHE_VARIABLE: str(tmp_path / "cache")}
    command = [sys.executable, "debugged.py"]
    assert subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=120) == b"3\n4\n"


@pytest.mark.slow
def test_each_call_in_a_kernel_is_typed_by_its_own_arguments():
    """Calls that look alike share an answer while a kernel is compiled."""

    @kernel
    def mixed(whole, real):
        return whole + whole, real + real, whole + real, max(whole, 2), max(real, 2), abs(-whole), abs(-real)

    with our_settings():
        answers = mixed(3, 0.5)
    assert answers == (6, 1.0, 3.5, 3, 2.0, 3, 0.5)
    assert list(map(type, answers)) == [int, float, float, int, float, int, float]
