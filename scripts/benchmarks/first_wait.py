"""How long commands take with an empty cache, and how long they take to start after that."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import median

import click

from crescent_cli.engine.code_cache import CACHE_VARIABLE
from scripts.benchmarks.cost import crescent
from scripts.benchmarks.rounds import (
    EXAMPLES,
    OURS,
    beside_the_release,
    print_table,
    pythons,
    release_option,
    rounds_option,
    seed_option,
    typical,
)

EVERY_STAGE = "1531555"
SHORT_ROUNDS = 3  # within each round, for a command that takes a second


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


@click.command()
@release_option
@seed_option
@rounds_option
def command(release: str | None, seed: int, rounds: int) -> None:
    """Time compiling from an empty cache, and starting after it."""
    waits: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        # The versions take turns at each command, because a machine's speed drifts within a minute.
        for turn in zip(*(first_waits(python, seed) for python in pythons(release)), strict=True):
            for python, (name, seconds) in zip(pythons(release), turn, strict=True):
                waits[name][python].append(seconds)
    print_table(
        [
            {"Command": name, "CPU": typical(times[OURS]), **beside_the_release(times, release)}
            for name, times in waits.items()
        ]
    )
