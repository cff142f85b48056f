"""Measures the CPU time and peak memory of `crescent report` on large runs. POSIX only.

    python scripts/measure_report.py --rows 100000000 --groups 2 --groups 60 --groups 256

The outcomes are random numbers, since a report's cost does not depend on how the games went.
"""

import tempfile
from pathlib import Path

import click
import numpy as np
from measuring import crescent

from crescent_cli import Rules
from crescent_cli.game.outcomes import DEAD, NULL, OUTCOME, WON
from crescent_cli.reports.tabular import markdown_row, markdown_table
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.store import PART_ROWS, open_store

SEED = 1000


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
            store.ask([group], range(deals), "measure_report.py")
            for first in range(0, deals, PART_ROWS):
                store.add(group, Chunk(first, pool[number:][: min(PART_ROWS, deals - first)]))
                store.publish()


@click.command(help=__doc__)
@click.option("--rows", type=click.IntRange(256), multiple=True, default=[10**8], show_default=True)
@click.option("--groups", type=click.IntRange(1, 256), multiple=True, default=[2, 60, 256], show_default=True)
def main(rows: tuple[int, ...], groups: tuple[int, ...]) -> None:
    click.echo(markdown_table(["Rows", "Groups", "CPU seconds", "Peak MB"]))
    for size in rows:
        for count in groups:
            with tempfile.TemporaryDirectory() as folder:
                write_run(Path(folder), count, size // count)
                cost = crescent("report", folder)
            megabytes = cost.largest_process / 2**20
            click.echo(
                markdown_row([f"{size:,}", str(count), f"{cost.cpu_seconds:.1f}", f"{megabytes:,.0f}"])
            )


if __name__ == "__main__":
    main()
