"""Picks deals out of a run by how its groups did on them, and writes them as they are found."""

import csv
import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TextIO

import numpy as np

from crescent_cli.books.book import board_of, rules_of, seed_and_deal
from crescent_cli.books.names import full_name
from crescent_cli.game.outcomes import ENDS, NULL, UNKNOWN, WON
from crescent_cli.game.shuffle import dealt_piles
from crescent_cli.notation.printed import PILE_COLUMNS
from crescent_cli.reports.analysis.tallies import Window, tally, windows
from crescent_cli.reports.formats.documents import inert
from crescent_cli.runs.formats import format_for
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import Labels
from crescent_cli.runs.storage.reading import Run
from crescent_cli.text import spelled

_LOSSES = [code for code in range(len(ENDS)) if code not in (WON, UNKNOWN)]


class Filter(NamedTuple):
    """What a deal must satisfy, all of it."""

    won_by: Sequence[Group]
    lost_by: Sequence[Group]
    """A deal that a group did not play, or that the solver left unknown, is not lost."""
    among: Sequence[Group]
    """One of these must have played the deal, and have ended in one of `ends`."""
    ends: Sequence[str]

    def passes(self, window: Window) -> np.ndarray:
        """Whether each deal of a window is wanted."""
        ends = dict(zip(window.groups, window.columns["end"], strict=True))
        unplayed = np.full(window.columns["end"].shape[1], NULL)

        def ended(group: Group, codes: Sequence[int]) -> np.ndarray:
            return np.isin(ends.get(group, unplayed), codes)

        codes = [ENDS.index(end) for end in self.ends]
        conditions = [
            np.any([ended(group, codes) for group in self.among], axis=0),
            *(ended(group, [WON]) for group in self.won_by),
            *(ended(group, _LOSSES) for group in self.lost_by),
        ]
        return np.all(conditions, axis=0)


def _find(run: Run, wanted: Filter, groups: Sequence[Group] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """The wanted deals in ascending order, with how each ended for those `groups` that played it, by id."""
    needed = dict.fromkeys([*groups, *wanted.won_by, *wanted.lost_by, *wanted.among])
    for window in windows([run], list(needed)):
        cells = np.flatnonzero(wanted.passes(window))
        ids = [group.id for group in window.groups if group in groups]
        ends = window.columns["end"][: len(ids), cells].T.tolist()
        for cell, codes in zip(cells.tolist(), ends, strict=True):
            played = {name: ENDS[code] for name, code in zip(ids, codes, strict=True) if code != NULL}
            yield window.first + cell, played


def write_deals(stream: TextIO, form: str, run: Run, wanted: Filter, limit: int | None) -> bool:
    """Writes the wanted deals as `text`, `json` or `csv`, and returns whether there were any."""
    writer = csv.writer(stream, lineterminator="\n")
    plain = ["game", "seed", "deal", *format_for(run.rules).rule_fields(run.rules), "weakest"]
    beside_piles = _beside_piles(run)
    if form == "csv":
        writer.writerow([*plain, "won_by", "won_by_labels", *PILE_COLUMNS, *beside_piles])
    games = ({"game": full_name(run.source, deal, run.rules)} for deal, _ in _find(run, wanted))
    record: dict[str, Any] = {}
    for record in islice(games if form == "text" else _records(run, wanted), limit):
        if form == "csv":
            lists = " ".join(record["won_by"]), "; ".join(record["won_by_labels"])
            cards = map(spelled, [*record["piles"], *(record[name] for name in beside_piles)])
            writer.writerow(map(inert, [*map(record.get, plain), *lists, *cards]))
        else:
            print(record["game"] if form == "text" else json.dumps(record), file=stream)
    return bool(record)


def _records(run: Run, wanted: Filter) -> Iterator[dict[str, Any]]:
    played = [group for group in run.groups if run.counted(group)]
    _, evidence = tally([run], played, Labels(played, run.defaults), progress=True)
    stored = format_for(run.rules)
    for deal, ends in _find(run, wanted, evidence.ranked[::-1]):
        winners = [name for name, end in ends.items() if end == "won"]
        labels = [evidence.labels[name].text for name in winners]
        seed, index = seed_and_deal(run.source, deal) or (None, None)
        yield {
            "game": full_name(run.source, deal, run.rules),
            "seed": seed,
            "deal": index,
            **stored.rule_fields(rules_of(run.source, deal, run.rules)),
            "weakest": labels[0] if labels else None,
            "won_by": winners,
            "won_by_labels": labels,
            "ends": ends,
            **_cards(run, deal),
        }


def _beside_piles(run: Run) -> list[str]:
    """A chosen game may be part-played."""
    if run.book is None:
        return []
    return ["up", "down", "unseen"] if run.rules.face_down else ["up", "down"]


def _cards(run: Run, deal: int) -> dict[str, list[Any]]:
    if run.seed is not None:
        return {"piles": [list(map(str, pile)) for pile in dealt_piles(run.seed, deal)]}
    board = board_of(run.source, deal, run.rules)
    fields: dict[str, Any] = {
        "up": list(map(str, board.up)),
        "down": list(map(str, board.down)),
        "unseen": list(board.unseen),
    }
    piles = [list(map(str, pile)) for pile in board.piles]
    return {"piles": piles, **{name: fields[name] for name in _beside_piles(run)}}
