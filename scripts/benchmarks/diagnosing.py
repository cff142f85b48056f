"""The time and memory of `diagnose`, when it has to play every game."""

import sys
import tempfile
from statistics import median

import click

from scripts.benchmarks.cost import crescent, measure
from scripts.benchmarks.rounds import COUNT, print_table, rounds_option, seed_option
from scripts.benchmarks.scale import WORKERS, megabytes

PAIRS = (("tips", "expert"), ("playbook:keep_moving=off", "playbook"))
NEVER_SETTLED = (
    "from crescent_cli.diagnosis.tally import Tally; Tally.is_settled = lambda _: False; "
    "from crescent_cli.cli import main; main()"
)
"""The command itself, but it cannot stop early."""


@click.command()
@click.option("--games", "sizes", type=COUNT, multiple=True, default=[1000, 10_000], show_default=True)
@seed_option
@rounds_option
def command(sizes: tuple[int, ...], seed: int, rounds: int) -> None:
    """Diagnose pairs of policies, without the losing moves. The better is held against the default too."""
    rows = []
    for weaker, stronger in PAIRS:
        with tempfile.TemporaryDirectory() as run:
            players = ["--policy", weaker, "--policy", stronger]
            crescent("simulate", "--deals", max(sizes), "--seed", seed, *players, "--out", run)
            diagnose = [sys.executable, "-c", NEVER_SETTLED, "diagnose", run, "--nodes", "0"]
            diagnose += ["--workers", str(WORKERS), "--games"]
            measure([*diagnose, "1"])  # which compiles
            for games in sizes:
                costs = [measure([*diagnose, str(games)]) for _ in range(rounds)]
                rows.append(
                    {
                        "Pair": f"`{weaker}`, `{stronger}`",
                        "Games of each": f"{games:,}",
                        "CPU": f"{median(cost.cpu_seconds for cost in costs):.1f} s",
                        "Peak memory, all processes": megabytes(max(cost.total_memory for cost in costs)),
                    }
                )
    print_table(rows)
