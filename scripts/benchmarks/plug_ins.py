"""The CPU time of a few kinds of plug-in."""

from collections import defaultdict
from pathlib import Path

import click

from scripts.benchmarks.cost import fresh_run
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

EXPERT_DEALS = 3000  # beside each plug-in
PLUG_IN_FILE = Path(__file__).resolve().with_name("sample_plugins.py")
# Each one's option, and the deals that it plays.
PLUG_INS = {
    "A strategy that reads counts": (f"--reshuffle-strategy={PLUG_IN_FILE}:Counts", 3000),
    "One that reads `legal_moves`": (f"--reshuffle-strategy={PLUG_IN_FILE}:Moves", 2000),
    "One that scores a trial reshuffle": (f"--reshuffle-strategy={PLUG_IN_FILE}:Scores", 1500),
    "`plain_greedy.py`": (f"--policy={EXAMPLES / 'plain_greedy.py'}:PlainGreedy", 1500),
    "A policy that picks among `steps`": (f"--policy={PLUG_IN_FILE}:BestStep", 400),
}


def cpu_without_start_up(python: str, deals: int, seed: int, *options: str) -> float:
    """For a deal. The first run compiles, and the second has only the start-up."""
    *_, few, many = (fresh_run(n, seed, 1, *options, python=python)[0].cpu_seconds for n in (1, 1, deals + 1))
    return (many - few) / deals


@click.command()
@release_option
@seed_option
@rounds_option
def command(release: str | None, seed: int, rounds: int) -> None:
    """Time plug-ins beside `expert`, without start-up."""
    rows = []
    for name, (option, deals) in PLUG_INS.items():
        expert = []
        times = defaultdict(list)
        for _ in range(rounds):
            expert.append(cpu_without_start_up(OURS, EXPERT_DEALS, seed))
            for python in pythons(release):
                times[python].append(cpu_without_start_up(python, deals, seed, option))
        ours = times[OURS]
        row = {"Plug-in": name, "CPU a deal": typical(ours), "Ratio to `expert`": ratio(ours, expert)}
        rows.append(row | beside_the_release(times, release))
    print_table(rows)
