"""What a command shows on standard error while it works."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any

import click

from crescent_cli.background import imported
from crescent_cli.engine.compiling import COMPILING

if TYPE_CHECKING:
    from tqdm import tqdm

_QUIET_SECONDS = 1  # before progress shows


def compiling_notice() -> AbstractContextManager[None]:
    """Says so on standard error if anything in the block has to be compiled. Loads numba."""
    return imported("crescent_cli.engine.native.events").when_compiling(
        lambda: click.echo(COMPILING, err=True)
    )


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


def counting_games(games: Iterable[Any], total: int) -> "tqdm[Any]":
    """The same items, counted on a terminal once several have lasted a while."""
    from tqdm import tqdm

    is_hidden = total < 2 or not sys.stderr.isatty()
    return tqdm(games, total=total, unit=" games", delay=_QUIET_SECONDS, leave=False, disable=is_hidden)
