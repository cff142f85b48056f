"""`crescent_cli.simulate` and `crescent_cli.load`: the commands' own code, giving data frames."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from crescent_cli.errors import CrescentError
from crescent_cli.game.rules import Rules
from crescent_cli.policies.choices import Item
from crescent_cli.runs import simulation
from crescent_cli.runs.groups import Group
from crescent_cli.runs.settings import make_settings
from crescent_cli.runs.storage.columns import SCHEMA
from crescent_cli.runs.storage.reading import Run, latest_run, listed, open_run

if TYPE_CHECKING:
    import pandas as pd

Choices = Item | Iterable[Item]


def simulate(
    deals: int,
    *,
    policy: Choices = (),
    reshuffle_strategy: Choices = (),
    start: int = 0,
    seed: int = 0,
    reshuffles: int = Rules.reshuffles,
    transfer: bool = Rules.transfer,
    takeback: bool = Rules.takeback,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Plays deals into a run, as `crescent simulate` does, and returns the rows that were asked for.

    The arguments are the command's options. `policy` and `reshuffle_strategy` each take an option's text,
    a class, an instance, or a list of those. Rows that the run already has are reused. The frame's
    `attrs["run"]` is the run's folder.

    Raises `InputError` for a bad argument and `CrescentError` if the run fails. Finished deals stay stored
    then, and after a `KeyboardInterrupt`.
    """
    settings = make_settings(
        deals,
        start=start,
        seed=seed,
        rules=Rules(reshuffles, transfer, takeback),
        policies=_as_list(policy),
        strategies=_as_list(reshuffle_strategy),
        out=None if out is None else Path(out),
        workers=workers,
        scheduler=scheduler,
    )
    simulation.simulate(settings).raise_if_skipped()
    run = open_run(settings.folder)
    frame = _frame(table for group in settings.players for table in run.scan(group, within=settings.deals))
    frame.attrs["run"] = str(settings.folder)
    return frame


def load(*runs: str | os.PathLike[str]) -> "pd.DataFrame":
    """The rows of some runs, by seed, group and deal. With no argument, the run last worked on.

    These are the rows that `crescent report` counts: checksums are verified, an unfinished run gives a
    warning and only its gap-free start, and a row that is in several runs comes once.
    """
    opened = [open_run(path) for path in runs or [latest_run()]]
    sources: dict[tuple[int, Group], list[Run]] = {}
    for run in opened:
        for warning in run.warnings:
            warnings.warn(warning, stacklevel=2)
        for group in run.groups:
            sources.setdefault((run.seed, group), []).append(run)
    return _frame(table for (_, group), holders in sources.items() for table in _united(group, holders))


def _united(group: Group, runs: list[Run]) -> list[pa.Table]:
    tables = [table for run in runs for table in run.scan(group)]
    if len(runs) == 1 or not tables:
        return tables
    rows = pa.concat_tables(tables).group_by(SCHEMA.names).aggregate([]).sort_by("deal")
    deals = rows["deal"].to_numpy()
    if len(repeated := deals[1:][deals[1:] == deals[:-1]]):
        raise CrescentError(
            f"the runs {listed([run.path for run in runs])} disagree about deal {repeated[0]} under {group}. "
            "Load them one at a time to compare the rows"
        )
    return [rows.select(SCHEMA.names).cast(SCHEMA)]


def _frame(tables: Iterable[pa.Table]) -> "pd.DataFrame":
    return pa.concat_tables([SCHEMA.empty_table(), *tables]).to_pandas()


def _as_list(choices: Choices) -> list[Item]:
    if choices is None:
        return []
    return list(choices) if isinstance(choices, Iterable) and not isinstance(choices, str) else [choices]
