"""What goes to a worker, and what comes back."""

import logging
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.runs.groups import Group

BATCH_SECONDS = 0.4
"""What a batch should take: long enough to hide its overhead, and little to lose in a crash."""


@dataclass(frozen=True)
class Batch:
    player: bytes
    """A pickled `Player`. Only the worker unpickles it, and only once."""
    seed: int
    group: Group
    deals: range
    log_level: int
    prepared: bool
    """Whether the kernels have been compiled on the worker's machine."""


class InHand(NamedTuple):
    """What a worker has been playing for `seconds`: a slice of a batch, or one deal of a plug-in."""

    seed: int
    group: Group
    deals: range
    seconds: float = 0.0
    place: str | None = None
    """Where in a plug-in's source it is."""

    def __str__(self) -> str:
        first, last = self.deals[0], self.deals[-1]
        span = f"deal {self.seed}:{first}" if first == last else f"deals {first} to {last}"
        details = [f"{self.seconds:,.0f} s so far"] * (self.seconds >= 1) + [f"at {self.place}"] * bool(
            self.place
        )
        return f"{span} of {self.group}" + (f" ({', '.join(details)})" if details else "")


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
