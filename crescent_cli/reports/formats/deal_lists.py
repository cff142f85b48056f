"""Writes found deals, one to a line, as they are found."""

import csv
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from crescent_cli.game.deals import dealt_piles
from crescent_cli.game.rules import PILES
from crescent_cli.reports.analysis.finding import Filter, find_deals
from crescent_cli.reports.analysis.summary import summarise_runs
from crescent_cli.reports.formats.exports import inert
from crescent_cli.runs.formats import format_for
from crescent_cli.runs.storage.reading import Run


def write_deals(stream: TextIO, form: str, run: Run, wanted: Filter, limit: int | None) -> bool:
    """Writes the wanted deals as `text`, `json` or `csv`, and returns whether there were any."""
    writer = csv.writer(stream, lineterminator="\n")
    plain = ["game", "seed", "deal", *format_for(run.rules).rule_fields(run.rules), "weakest"]
    if form == "csv":
        writer.writerow([*plain, "won_by", "won_by_labels", *(f"pile_{pile + 1}" for pile in range(PILES))])
    games = ({"game": found.game} for found in find_deals(run, wanted))
    record: dict[str, Any] = {}
    for record in islice(games if form == "text" else _records(run, wanted), limit):
        if form == "csv":
            lists = " ".join(record["won_by"]), "; ".join(record["won_by_labels"])
            writer.writerow(map(inert, [*map(record.get, plain), *lists, *map(" ".join, record["piles"])]))
        else:
            print(record["game"] if form == "text" else json.dumps(record), file=stream)
    return bool(record)


def _records(run: Run, wanted: Filter) -> Iterator[dict[str, Any]]:
    report = summarise_runs([run], progress=True)
    for found in find_deals(run, wanted, report.ranked[::-1]):
        winners = [name for name, end in found.ends.items() if end == "won"]
        labels = [report.labels[name].text for name in winners]
        yield {
            "game": found.game,
            "seed": found.seed,
            "deal": found.deal,
            **format_for(run.rules).rule_fields(run.rules),
            "weakest": labels[0] if labels else None,
            "won_by": winners,
            "won_by_labels": labels,
            "ends": found.ends,
            "piles": [list(map(str, pile)) for pile in dealt_piles(found.seed, found.deal)],
        }
