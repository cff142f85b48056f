"""After each blow, a run must be readable, with no row repeated and none lost that was stored before."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from crescent_cli.runs.storage.reading import open_run
from scripts.checks.random_kills.blows import Striker, expect, finish

POLICIES = ("--policy", "greedy", "--policy", "foundation-only")
ENDLESS = 10**9
"""More deals than any attempt can finish, so that every blow lands."""


def check(striker: Striker, scratch: Path, seed: int) -> str:
    def simulate(run: Path, deals: int) -> list[object]:
        return ["simulate", "--deals", deals, "--seed", seed, "--out", run, *POLICIES]

    broken, unbroken = scratch / "broken", scratch / "unbroken"
    finish(*simulate(broken, 1))  # compiles
    counted = 0
    while striker.left:
        expect(striker.attempt(*simulate(broken, ENDLESS)) is None, "simulate ended by itself")
        before, counted = counted, _counted_rows(broken)
        expect(counted >= before, "stored rows were lost")

    finish(*simulate(broken, 1))  # publishes the last journals
    deals = int(pd.read_parquet(broken, columns=["deal"])["deal"].max()) + 1000
    for run in (broken, unbroken):
        finish(*simulate(run, deals))
    for group in open_run(unbroken).groups:
        expected = _rows_of(unbroken, group.policy)
        expect(len(expected) == deals, "the unbroken run lacks rows")
        expect(_rows_of(broken, group.policy).equals(expected), f"the rows of {group.policy} differ")
    return f"All rows of {deals:,} deals in each of two groups equal those of an unbroken run."


def _counted_rows(run: Path) -> int:
    """Checks that both crescent and pandas can read the run, and returns the rows that a report counts."""
    if any(run.glob("*.parquet")):
        keys = pd.read_parquet(run, columns=["policy", "deal"], read_dictionary=["policy"])
        expect(not keys.duplicated().any(), "pandas sees a repeated row")
    opened = open_run(run)
    return sum(len(deals) for group in opened.groups for deals in opened.counted(group))


def _rows_of(run: Path, policy: str) -> pa.Table:
    return pq.read_table(run, filters=[("policy", "==", policy)]).sort_by("deal")
