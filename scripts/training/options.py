"""The options that every training command has."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

FIRST_TRAINING_SEED = 1000

checkpoints_option = click.option("--checkpoints", type=Path, help="Save to and resume from this folder.")


def seed_option(default: int = FIRST_TRAINING_SEED) -> Callable[..., Any]:
    seeds = click.IntRange(min=FIRST_TRAINING_SEED)
    text = "Every deal comes from it. Lower seeds are kept for reporting."
    return click.option("--seed", type=seeds, default=default, show_default=True, help=text)
