"""Prints each policy's deals per second per core, and its ratio to other programs. POSIX only.

\b
    python scripts/benchmark.py
    python scripts/benchmark.py --policy expert 20000 --beside expert 2000 "other -n {deals} -s {seed}"

A time is the CPU time of a whole `crescent simulate` with one worker: start-up and Parquet are included,
compiling is not. Each figure is the median of its rounds, in which the programs take turns. Run it on an
idle machine.
"""

import shlex
import tempfile
from statistics import median
from typing import NamedTuple

import click
from measuring import crescent, duration, fresh_run, machine, measure

from crescent_cli.engine.native.jit import CACHE_VARIABLE
from crescent_cli.reports import wording

# Enough deals that start-up is a small part of the time.
DEALS = {
    "random": 200_000,
    "foundation-only": 10_000_000,
    "greedy": 10_000_000,
    "tips": 30_000,
    "expert": 20_000,
    "beam": 2_000,
    "solver": 10_000,
}


class Rival(NamedTuple):
    policy: str
    deals: int
    command: str

    def cpu_per_deal(self, seed: int) -> float:
        command = self.command.replace("{deals}", str(self.deals)).replace("{seed}", str(seed))
        return measure(shlex.split(command)).cpu_seconds / self.deals


def print_row(*cells: str) -> None:
    click.echo(f"| {' | '.join(cells)} |")


def print_headings(*headings: str) -> None:
    click.echo()
    print_row(*headings)
    click.echo(f"|:--|{'--:|' * (len(headings) - 1)}")


def time_policies(deals: dict[str, int], rivals: dict[str, Rival], seed: int, rounds: int) -> None:
    headings = ["Policy", "Deals", "Won", "Deals a second a core", "CPU a deal"]
    print_headings(*headings, *(["The other program's", "Ratio"] if rivals else []))
    for policy, count in deals.items():
        fresh_run(1, seed, 1, "--policy", policy)  # compiles it
        ours, theirs = [], []
        for _ in range(rounds):
            cost, group = fresh_run(count, seed, 1, "--policy", policy)
            ours.append(cost.cpu_seconds / count)
            if policy in rivals:
                theirs.append(rivals[policy].cpu_per_deal(seed))
        cpu = median(ours)
        cells = [
            f"`{policy}`",
            f"{count:,}",
            wording.percent(group["win_rate"]),
            f"{1 / cpu:,.0f}",
            duration(cpu),
        ]
        if theirs:
            ratio = median(own / other for own, other in zip(ours, theirs, strict=True))
            cells += [duration(median(theirs)), f"{ratio:.3g}"]
        elif rivals:
            cells += [wording.MISSING] * 2
        print_row(*cells)


def time_workers(deals: int, workers: int, seed: int, rounds: int) -> None:
    fresh_run(1, seed, 1)
    times = [[fresh_run(deals, seed, count)[0].seconds for count in (1, workers)] for _ in range(rounds)]
    print_headings("`expert`, by the clock", "1 worker", f"{workers} workers", "Times as fast")
    alone, together = (duration(median(column)) for column in zip(*times, strict=True))
    print_row(f"{deals:,} deals", alone, together, f"{median(one / many for one, many in times):.2f}")


def time_start_up(policies: list[str], seed: int, rounds: int) -> None:
    print_headings("One deal, by the clock", "First run", "Later runs")
    for policy in policies:
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (
                fresh_run(1, seed, 1, "--policy", policy, environment={CACHE_VARIABLE: cache})[0].seconds
                for _ in range(1 + rounds)
            )
        print_row(f"`simulate --policy {policy}`", duration(first), duration(median(later)))
    for command in ("--help", "policies", "show 1"):
        seconds = median(crescent(*command.split()).seconds for _ in range(rounds))
        print_row(f"`{command}`", wording.MISSING, f"{seconds:.2f} s")


COUNT = click.IntRange(min=1)


@click.command(help=__doc__)
@click.option(
    "--policy",
    "policies",
    type=(str, COUNT),
    multiple=True,
    metavar="POLICY DEALS",
    help="A policy to time; may be repeated.  [default: every built-in one]",
)
@click.option(
    "--beside",
    type=(str, COUNT, str),
    multiple=True,
    metavar="POLICY DEALS COMMAND",
    help="Also time COMMAND, with {deals} and {seed} filled in, and give POLICY's ratio to it.",
)
@click.option("--workers", type=(COUNT, COUNT), metavar="N DEALS", help="Also time N workers against one.")
@click.option("--start-up", is_flag=True, help="Also time each policy's first run, and later ones.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--rounds", type=COUNT, default=1, show_default=True)
def main(
    policies: tuple[tuple[str, int], ...],
    beside: tuple[tuple[str, int, str], ...],
    workers: tuple[int, int] | None,
    start_up: bool,
    seed: int,
    rounds: int,
) -> None:
    deals, rivals = dict(policies) or DEALS, {rival[0]: Rival(*rival) for rival in beside}
    if strangers := rivals.keys() - deals.keys():
        raise click.UsageError(f"--beside names {', '.join(sorted(strangers))}: add it with --policy")
    click.echo(f"{machine()}; seed {seed}")
    time_policies(deals, rivals, seed, rounds)
    if workers:
        time_workers(workers[1], workers[0], seed, rounds)
    if start_up:
        time_start_up(list(deals), seed, rounds)


if __name__ == "__main__":
    main()
