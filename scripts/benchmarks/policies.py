"""Each policy's CPU time for a deal, beside `expert`, a release and other programs."""

import shlex
from collections import defaultdict
from itertools import product
from typing import NamedTuple

import click

from crescent_cli import wording
from scripts.benchmarks.cost import fresh_run, measure
from scripts.benchmarks.rounds import (
    COUNT,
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

# Enough deals that start-up is a small part of the time.
DEALS = {
    "random": 200_000,
    "foundation-only": 10_000_000,
    "greedy": 10_000_000,
    "tips": 30_000,
    "playbook": 20_000,
    "expert": 20_000,
    "master": 100_000,
    "beam": 2_000,
    "solver": 100_000,
}
WARM_UP_DEALS = 500  # enough to compile the solver's commoner stages too
RIVAL = "the other program"


class Rival(NamedTuple):
    policy: str
    deals: int
    command: str

    def cpu_per_deal(self, seed: int) -> float:
        command = self.command.replace("{deals}", str(self.deals)).replace("{seed}", str(seed))
        return measure(shlex.split(command)).cpu_seconds / self.deals


@click.command()
@click.option(
    "--policy",
    "policies",
    type=(str, COUNT),
    multiple=True,
    metavar="POLICY DEALS",
    help="A policy to time; may be repeated.  [default: each kind]",
)
@click.option(
    "--beside",
    "others",
    type=(str, COUNT, str),
    multiple=True,
    metavar="POLICY DEALS COMMAND",
    help="Also time COMMAND, with {deals} and {seed} filled in, and give POLICY's ratio to it.",
)
@release_option
@seed_option
@rounds_option
def command(
    policies: tuple[tuple[str, int], ...],
    others: tuple[tuple[str, int, str], ...],
    release: str | None,
    seed: int,
    rounds: int,
) -> None:
    """Time whole runs with one worker. Start-up and Parquet are included, and compiling is not."""
    deals = dict(policies) or DEALS
    rivals = {rival.policy: rival for rival in map(Rival._make, others)}
    if strangers := rivals.keys() - deals.keys():
        raise click.UsageError(f"--beside names {', '.join(sorted(strangers))}: add it with --policy")
    for (policy, count), python in product(deals.items(), pythons(release)):
        fresh_run(min(count, WARM_UP_DEALS), seed, 1, "--policy", policy, python=python)

    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    won = {}
    for _, (policy, count) in product(range(rounds), deals.items()):
        for python in pythons(release):
            cost, group = fresh_run(count, seed, 1, "--policy", policy, python=python)
            times[policy][python].append(cost.cpu_seconds / count)
            if python == OURS:
                won[policy] = group["win_rate"]
        if policy in rivals:
            times[policy][RIVAL].append(rivals[policy].cpu_per_deal(seed))

    rows = []
    for policy, count in deals.items():
        ours = times[policy][OURS]
        row = {
            "Policy": f"`{policy}`",
            "Deals": f"{count:,}",
            "Won": wording.percent(won[policy]),
            "CPU a deal": typical(ours),
            "Ratio to `expert`": ratio(ours, times["expert"][OURS]),
        }
        if rivals:
            row["The other program's"] = typical(times[policy][RIVAL])
            row["Ratio"] = ratio(ours, times[policy][RIVAL])
        rows.append(row | beside_the_release(times[policy], release))
    print_table(rows)
