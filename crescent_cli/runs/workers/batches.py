"""What goes to a worker, and what comes back."""

import logging
from dataclasses import dataclass, field

import numpy as np

from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.game.rules import Rules

BATCH_SECONDS = 0.4
"""What a batch should take: long enough to hide its overhead, and little to lose in a crash."""


@dataclass(frozen=True)
class Batch:
    player: bytes
    """A pickled `Player`. Only the worker unpickles it, and only when it differs from the last one."""
    seed: int
    rules: Rules
    deals: range
    log_level: int
    prepared: bool
    """Whether the kernels have been compiled on the worker's machine."""


@dataclass
class Result:
    """The outcomes of a batch's first deals. A worker hands back the rest when the batch runs long."""

    outcomes: np.ndarray = field(default_factory=lambda: np.zeros(0, OUTCOME))
    seconds: float = 0.0
    records: list[logging.LogRecord] = field(default_factory=list)
    failure: str | None = None
    """Why the next deal could not be played. Trying again would not help."""
    death: str | None = None
    """How the worker died, if it did."""
