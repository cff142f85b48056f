"""`master` beside `expert` under each rule, and the main job from start to end."""

import os
import tempfile
from collections import defaultdict
from itertools import product

import click

from crescent_cli import wording
from crescent_cli.engine.code_cache import CACHE_VARIABLE
from scripts.benchmarks.cost import fresh_run, without_start_up
from scripts.benchmarks.rounds import (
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

RULES = (
    "--reshuffles 0",
    "--reshuffles 1",
    "--reshuffles 2",
    "--reshuffles 5",
    "--no-transfer",
    "--no-takeback",
    "--no-transfer --no-takeback",
)
PLAYERS = (("master", ""), ("master:horizon=30", ""), *(("master", rules) for rules in RULES))
MAIN_JOB_SHARE = 5
"""The main job has this many times the deals."""
Row = dict[str, str]


@click.command()
@click.option("--deals", type=click.IntRange(2), default=20_000, show_default=True, help="For each row.")
@release_option
@seed_option
@rounds_option
def command(deals: int, release: str | None, seed: int, rounds: int) -> None:
    """Time `master` beside `expert`, which is the release's if one is given."""
    print_table([_beside_expert(*player, deals, release or OURS, seed, rounds) for player in PLAYERS])
    click.echo()
    print_table(_main_job(MAIN_JOB_SHARE * deals, release, seed, rounds))


def _beside_expert(policy: str, rules: str, deals: int, python: str, seed: int, rounds: int) -> Row:
    ours = []
    expert = []
    for _ in range(rounds):
        ours.append(without_start_up(OURS, deals, seed, "--policy", policy, *rules.split()))
        expert.append(without_start_up(python, deals, seed, "--policy", "expert", *rules.split()))
    our_times, expert_times = ([each.cpu_seconds for each in runs] for runs in (ours, expert))
    return {
        "Policy and rules": f"`{' '.join([policy, *rules.split()])}`",
        "Won": wording.percent(ours[0].group["win_rate"]),
        "`expert` won": wording.percent(expert[0].group["win_rate"]),
        "CPU a deal": typical(our_times),
        "Ratio to `expert`": ratio(our_times, expert_times),
    }


def _main_job(deals: int, release: str | None, seed: int, rounds: int) -> list[Row]:
    """Each version with its default policy, on all cores."""
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    workers = os.cpu_count() or 1
    for _, python in product(range(rounds), pythons(release)):
        with tempfile.TemporaryDirectory() as cache:
            for name in ("From an empty cache", "Once compiled"):
                cost = fresh_run(deals, seed, workers, python=python, environment={CACHE_VARIABLE: cache})[0]
                times[name][python].append(cost.seconds)
    heading = f"`simulate --deals {deals}`"
    return [
        {heading: name, "Elapsed": typical(own[OURS]), **beside_the_release(own, release)}
        for name, own in times.items()
    ]
