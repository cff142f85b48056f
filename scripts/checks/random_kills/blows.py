"""The ways in which a command is struck, and how long it takes to stop."""

import random
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress

import click
import psutil

BLOWS = {
    "kill -9 of the parent": signal.SIGKILL,
    "Ctrl-C": signal.SIGINT,
    "SIGTERM": signal.SIGTERM,
    "kill -9 of a worker, then of the parent": signal.SIGKILL,
}


class Striker:
    """It deals each of `BLOWS` in turn, until it has dealt so many `kills`."""

    def __init__(self, kills: int, longest: float, rng: random.Random) -> None:
        self.left = kills
        self.rng = rng
        self.stops = defaultdict[str, list[float]](list)
        """By blow, the seconds until the parent and its workers were all gone."""
        self._longest = longest

    def moment(self) -> float:
        """The seconds that the next attempt may live."""
        return self.rng.uniform(self._longest / 10, self._longest)

    def attempt(self, *arguments: object) -> str | None:
        """Runs a command, and strikes it. Gives its output if it ended first."""
        process = start(*arguments)
        try:
            with suppress(subprocess.TimeoutExpired):
                return _output(process, self.moment())
            self._strike(process, list(BLOWS)[self.left % len(BLOWS)])
            self.left -= 1
            return None
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _strike(self, process: psutil.Popen, blow: str) -> None:
        with suppress(psutil.NoSuchProcess):  # it may be ending by itself
            if "worker" in blow and (victims := process.children()):
                self.rng.choice(victims).kill()
                time.sleep(self.rng.uniform(0, 0.5))
            workers = process.children()
            began = time.monotonic()
            process.send_signal(BLOWS[blow])
            process.wait()
            while any(map(_is_alive, workers)):
                expect(time.monotonic() - began < 30, f"a worker outlived {blow}")
                time.sleep(0.005)
            self.stops[blow].append(time.monotonic() - began)
        errors = process.communicate()[1]
        expect("Traceback" not in errors and "Error:" not in errors, f"{blow} gave: {errors}")


def start(*arguments: object) -> psutil.Popen:
    command = [sys.executable, "-m", "crescent_cli", *map(str, arguments), "--workers", "2"]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(*arguments: object) -> str:
    return _output(start(*arguments), None)


def _output(process: psutil.Popen, timeout: float | None) -> str:
    output, errors = process.communicate(timeout=timeout)
    expect(process.returncode == 0, f"the command failed: {errors}")
    return str(output)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def expect(condition: bool, problem: str) -> None:
    if not condition:
        raise click.ClickException(problem)
