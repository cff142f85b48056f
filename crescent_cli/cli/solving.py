"""What the commands that ask the solver share: its limits as options, and its progress."""

import functools
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from crescent_cli.cli.options import Command
from crescent_cli.notation.words import quoted
from crescent_cli.solver.limits import MAX_MEMORY, MAX_NODES, MEGABYTE, MIN_MEMORY

Limits = dict[str, Any]
"""`nodes`, `timeout` and `memory`, as `solve` and `review` take them. Each is None unless given."""

SEARCH_FURTHER = "To search further, raise --nodes, --timeout or --memory."
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]*)?|\.[0-9]+) ?(?:([KMGT])i?)?B?", re.IGNORECASE)
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}
_QUIET_SECONDS = 1  # before progress shows


def limits_option(default_nodes: int) -> Callable[[Command], Command]:
    """Adds an option for each of the solver's limits, and passes them as one value, `limits`."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--nodes",
            type=click.IntRange(1, MAX_NODES),
            metavar="N",
            help=f"Give up on a position after N nodes.  [default: {default_nodes}; no limit with --timeout]",
        )
        @click.option(
            "--timeout",
            type=float,
            metavar="SECONDS",
            callback=_check_timeout,
            help="Give up on a game after this long.",
        )
        @click.option(
            "--memory", metavar="SIZE", callback=_read_memory, help="Memory for the search.  [default: 1GB]"
        )
        @functools.wraps(command)
        def with_limits(**options: Any) -> Any:
            limits = {name: options.pop(name) for name in ("nodes", "timeout", "memory")}
            return command(limits=limits, **options)

        return with_limits

    return decorate


def _read_memory(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    match = _SIZE.fullmatch(text.strip())
    size = int(float(match[1]) * _UNITS[(match[2] or "").upper()]) if match else 0
    if not MIN_MEMORY <= size <= MAX_MEMORY:
        limits = f"from {MIN_MEMORY // MEGABYTE}MB to {MAX_MEMORY // _UNITS['T']}TB"
        raise click.BadParameter(f"{quoted(text)} is not a size {limits}: write it like 500MB or 4GB.")
    return size


def _check_timeout(_context: click.Context, _option: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise click.BadParameter(f"{seconds:g} is not a number of seconds above 0.")
    return seconds


@contextmanager
def showing_progress(label: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """A `progress` for the solver. It draws on a terminal, once the search has lasted a while."""
    from tqdm import tqdm

    with tqdm(
        desc=label,
        total=total,
        unit=" nodes",
        unit_scale=True,
        delay=_QUIET_SECONDS,
        miniters=0,
        leave=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        yield lambda nodes: nodes and bar.update(nodes - bar.n)
