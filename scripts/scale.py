"""Measures the memory and time of `simulate` and `report` as runs grow.

    python scripts/scale.py 1000000 10000000 100000000

For each size it plays that many `greedy` deals into a new run, adds `foundation-only` on the same deals,
and reports on the pair. The runs go to a temporary folder: about 4 bytes a deal. POSIX only.
"""

import tempfile
from pathlib import Path

import click
from measuring import Cost, crescent

from crescent_cli.reports.tabular import markdown_row, markdown_table

MEGABYTE = 1 << 20
HEADINGS = (
    "Deals",
    "`simulate`: CPU a deal",
    "Peak memory, all processes",
    "Largest process",
    "Parts",
    "On disk",
    "`report`: rows",
    "CPU",
    "Peak memory",
)


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB"


@click.command(help=__doc__)
@click.argument("sizes", type=int, nargs=-1, required=True)
@click.option("--seed", default=1000, show_default=True)
@click.option("--workers", default=2, show_default=True)
def main(sizes: tuple[int, ...], seed: int, workers: int) -> None:
    def simulate(run: Path, deals: int, policy: str) -> Cost:
        options = ["--seed", seed, "--workers", workers, "--out", run]
        return crescent("simulate", "--deals", deals, "--policy", policy, *options)

    click.echo(markdown_table(HEADINGS))
    for deals in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            simulate(Path(scratch, "compiling"), 1, "greedy")
            run = Path(scratch, "run")
            played = simulate(run, deals, "greedy")
            parts = [path.stat().st_size for path in run.glob("*.parquet")]
            simulate(run, deals, "foundation-only")
            reported = crescent("report", run)
        cells = [
            f"{deals:,}",
            f"{played.cpu_seconds / deals * 1e6:.2f} µs",
            megabytes(played.total_memory),
            megabytes(played.largest_process),
            str(len(parts)),
            megabytes(sum(parts)),
            f"{2 * deals:,}",
            f"{reported.cpu_seconds:.1f} s",
            megabytes(reported.largest_process),
        ]
        click.echo(markdown_row(cells))


if __name__ == "__main__":
    main()
