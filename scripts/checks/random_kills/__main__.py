"""Kills each long command at random moments, and checks that it goes on and has lost nothing.

No worker may be left either. The exit status is 1 if anything fails. POSIX only.
"""

import random
import tempfile
from pathlib import Path

import click

from crescent_cli.reports.tabular import markdown_table
from scripts.checks.random_kills import answering, browsing, simulating
from scripts.checks.random_kills.blows import Striker

CHECKS = {
    "simulate": simulating.check,
    "tune": answering.check_tune,
    "diagnose": answering.check_diagnose,
    "browser": browsing.check,
}


@click.command(help=__doc__)
@click.argument("commands", nargs=-1, type=click.Choice(list(CHECKS)))
@click.option("--kills", default=50, show_default=True, help="For each command.")
@click.option("--seed", default=1000, show_default=True, help="Of the deals, and of the moments.")
@click.option("--longest", default=4.0, show_default=True, help="The most seconds that an attempt lives.")
def main(commands: tuple[str, ...], kills: int, seed: int, longest: float) -> None:
    for command in commands or CHECKS:
        striker = Striker(kills, longest, random.Random(seed))
        with tempfile.TemporaryDirectory() as scratch:
            click.echo(f"{command}: {CHECKS[command](striker, Path(scratch), seed)}\n")
        if rows := [[blow, str(len(own)), f"{max(own):.2f} s"] for blow, own in striker.stops.items()]:
            click.echo(markdown_table(["Blow", "Times", "Slowest stop, workers included"], rows) + "\n")


if __name__ == "__main__":
    main()
