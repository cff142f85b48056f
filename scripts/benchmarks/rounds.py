"""What the timed tables share: their options, and their medians and ratios."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

import click

from crescent_cli import wording
from crescent_cli.reports.tabular import markdown_table

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
OURS = sys.executable
COUNT = click.IntRange(min=1)

seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
rounds_option = click.option("--rounds", type=COUNT, default=1, show_default=True)
release_option = click.option(
    "--release", metavar="PYTHON", help="Also time the crescent that is installed for this interpreter."
)

Times = Mapping[str, Sequence[float]]
"""Each round's seconds, by the program that took them."""


def pythons(release: str | None) -> list[str]:
    return [OURS, release] if release else [OURS]


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """The median of the rounds' ratios."""
    if not theirs:
        return wording.MISSING
    return f"{median(own / other for own, other in zip(ours, theirs, strict=True)):.3g}"


def typical(seconds: Sequence[float]) -> str:
    return wording.duration(median(seconds) if seconds else None)


def beside_the_release(times: Times, release: str | None) -> dict[str, str]:
    """Cells by their headings."""
    if not release:
        return {}
    return {"The release's": typical(times[release]), "Ratio to that": ratio(times[OURS], times[release])}


def print_table(rows: Sequence[Mapping[str, str]]) -> None:
    click.echo(markdown_table(list(rows[0]), [list(row.values()) for row in rows]))
