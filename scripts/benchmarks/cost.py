"""What a command costs, its child processes included. POSIX only."""

import json
import os
import platform
import shlex
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil

SAMPLE_SECONDS = 0.02
SAMPLES_PER_LOOK = 10  # at the memory, which costs enough to disturb a busy machine
LAUNCH = Path(__file__).with_name("launch.py")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    total_memory: int
    """The largest sampled sum of the resident sizes of the process and its children."""
    largest_process: int
    output: str


def measure(command: Sequence[str], environment: Mapping[str, str] | None = None) -> Cost:
    with (
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+") as errors,
        tempfile.NamedTemporaryFile("w+") as usage,
    ):
        began = time.perf_counter()
        launcher = psutil.Popen(
            [sys.executable, "-I", LAUNCH, usage.name, *command],
            stdout=output,
            stderr=errors,
            env=os.environ | dict(environment or {}),
        )
        total_memory = _watch_memory(launcher)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if launcher.poll():
            raise click.ClickException(f"{shlex.join(command)} failed\n{errors.read()}".strip())
        cpu_seconds, largest_process = json.load(usage)
        return Cost(seconds, cpu_seconds, total_memory, largest_process, output.read())


def _watch_memory(launcher: psutil.Popen) -> int:
    """Waits for it to end, and gives the most that its descendants were seen to hold together."""
    most = 0
    samples = 0
    while launcher.poll() is None:
        if samples % SAMPLES_PER_LOOK == 0:
            with suppress(psutil.Error):
                most = max(most, sum(each.memory_info().rss for each in launcher.children(recursive=True)))
        samples += 1
        time.sleep(SAMPLE_SECONDS)
    return most


def crescent(
    *arguments: object, environment: Mapping[str, str] | None = None, python: str = sys.executable
) -> Cost:
    isolated = [] if python == sys.executable else ["-I"]  # keeps this checkout out of another's run
    return measure([python, *isolated, "-m", "crescent_cli", *map(str, arguments)], environment)


def fresh_run(
    deals: int, seed: int, workers: int, *options: str, **where: Any
) -> tuple[Cost, dict[str, Any]]:
    """Simulates one group into a folder that is then deleted. Gives the cost and the group's summary."""
    with tempfile.TemporaryDirectory() as scratch:
        sizes = ["--deals", deals, "--seed", seed, "--workers", workers]
        cost = crescent("simulate", *sizes, *options, "--out", scratch, "--format", "json", **where)
    (group,) = json.loads(cost.output)["groups"]
    return cost, group


class PerDeal(NamedTuple):
    cpu_seconds: float
    group: dict[str, Any]


def without_start_up(python: str, deals: int, seed: int, *options: str) -> PerDeal:
    """The first run compiles, and the second has only the start-up."""
    _, (few, _), (many, group) = (fresh_run(n, seed, 1, *options, python=python) for n in (1, 1, deals))
    return PerDeal((many.cpu_seconds - few.cpu_seconds) / (deals - 1), group)


def machine() -> str:
    """The processor and the versions that speed depends on."""
    name = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        name = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{name} with {os.cpu_count()} cores, Python {platform.python_version()}, numba {version('numba')}"
