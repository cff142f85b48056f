"""The time and memory of `simulate` and `report`, as runs grow in deals and in groups."""

import tempfile
from pathlib import Path

import click
import numpy as np

from crescent_cli import Rules
from crescent_cli.game.outcomes import DEAD, NULL, OUTCOME, WON
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.store import PART_ROWS, open_store
from crescent_cli.solver.limits import MEGABYTE
from scripts.benchmarks.cost import Cost, crescent
from scripts.benchmarks.rounds import COUNT, print_table

SEED = 1000
WORKERS = 2


def write_run(folder: Path, groups: int, deals: int) -> None:
    rng = np.random.default_rng(SEED)
    pool = np.zeros(PART_ROWS + groups, OUTCOME)
    pool["cards_left"] = np.maximum(0, rng.integers(-90, 90, len(pool)))
    pool["end"] = np.where(pool["cards_left"] == 0, WON, DEAD)
    pool["moves"] = rng.integers(50, 400, len(pool))
    pool["nodes"] = NULL
    rules = Rules()
    with open_store(folder, SEED, rules, print) as store:
        for number in range(groups):
            group = Group(rules, f"p:n={number}", "never", "1", "1")
            store.ask([group], [range(deals)], "made-up outcomes")
            for first in range(0, deals, PART_ROWS):
                store.add(group, Chunk(first, pool[number:][: min(PART_ROWS, deals - first)]))
                store.publish()


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB"


@click.command()
@click.option("--deals", "sizes", type=COUNT, multiple=True, default=[10**6, 10**7], show_default=True)
def growing_runs(sizes: tuple[int, ...]) -> None:
    """Play `greedy` on two workers, add `foundation-only` on the same deals, and report on the pair."""

    def simulate(run: Path, deals: int, policy: str) -> Cost:
        options = ["--seed", SEED, "--workers", WORKERS, "--out", run]
        return crescent("simulate", "--deals", deals, "--policy", policy, *options)

    rows = []
    for deals in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            simulate(Path(scratch, "compiling"), 1, "greedy")
            run = Path(scratch, "run")
            played = simulate(run, deals, "greedy")
            parts = [path.stat().st_size for path in run.glob("*.parquet")]
            simulate(run, deals, "foundation-only")
            reported = crescent("report", run)
        rows.append(
            {
                "Deals": f"{deals:,}",
                "`simulate`: peak memory, all processes": megabytes(played.total_memory),
                "Largest process": megabytes(played.largest_process),
                "Parts": str(len(parts)),
                "On disk": megabytes(sum(parts)),
                "`report`: rows": f"{2 * deals:,}",
                **cost_of_a_report(reported),
            }
        )
    print_table(rows)


@click.command()
@click.option("--rows", type=click.IntRange(256), default=10**7, show_default=True)
@click.option("--groups", type=click.IntRange(1, 256), multiple=True, default=[2, 60, 256], show_default=True)
def many_groups(rows: int, groups: tuple[int, ...]) -> None:
    """Report on random outcomes, since a report's cost does not depend on how the games went."""
    table = []
    for count in groups:
        with tempfile.TemporaryDirectory() as folder:
            write_run(Path(folder), count, rows // count)
            cost = crescent("report", folder)
        table.append({"`report`: rows": f"{rows:,}", "Groups": str(count), **cost_of_a_report(cost)})
    print_table(table)


def cost_of_a_report(cost: Cost) -> dict[str, str]:
    return {"CPU": f"{cost.cpu_seconds:.1f} s", "Peak memory": megabytes(cost.largest_process)}
