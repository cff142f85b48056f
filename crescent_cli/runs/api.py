"""`crescent_cli.simulate` and `crescent_cli.load`: the commands' own code, giving data frames."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from crescent_cli.arguments import as_list
from crescent_cli.game.rules import Rules
from crescent_cli.policies.choices import Item
from crescent_cli.runs import simulation
from crescent_cli.runs.formats import format_for
from crescent_cli.runs.groups import Group
from crescent_cli.runs.settings import make_settings
from crescent_cli.runs.storage import parts
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.latest import latest_run
from crescent_cli.runs.storage.reading import Run, open_run, united
from crescent_cli.runs.together import open_together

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
    face_down: bool = Rules.face_down,
    precision: float | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Plays deals into a run, as `crescent simulate` does, and returns the rows that were asked for.

    The arguments are the command's options. `policy` and `reshuffle_strategy` each take an option's text,
    a class, an instance, or a list of those. Rows that the run already has are reused. The frame's
    `attrs["run"]` is the run's folder. With a `precision`, in percentage points, `deals` is a cap, and each
    group's rows end where it stopped.

    Raises `InputError` for a bad argument and `CrescentError` if the run fails. Finished deals stay stored
    then, and after a `KeyboardInterrupt`.
    """
    settings = make_settings(
        deals,
        start=start,
        seed=seed,
        rules=Rules(reshuffles, transfer, takeback, face_down),
        policies=as_list(policy),
        strategies=as_list(reshuffle_strategy),
        out=None if out is None else Path(os.path.expanduser(out)),
        workers=workers,
        scheduler=scheduler,
        precision=precision,
    )
    summary = simulation.simulate(settings)
    summary.raise_if_skipped()
    run = open_run(settings.folder)
    reached = {group: settings.deals[: summary.reached(group)] for group in summary.tallies}
    frame = _frame({(run.seed, group): united([run], group, deals) for group, deals in reached.items()})
    frame.attrs["run"] = str(settings.folder)
    return frame


def load(*runs: str | os.PathLike[str]) -> "pd.DataFrame":
    """The rows of some runs, by seed, group and deal. With no argument, the run last worked on.

    As in `crescent report`, checksums are verified, an unfinished run gives a
    warning and only its gap-free start, and a row that is in several runs comes once.
    """
    opened = open_together(runs or [latest_run()])
    sources: dict[tuple[int, Group], list[Run]] = {}
    for run in opened:
        for warning in run.warnings:
            warnings.warn(warning, stacklevel=2)
        for group in run.groups:
            sources.setdefault((run.seed, group), []).append(run)
    return _frame({(seed, group): united(holders, group) for (seed, group), holders in sources.items()})


def _frame(outcomes: dict[tuple[int, Group], Iterable[Chunk]]) -> "pd.DataFrame":
    stored = format_for(*(group.rules for _, group in outcomes))
    plain = parts.schema(stored, pa.string())
    tables = [
        parts.to_table(seed, group, row_group, stored).cast(plain)
        for (seed, group), chunks in outcomes.items()
        for row_group in parts.row_groups(chunks)
    ]
    return pa.concat_tables([plain.empty_table(), *tables]).to_pandas()
