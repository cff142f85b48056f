"""Writes found deals, one to a line, as they are found."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

from crescent_cli.game.deals import dealt_piles
from crescent_cli.game.rules import PILES
from crescent_cli.reports.analysis.finding import Filter, find_deals
from crescent_cli.reports.analysis.summary import summarise_runs
from crescent_cli.reports.formats.exports import inert
from crescent_cli.runs.storage.reading import Run

_PLAIN_FIELDS = ("game", "seed", "deal", "reshuffles", "transfer", "takeback", "weakest")
_CSV_HEADINGS = (*_PLAIN_FIELDS, "won_by", "won_by_labels", *(f"pile_{pile + 1}" for pile in range(PILES)))


def write_deals(stream: TextIO, form: str, run: Run, wanted: Filter, limit: int | None) -> int:
    """Writes the wanted deals as `text`, `json` or `csv`, and returns how many there were."""
    if form == "text":
        return _write_lines(stream, (found.game for found in islice(find_deals(run, wanted), limit)))
    records = islice(_records(run, wanted), limit)
    if form == "json":
        return _write_lines(stream, map(json.dumps, records))
    return _write_csv(stream, records)


def _records(run: Run, wanted: Filter) -> Iterator[dict[str, Any]]:
    report = summarise_runs([run], progress=True)
    by_id = {group.id: group for group in run.groups}
    weakest_first = [by_id[name] for name in reversed(report.groups["id"].tolist())]
    for found in find_deals(run, wanted, weakest_first):
        winners = [name for name, end in found.ends.items() if end == "won"]
        labels = [report.labels[name].text for name in winners]
        yield {
            "game": found.game,
            "seed": found.seed,
            "deal": found.deal,
            "reshuffles": run.rules.reshuffles,
            "transfer": run.rules.transfer,
            "takeback": run.rules.takeback,
            "weakest": labels[0] if labels else None,
            "won_by": winners,
            "won_by_labels": labels,
            "ends": found.ends,
            "piles": [list(map(str, pile)) for pile in dealt_piles(found.seed, found.deal)],
        }


def _write_lines(stream: TextIO, lines: Iterable[str]) -> int:
    written = 0
    for line in lines:
        stream.write(line + "\n")
        written += 1
    return written


def _write_csv(stream: TextIO, records: Iterable[dict[str, Any]]) -> int:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(_CSV_HEADINGS)
    written = 0
    for record in records:
        cells = [record[field] for field in _PLAIN_FIELDS]
        cells += [" ".join(record["won_by"]), "; ".join(record["won_by_labels"])]
        writer.writerow(map(inert, [*cells, *map(" ".join, record["piles"])]))
        written += 1
    return written
