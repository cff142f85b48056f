"""What a simulation tells the user on standard error while it works."""

import logging
import sys
import threading
from contextlib import suppress

from tqdm import tqdm

# The user has seen these lines already. This logger is for the log file's copy.
notes = logging.getLogger("crescent_cli.notes")
notes.propagate = False
notes.setLevel(logging.INFO)
notes.addHandler(logging.NullHandler())


def say(text: str) -> None:
    notes.info("%s", text)
    write(text)


def write(text: str) -> None:
    """Prints a line above the bar. A terminal that has gone is no reason to stop."""
    with suppress(OSError):
        Bar.write(text, file=sys.stderr)


class Bar(tqdm):
    """Deals played, the rate, the time left and the wins so far. It shows on a terminal or in a notebook."""

    monitor_interval = 0

    def __init__(self, total: int) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        super().__init__(
            total=total,
            file=sys.stderr,
            disable=not watched,
            unit=" deals",
            unit_scale=total >= 1000,
            smoothing=0.05,
            miniters=0,
            leave=False,
            dynamic_ncols=True,
            bar_format="{l_bar}{bar}| {n_fmt}/{total_fmt} [{rate_noinv_fmt}, {remaining} left{postfix}]",
        )

    def advance(self, deals: int, wins: int) -> None:
        self.set_postfix_str(f"{wins:,} wins", refresh=False)
        self.update(deals)


# tqdm's own lock is a multiprocessing one, which starts a helper process and leaks when this one is killed.
Bar.set_lock(threading.RLock())
