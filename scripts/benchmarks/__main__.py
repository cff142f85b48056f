"""Measures crescent, and prints a table. Run it on an idle machine. POSIX only.

A time is the CPU time of a whole command, unless a table says otherwise. With several rounds, a figure is
their median, and the programs that are compared take turns.
"""

import click

from scripts.benchmarks import (
    answers,
    browser,
    diagnosing,
    face_down,
    first_wait,
    master,
    plug_ins,
    policies,
    scale,
)
from scripts.benchmarks.cost import machine

TABLES = {
    "policies": policies.command,
    "master": master.command,
    "plug-ins": plug_ins.command,
    "first-wait": first_wait.command,
    "scale": scale.growing_runs,
    "report": scale.many_groups,
    "diagnose": diagnosing.command,
    "answers": answers.command,
    "browser": browser.command,
    "face-down": face_down.command,
}


@click.group(help=__doc__, commands=TABLES)
def main() -> None:
    click.echo(f"{machine()}\n")


if __name__ == "__main__":
    main()
