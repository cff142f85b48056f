"""`crescent_cli.simulate` and `crescent_cli.load`: the commands' own code, giving data frames."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crescent_cli.arguments import as_list
from crescent_cli.books.book import Book, Source
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board, under
from crescent_cli.game.rules import Rules, StatedRules, unusual_rules
from crescent_cli.policies.choices import Item
from crescent_cli.runs import simulation
from crescent_cli.runs.alignment import Alignment
from crescent_cli.runs.chosen import Choosing, Chosen
from crescent_cli.runs.formats import Format, format_for
from crescent_cli.runs.groups import Group
from crescent_cli.runs.settings import make_settings
from crescent_cli.runs.storage import parts, tables
from crescent_cli.runs.storage.journal import Chunk, in_chunks
from crescent_cli.runs.storage.latest import latest_run
from crescent_cli.runs.storage.reading import Run, open_run, united
from crescent_cli.runs.together import open_together
from crescent_cli.text import counted, quoted

Choices = Item | Iterable[Item]
Game = str | int | os.PathLike[str] | Board
_NAMES_SHOWN = 10


def simulate(
    deals: int | None = None,
    *,
    games: Game | Iterable[Game] | None = None,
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
) -> pd.DataFrame:
    """Plays deals into a run, as `crescent simulate` does, and returns the rows that were asked for.

    The arguments are the command's options. In place of `deals`, `games` takes GAMEs and `Board`s. `policy`
    and `reshuffle_strategy` each take an option's text, a class, an instance, or a list of those. Rows that
    the run already has are reused. The frame's `attrs["run"]` is the run's folder. With a `precision`, in
    percentage points, `deals` is a cap, and each group's rows end where it stopped.

    Raises `InputError` for a bad argument and `CrescentError` if the run fails. Finished deals stay stored
    then, and after a `KeyboardInterrupt`.
    """
    rules = Rules(reshuffles, transfer, takeback, face_down)
    folder = None if out is None else Path(os.path.expanduser(out))
    chosen = None
    if games is not None:
        chosen = _chosen(as_list(games), folder, unusual_rules(rules))
    elif deals is None:
        chosen = Choosing(folder, unusual_rules(rules)).all_of_the_run()
    settings = make_settings(
        deals,
        chosen=chosen,
        start=start,
        seed=seed,
        rules=rules,
        policies=as_list(policy),
        strategies=as_list(reshuffle_strategy),
        out=folder,
        workers=workers,
        scheduler=scheduler,
        precision=precision,
    )
    summary = simulation.simulate(settings)
    summary.raise_if_skipped()
    run = open_run(settings.folder)
    rows = []
    for group in summary.tallies:
        asked = [settings.deals[: summary.reached(group)]] if summary.contests else summary.asked
        rows.append(_Rows(run.source, group, united([run], group, asked)))
    frame = _frame(rows)
    frame.attrs["run"] = str(settings.folder)
    return frame


def _chosen(games: list[Any], out: Path | None, rules: StatedRules) -> Chosen:
    """The `rules` that are not at their defaults replace a board's own, as options do a file's."""
    choosing = Choosing(out, rules)
    found = choosing.games
    names = []
    for game in games:
        if isinstance(game, Board):
            found.add_board("", under(rules, game))
        elif isinstance(game, str | os.PathLike | Integral) and not isinstance(game, bool):
            names.append(name := os.fspath(game) if isinstance(game, os.PathLike) else str(game))
            found.add(name)
        else:
            raise InputError(f"each game is a name, such as '42:17', or a Board, not {quoted(game)}")
    if len(names) == len(games) <= _NAMES_SHOWN:
        return choosing.chosen(names, repr(names))
    return choosing.chosen(None, f"[... {counted(len(found), 'game')}]")


class _Rows(NamedTuple):
    source: Source
    group: Group
    chunks: Iterable[Chunk]


def load(*runs: str | os.PathLike[str]) -> pd.DataFrame:
    """The rows of some runs, by seed, group and deal. With no argument, the run last worked on.

    As in `crescent report`, checksums are verified, an unfinished run gives a
    warning and only its gap-free start, and a row that is in several runs comes once.
    """
    opened = open_together(runs or [latest_run()])
    numbered: dict[tuple[Source, Group], list[Run]] = {}
    for run in opened:
        for warning in run.warnings:
            warnings.warn(warning, stacklevel=2)
        for group in run.groups if run.book is None else ():
            numbered.setdefault((run.source, group), []).append(run)
    rows = [_Rows(seed, group, united(holders, group)) for (seed, group), holders in numbered.items()]
    if chosen := [run for run in opened if run.book is not None]:
        aligned = Alignment(opened)
        for group in dict.fromkeys(group for run in chosen for group in run.groups):
            own = [each for each in aligned.rows(group) if each.run in chosen]
            rows += [_Rows(each.run.source, group, in_chunks(each.deals, each.outcomes)) for each in own]
    return _frame(rows)


def _frame(rows: list[_Rows]) -> pd.DataFrame:
    """Beside chosen games, a numbered run's rows are given a `game` too."""
    rules = [each.group.rules for each in rows]
    if not any(isinstance(each.source, Book) for each in rows):
        return _table(rows, format_for(*rules)).to_pandas()
    stored = format_for(*rules, has_book=True)
    numbered = _table(
        [each for each in rows if not isinstance(each.source, Book)], replace(stored, has_book=False)
    )
    chosen = _table([each for each in rows if isinstance(each.source, Book)], stored)
    names = pc.binary_join_element_wise(*(numbered[name].cast(pa.string()) for name in ("seed", "deal")), ":")
    table = pa.concat_tables([numbered.add_column(0, "game", names), chosen], promote_options="default")
    frame = table.to_pandas()
    for name in ("seed", "deal", stored.key):
        if table[name].null_count:  # floats could not hold a large seed
            frame[name] = table[name].to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    return frame


def _table(rows: list[_Rows], stored: Format) -> pa.Table:
    plain = tables.schema(stored, pa.string())
    found = [
        tables.to_table(source, group, row_group, stored).cast(plain)
        for source, group, chunks in rows
        for row_group in parts.row_groups(chunks)
    ]
    return pa.concat_tables([plain.empty_table(), *found])
