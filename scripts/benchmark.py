"""Prints each policy's CPU time for a deal, and its ratio to `expert` and to other programs. POSIX only.

\b
    python scripts/benchmark.py
    python scripts/benchmark.py --policy expert 20000 --beside expert 2000 "other -n {deals} -s {seed}"
    python scripts/benchmark.py --release other-venv/bin/python --plug-ins --first-wait

A time is the CPU time of a whole `crescent simulate` with one worker: start-up and Parquet are included,
compiling is not. Each figure is the median of its rounds, in which the programs take turns. Run it on an
idle machine.
"""

import shlex
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click
from measuring import crescent, fresh_run, machine, measure

from crescent_cli.engine.native.cache import CACHE_VARIABLE
from crescent_cli.reports import wording
from crescent_cli.reports.tabular import markdown_row, markdown_table
from crescent_cli.reports.wording import duration

# Enough deals that start-up is a small part of the time.
DEALS = {
    "random": 200_000,
    "foundation-only": 10_000_000,
    "greedy": 10_000_000,
    "tips": 30_000,
    "playbook": 20_000,
    "expert": 20_000,
    "beam": 2_000,
    "solver": 10_000,
}
WARM_UP_DEALS = 500  # enough to compile the solver's commoner stages too
EXPERT_DEALS = 3000  # beside each plug-in
EVERY_STAGE = "94 --reshuffles 1"
SHORT_ROUNDS = 3  # within each round, for a command that takes a second
RIVAL = "the other program"
RELEASE_HEADINGS = ("The release's", "Ratio")
SCRIPTS = Path(__file__).resolve().parent
EXAMPLES = SCRIPTS.parent / "examples"
PLUG_IN_FILE = SCRIPTS / "benchmark_plugins.py"
# Each one's option, and the deals that it plays.
PLUG_INS = {
    "A strategy that reads counts": (f"--reshuffle-strategy={PLUG_IN_FILE}:Counts", 3000),
    "One that reads `legal_moves`": (f"--reshuffle-strategy={PLUG_IN_FILE}:Moves", 2000),
    "One that scores a trial reshuffle": (f"--reshuffle-strategy={PLUG_IN_FILE}:Scores", 1500),
    "`plain_greedy.py`": (f"--policy={EXAMPLES / 'plain_greedy.py'}:PlainGreedy", 1500),
    "A policy that picks among `steps`": (f"--policy={PLUG_IN_FILE}:BestStep", 400),
}


class Rival(NamedTuple):
    policy: str
    deals: int
    command: str

    def cpu_per_deal(self, seed: int) -> float:
        command = self.command.replace("{deals}", str(self.deals)).replace("{seed}", str(seed))
        return measure(shlex.split(command)).cpu_seconds / self.deals


def print_row(*cells: str) -> None:
    click.echo(markdown_row(cells))


def print_headings(*headings: str) -> None:
    click.echo("\n" + markdown_table(headings))


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """The median of the rounds' ratios."""
    ratios = [own / other for own, other in zip(ours, theirs, strict=False)]
    return f"{median(ratios):.3g}" if ratios else wording.MISSING


def beside(ours: Sequence[float], theirs: Sequence[float]) -> list[str]:
    return [duration(median(theirs) if theirs else None), ratio(ours, theirs)]


def time_policies(
    deals: dict[str, int], rivals: dict[str, Rival], release: str | None, seed: int, rounds: int
) -> None:
    pythons = [*filter(None, [release]), sys.executable]
    times: dict[tuple[str, str | None], list[float]] = defaultdict(list)
    won = {}
    for (policy, count), python in product(deals.items(), pythons):
        fresh_run(min(count, WARM_UP_DEALS), seed, 1, "--policy", policy, python=python)
    for _, (policy, count) in product(range(rounds), deals.items()):
        for python in pythons:
            cost, group = fresh_run(count, seed, 1, "--policy", policy, python=python)
            times[policy, python].append(cost.cpu_seconds / count)
            won[policy] = group["win_rate"]
        if policy in rivals:
            times[policy, RIVAL].append(rivals[policy].cpu_per_deal(seed))
    headings = ["Policy", "Deals", "Won", "CPU a deal", "Ratio to `expert`"]
    headings += ["The other program's", "Ratio"] if rivals else []
    print_headings(*headings, *(RELEASE_HEADINGS if release else []))
    for policy, count in deals.items():
        ours = times[policy, sys.executable]
        cells = [f"`{policy}`", f"{count:,}", wording.percent(won[policy]), duration(median(ours))]
        cells += [ratio(ours, times["expert", sys.executable])]
        cells += beside(ours, times[policy, RIVAL]) if rivals else []
        print_row(*cells, *(beside(ours, times[policy, release]) if release else []))


def cpu_without_start_up(python: str, deals: int, seed: int, *options: str) -> float:
    """For a deal. The first run compiles, and the second has only the start-up."""
    *_, few, many = (fresh_run(n, seed, 1, *options, python=python)[0].cpu_seconds for n in (1, 1, deals + 1))
    return (many - few) / deals


def time_plug_ins(release: str | None, seed: int, rounds: int) -> None:
    print_headings("Plug-in", "CPU a deal", "Ratio to `expert`", *(RELEASE_HEADINGS if release else []))
    for name, (option, deals) in PLUG_INS.items():
        runs: list[tuple[str, int, list[str]]] = [(sys.executable, EXPERT_DEALS, [])]
        runs += [(python, deals, [option]) for python in filter(None, [sys.executable, release])]
        times = [
            [cpu_without_start_up(python, n, seed, *given) for python, n, given in runs]
            for _ in range(rounds)
        ]
        expert, ours, *theirs = zip(*times, strict=True)
        print_row(
            name, duration(median(ours)), ratio(ours, expert), *(beside(ours, *theirs) if release else [])
        )


def first_waits(python: str, seed: int) -> Iterator[tuple[str, float]]:
    """CPU seconds from an empty cache, and then with what those commands compiled."""
    with tempfile.TemporaryDirectory() as scratch:

        def cpu(cache: str, *arguments: object) -> float:
            environment = {CACHE_VARIABLE: f"{scratch}/{cache}"}
            return crescent(*arguments, environment=environment, python=python).cpu_seconds

        def simulate(run: str, *options: str) -> float:
            sizes = "--deals", 1, "--seed", seed, "--workers", 1
            return cpu("simulate", "simulate", *sizes, *options, "--out", f"{scratch}/runs/{run}")

        def again(command: Callable[[int], float]) -> float:
            return median(map(command, range(SHORT_ROUNDS)))

        strategy = f"--reshuffle-strategy={EXAMPLES / 'last_resort.py'}:LastResort"
        yield "`simulate --deals 1`", (first := simulate("first"))
        yield "That, then with a plug-in strategy", first + simulate("plug-in", strategy)
        yield "`solve 17`", cpu("solve", "solve", 17)
        yield f"`solve {EVERY_STAGE}`, which reaches every stage", cpu("hard", "solve", *EVERY_STAGE.split())
        yield "Once compiled: `simulate --deals 1`", again(lambda n: simulate(str(n)))
        yield "Once compiled: `solve 17`", again(lambda _: cpu("solve", "solve", 17))
        yield "`report` on that deal", again(lambda _: cpu("simulate", "report", f"{scratch}/runs/first"))


def time_first_wait(release: str | None, seed: int, rounds: int) -> None:
    """The versions take turns at each command, because a machine's speed drifts within a minute."""
    print_headings("Starting from an empty cache", "CPU", *(RELEASE_HEADINGS if release else []))
    pythons = list(filter(None, [sys.executable, release]))
    waits: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for turn in zip(*(first_waits(python, seed) for python in pythons), strict=True):
            for python, (command, seconds) in zip(pythons, turn, strict=True):
                waits[command][python].append(seconds)
    for command, times in waits.items():
        ours = times[sys.executable]
        print_row(command, duration(median(ours)), *(beside(ours, times[release]) if release else []))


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
    help="A policy to time; may be repeated.  [default: each kind, unless another table is asked for]",
)
@click.option(
    "--beside",
    "others",
    type=(str, COUNT, str),
    multiple=True,
    metavar="POLICY DEALS COMMAND",
    help="Also time COMMAND, with {deals} and {seed} filled in, and give POLICY's ratio to it.",
)
@click.option("--release", metavar="PYTHON", help="Also time the crescent installed for this interpreter.")
@click.option("--plug-ins", is_flag=True, help="Time plug-ins, without start-up.")
@click.option("--first-wait", is_flag=True, help="Time compiling from an empty cache, and starting after it.")
@click.option("--workers", type=(COUNT, COUNT), metavar="N DEALS", help="Also time N workers against one.")
@click.option("--start-up", is_flag=True, help="Also time each policy's first run, and later ones.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--rounds", type=COUNT, default=1, show_default=True)
def main(
    policies: tuple[tuple[str, int], ...],
    others: tuple[tuple[str, int, str], ...],
    release: str | None,
    plug_ins: bool,
    first_wait: bool,
    workers: tuple[int, int] | None,
    start_up: bool,
    seed: int,
    rounds: int,
) -> None:
    deals, rivals = (
        dict(policies) or ({} if plug_ins or first_wait else DEALS),
        {rival[0]: Rival(*rival) for rival in others},
    )
    if strangers := rivals.keys() - deals.keys():
        raise click.UsageError(f"--beside names {', '.join(sorted(strangers))}: add it with --policy")
    click.echo(f"{machine()}; seed {seed}")
    if deals:
        time_policies(deals, rivals, release, seed, rounds)
    if plug_ins:
        time_plug_ins(release, seed, rounds)
    if first_wait:
        time_first_wait(release, seed, rounds)
    if workers:
        time_workers(workers[1], workers[0], seed, rounds)
    if start_up:
        time_start_up(list(deals), seed, rounds)


if __name__ == "__main__":
    main()
