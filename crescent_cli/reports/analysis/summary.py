"""Turns runs into a `Report`: the numbers that every format shows."""

import itertools
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from crescent_cli.errors import InputError
from crescent_cli.game.outcomes import NULL
from crescent_cli.reports.analysis import statistics
from crescent_cli.reports.analysis.labels import Labels, resolve_group
from crescent_cli.reports.analysis.tallies import AVERAGED, MOST_CARDS, Pair, PairedTotals
from crescent_cli.reports.analysis.windows import windows
from crescent_cli.runs.formats import format_for
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.reading import Run, open_run

MAX_REPORTED_GROUPS = 512
"""Pairs grow with the square of this."""

LOSSES = ("dead", "stalled", "move_limit", "unwinnable")
DEFINING_COLUMNS = format_for().group_columns
GROUP_COLUMNS = (
    "id",
    "label",
    *DEFINING_COLUMNS,
    *("deals", "wins", "unknown", "win_rate", "ci_low", "ci_high"),
    *(f"mean_{name}" for name in AVERAGED),
    *LOSSES,
)
CARDS_COLUMNS = ("cards_difference", "cards_ci_low", "cards_ci_high", "cards_p_value")
COMPARISON_COLUMNS = (
    *("a", "b", "a_label", "b_label", "deals", "undecided", "only_a", "only_b"),
    *("difference", "ci_low", "ci_high", "p_value", "p_adjusted"),
    *CARDS_COLUMNS,
    "cards_p_adjusted",
)


@dataclass(frozen=True)
class Report:
    """What some runs show."""

    runs: list[Run]
    groups: pd.DataFrame
    """A row for each group, highest win rate first."""
    comparisons: pd.DataFrame
    """A row for each pair that shares deals. `b` is the baseline, or else the lower in `groups`."""
    cards_left: pd.DataFrame
    """How many games of each group (by id) ended with each number of cards left."""
    labels: Labels
    baseline: str | None
    """The baseline's id."""
    warnings: list[str]


def summarise(
    paths: Iterable[str | os.PathLike[str]],
    baseline: str | None = None,
    *,
    progress: bool = False,
) -> Report:
    """Reads each row of the runs once. `baseline` is a GROUP. `progress` shows a bar on a terminal."""
    distinct = {Path(path).resolve(): path for path in paths}
    return summarise_runs([open_run(path) for path in distinct.values()], baseline, progress=progress)


def summarise_runs(runs: list[Run], baseline: str | None = None, *, progress: bool = False) -> Report:
    """As `summarise`, for runs that are already open."""
    groups = list(dict.fromkeys(group for run in runs for group in run.groups))
    if len(groups) > MAX_REPORTED_GROUPS:
        raise InputError(
            f"these runs hold {len(groups)} groups, and a report takes {MAX_REPORTED_GROUPS}: give fewer"
        )
    base = None if baseline is None else resolve_group(groups, baseline)

    tally = _tally(runs, groups, progress)
    played = [group for group in groups if any(tally.ends(group).values())]
    labels = Labels(played)
    rows = {group: _group_row(group, tally, labels) for group in played}
    ranked = sorted(played, key=lambda group: _rank(rows[group]))
    if base is not None and base not in played:
        raise InputError(f"the baseline {baseline} has no finished deals: finish its run or choose another")
    return Report(
        runs=runs,
        groups=pd.DataFrame([rows[group] for group in ranked], columns=list(GROUP_COLUMNS)),
        comparisons=_comparisons(ranked, base, tally, labels),
        cards_left=pd.DataFrame(
            [tally.cards_left(group) for group in ranked],
            index=[group.id for group in ranked],
            columns=range(MOST_CARDS + 1),
        ),
        labels=labels,
        baseline=None if base is None else base.id,
        warnings=[warning for run in runs for warning in run.warnings],
    )


def _tally(runs: Sequence[Run], groups: Sequence[Group], progress: bool) -> PairedTotals:
    tally = PairedTotals(groups)
    rows = sum(len(deals) for run in runs for group in run.groups for deals in run.counted(group))
    hidden = None if progress else True  # None hides it off a terminal
    with tqdm(total=rows, unit=" rows", unit_scale=True, delay=1, leave=False, disable=hidden) as bar:
        for window in windows(runs, groups):
            tally.add(window)
            bar.update(int((window.columns["end"] != NULL).sum()))
    return tally


def _group_row(group: Group, tally: PairedTotals, labels: Labels) -> dict[str, Any]:
    ends = tally.ends(group)
    deals, wins, unknown = sum(ends.values()), ends["won"], ends["unknown"]
    low, high = statistics.wilson(wins, deals, unknown)
    return {
        "id": group.id,
        "label": labels[group.id].text,
        **group.columns(),
        "deals": deals,
        "wins": wins,
        "unknown": unknown,
        "win_rate": wins / deals,
        "ci_low": low,
        "ci_high": high,
        **{f"mean_{name}": tally.mean(group, name) for name in AVERAGED},
        **{end: ends[end] for end in LOSSES},
    }


def _rank(row: dict[str, Any]) -> tuple[float, float, str]:
    cards = row["mean_cards_left"]
    return -row["win_rate"], math.inf if math.isnan(cards) else cards, row["label"]


def _comparisons(
    ranked: Sequence[Group], base: Group | None, tally: PairedTotals, labels: Labels
) -> pd.DataFrame:
    pairs = itertools.combinations(ranked, 2) if base is None else ((a, base) for a in ranked if a != base)
    rows = [
        {"a": a.id, "b": b.id, "a_label": labels[a.id].text, "b_label": labels[b.id].text, **_compare(pair)}
        for a, b in pairs
        if (pair := tally.pair(a, b)).deals
    ]
    frame = pd.DataFrame(rows, columns=list(COMPARISON_COLUMNS))
    for prefix in ("", "cards_"):
        tested = frame[f"{prefix}p_value"].dropna()
        frame[f"{prefix}p_adjusted"] = pd.Series(statistics.holm(tested.tolist()), tested.index, dtype=float)
    return frame


def _compare(pair: Pair) -> dict[str, float]:
    low, high = statistics.tango(pair.only_a, pair.only_b, pair.deals, pair.undecided)
    row = {
        "deals": pair.deals,
        "undecided": pair.undecided,
        "only_a": pair.only_a,
        "only_b": pair.only_b,
        "difference": (pair.only_a - pair.only_b) / pair.deals,
        "ci_low": low,
        "ci_high": high,
        "p_value": statistics.mcnemar(pair.only_a, pair.only_b),
    }
    # The solver counts cards only where it wins, and comparing just those deals would flatter it.
    if pair.cards_known == pair.deals:
        cards = statistics.paired_mean(pair.cards_total, pair.cards_squares, pair.deals)
        row |= dict(zip(CARDS_COLUMNS, cards, strict=True))
    return row
