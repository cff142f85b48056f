"""Other people's machines: their limits, and their copies of the package."""

import os
import shutil
from types import SimpleNamespace

import proclimits
import psutil
import pytest
from proclimits import _cgroup
from support import ROOT

from crescent_cli.runs.workers.pools import default_workers
from crescent_cli.runs.workers.remote import play_digest

GB = 1 << 30
# Slurm puts its limits on the job, above the task's own group.
VERSION_2 = {
    "cgroup": "0::/job_7/task_0",
    "mountinfo": "30 20 0:26 / {root}/fs rw - cgroup2 cgroup2 rw",
    "fs/cgroup.controllers": "cpu memory",
    "fs/job_7/memory.max": 2 * GB,
    "fs/job_7/memory.current": 0,
    "fs/job_7/memory.stat": "inactive_file 0",
    "fs/job_7/cpu.max": "1200000 100000",
    "fs/job_7/task_0/memory.max": "max",
    "fs/job_7/task_0/memory.current": 0,
    "fs/job_7/task_0/memory.stat": "inactive_file 0",
    "fs/job_7/task_0/cpu.max": "max 100000",
}
VERSION_1 = {
    "cgroup": "4:memory:/job_7\n3:cpu:/job_7",
    "mountinfo": "30 20 0:26 / {root}/memory rw - cgroup cgroup rw,memory\n"
    "31 20 0:27 / {root}/cpu rw - cgroup cgroup rw,cpu",
    "memory/job_7/memory.limit_in_bytes": 2 * GB,
    "memory/job_7/memory.usage_in_bytes": 0,
    "memory/job_7/memory.stat": "total_inactive_file 0",
    "cpu/job_7/cpu.cfs_quota_us": 1_200_000,
    "cpu/job_7/cpu.cfs_period_us": 100_000,
}


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2], ids=["cgroup v1", "cgroup v2"])
def test_a_batch_jobs_limits_bound_the_workers_on_a_large_machine(files, tmp_path, monkeypatch, request):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text).format(root=tmp_path) + "\n")

    for name, text in {**files, "meminfo": f"MemTotal: {256 << 20} kB", "online": "0-31"}.items():
        write(name, text)
    sources = {"_PROC_SELF_CGROUP": "cgroup", "_PROC_SELF_MOUNTINFO": "mountinfo"}
    for source, name in {**sources, "_PROC_MEMINFO": "meminfo", "_SYS_CPU_ONLINE": "online"}.items():
        monkeypatch.setattr(_cgroup, source, tmp_path / name)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(32), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=200 * GB))
    proclimits.clear_cache()
    request.addfinalizer(proclimits.clear_cache)

    assert (default_workers(0), default_workers(GB // 4), default_workers(4 * GB)) == (7, 3, 1)
    write(next(name for name in files if files[name] == 2 * GB), 100 * GB)
    assert default_workers(0) == 12


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(ROOT / "crescent_cli", tmp_path / "copy", ignore=shutil.ignore_patterns("*.pyc"))


def test_the_digest_covers_everything_that_decides_play(package):
    digests = [play_digest(package)]
    for name in (
        "engine/policies/tips.py",
        "engine/network/weights.npz",
        "solver/new/table.bin",
        "version.py",
    ):
        (package / name).parent.mkdir(exist_ok=True)
        with (package / name).open("ab") as file:
            file.write(b"#")
        digests.append(play_digest(package))
    assert len(set(digests)) == 5


def test_the_digest_ignores_line_endings_the_place_litter_and_reports(package):
    for source in package.rglob("*.py"):
        source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    for name in ("engine/.DS_Store", "engine/steps.py~", "reports/new.py"):
        (package / name).write_text("anything")
    assert play_digest(package) == play_digest(ROOT / "crescent_cli")
