"""The CPU time of a few kinds of plug-in."""

from collections import defaultdict
from pathlib import Path

import click

from scripts.benchmarks.cost import without_start_up
from scripts.benchmarks.rounds import (
    EXAMPLES,
    OURS,
    beside_the_release,
    print_table,
    pythons,
    ratio,
    release_option,
    rounds_option,
    seed_option,
    typical,
)

BUILT_IN_DEALS = 20_000  # beside each plug-in
PLUG_IN_FILE = Path(__file__).resolve().with_name("sample_plugins.py")
# Each one's option, and the deals that it plays.
PLUG_INS = {
    "A strategy that reads counts": (f"--reshuffle-strategy={PLUG_IN_FILE}:Counts", 6000),
    "One that reads `legal_moves`": (f"--reshuffle-strategy={PLUG_IN_FILE}:Moves", 2000),
    "One that scores a trial reshuffle": (f"--reshuffle-strategy={PLUG_IN_FILE}:Scores", 1500),
    "`plain_greedy.py`": (f"--policy={EXAMPLES / 'plain_greedy.py'}:PlainGreedy", 1500),
    "A policy that picks among `steps`": (f"--policy={PLUG_IN_FILE}:BestStep", 400),
}


@click.command()
@release_option
@seed_option
@rounds_option
def command(release: str | None, seed: int, rounds: int) -> None:
    """Time plug-ins beside `master`, without start-up. Strategies play under the default policy."""
    rows = []
    for name, (option, deals) in PLUG_INS.items():
        built_in = []
        times = defaultdict(list)
        for _ in range(rounds):
            built_in.append(without_start_up(OURS, BUILT_IN_DEALS, seed).cpu_seconds)
            for python in pythons(release):
                times[python].append(without_start_up(python, deals, seed, option).cpu_seconds)
        ours = times[OURS]
        row = {"Plug-in": name, "CPU a deal": typical(ours), "Ratio to `master`": ratio(ours, built_in)}
        rows.append(row | beside_the_release(times, release))
    print_table(rows)
