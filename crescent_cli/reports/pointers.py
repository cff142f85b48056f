"""Sentences that both a report and the summary of `simulate` have, most of which end in a command."""

from pathlib import Path
from typing import NamedTuple

from crescent_cli.text import typed

CHOSEN = "These games were chosen, so the rates are not the odds of a fresh deal."


class Pointer(NamedTuple):
    """A sentence that ends in a command. Each format sets that apart, and leaves its spaces alone."""

    lead: str
    command: str

    def __str__(self) -> str:
        return f"{self.lead}: {self.command}"


def diagnose_pointer(run: Path) -> Pointer:
    """For a run with lost games."""
    return Pointer("To see why games were lost", f"crescent diagnose {typed(run)}")
