"""Kills `crescent simulate` at random moments, resumes it each time, and compares it with an unbroken run.

    python -m scripts.checks.random_kills --kills 50

Each blow is one of `BLOWS`. After each, the run must be readable, with no repeated row and no row lost
that was stored before, and no worker may be left. The exit status is 1 if anything fails. POSIX only.
"""

import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import click
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from crescent_cli.reports.tabular import markdown_table
from crescent_cli.runs.storage.reading import open_run

BLOWS = {
    "kill -9 of the parent": signal.SIGKILL,
    "Ctrl-C": signal.SIGINT,
    "SIGTERM": signal.SIGTERM,
    "kill -9 of a worker, then of the parent": signal.SIGKILL,
}
POLICIES = ("--policy", "greedy", "--policy", "foundation-only")
ENDLESS = 10**9
"""More deals than any attempt can finish, so that every blow lands."""


def start(run: Path, deals: int, seed: int) -> psutil.Popen:
    options = ["--deals", str(deals), "--seed", str(seed), "--workers", "2", "--out", str(run), *POLICIES]
    command = [sys.executable, "-m", "crescent_cli", "simulate", *options]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(run: Path, deals: int, seed: int) -> None:
    process = start(run, deals, seed)
    errors = process.communicate()[1]
    expect(process.returncode == 0, f"simulate failed: {errors}")


def strike(process: psutil.Popen, blow: str, rng: random.Random) -> float:
    """Returns the seconds until the parent and its workers were all gone."""
    expect(process.poll() is None, "simulate ended by itself")
    if "worker" in blow and (victims := process.children()):
        rng.choice(victims).kill()
        time.sleep(rng.uniform(0, 0.5))
    workers = process.children()
    began = time.monotonic()
    process.send_signal(BLOWS[blow])
    process.wait()
    while any(map(is_alive, workers)):
        expect(time.monotonic() - began < 30, f"a worker outlived {blow}")
        time.sleep(0.005)
    seconds = time.monotonic() - began
    errors = process.communicate()[1]
    expect("Traceback" not in errors and "Error:" not in errors, f"{blow} gave: {errors}")
    return seconds


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def counted_rows(run: Path) -> int:
    """Checks that both crescent and pandas can read the run, and returns the rows that a report counts."""
    if any(run.glob("*.parquet")):
        keys = pd.read_parquet(run, columns=["policy", "deal"], read_dictionary=["policy"])
        expect(not keys.duplicated().any(), "pandas sees a repeated row")
    opened = open_run(run)
    return sum(len(deals) for group in opened.groups for deals in opened.counted(group))


def rows_of(run: Path, policy: str) -> pa.Table:
    return pq.read_table(run, filters=[("policy", "==", policy)]).sort_by("deal")


def expect(condition: bool, problem: str) -> None:
    if not condition:
        raise click.ClickException(problem)


@click.command(help=__doc__)
@click.option("--kills", default=50, show_default=True)
@click.option("--seed", default=1000, show_default=True, help="Of the deals, and of the moments.")
@click.option("--longest", default=4.0, show_default=True, help="The most seconds that an attempt lives.")
def main(kills: int, seed: int, longest: float) -> None:
    rng = random.Random(seed)
    stops = defaultdict(list)
    counted = 0
    productive = 0
    with tempfile.TemporaryDirectory() as scratch:
        broken, unbroken = Path(scratch, "broken"), Path(scratch, "unbroken")
        finish(broken, 1, seed)  # compiles
        for number in range(kills):
            blow = list(BLOWS)[number % len(BLOWS)]
            process = start(broken, ENDLESS, seed)
            try:
                time.sleep(rng.uniform(longest / 10, longest))
                stops[blow].append(strike(process, blow, rng))
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            before = counted
            counted = counted_rows(broken)
            expect(counted >= before, f"{blow} lost stored rows")
            productive += counted > before
            click.echo(f"{number + 1}. {blow}: {counted:,} rows", err=True)

        finish(broken, 1, seed)  # publishes the last journals
        deals = int(pd.read_parquet(broken, columns=["deal"])["deal"].max()) + 1000
        finish(broken, deals, seed)
        finish(unbroken, deals, seed)
        for group in open_run(unbroken).groups:
            expected = rows_of(unbroken, group.policy)
            expect(len(expected) == deals, "the unbroken run lacks rows")
            expect(rows_of(broken, group.policy).equals(expected), f"the rows of {group.policy} differ")

    rows = ([blow, str(len(seconds)), f"{max(seconds):.2f} s"] for blow, seconds in stops.items())
    click.echo(markdown_table(["Blow", "Times", "Slowest stop, workers included"], rows))
    click.echo(f"\n{productive} of {kills} attempts had stored new rows when they were struck.")
    click.echo(f"All rows of {deals:,} deals in each of two groups equal those of an unbroken run.")


if __name__ == "__main__":
    main()
