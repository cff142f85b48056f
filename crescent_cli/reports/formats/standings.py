"""The cells of a table of standings, for a report and for the summary that ends `simulate`."""

from collections.abc import Iterable, Mapping, Sequence

from crescent_cli import wording
from crescent_cli.reports.analysis.divisions import Division
from crescent_cli.runs.groups import Group
from crescent_cli.runs.pairs import PairCounts


def standing_cells(division: Division, group: Group, counts: PairCounts, rival: str) -> dict[str, str]:
    """By heading. Where either side has played other deals too, the shared deals make the gap add up."""
    cells = {"Standing": division.standing(group)}
    pair = division.gaps.get(group)
    if pair is None:
        return cells
    cells["Gap"], cells["95% interval"] = pair.points()
    deals = pair.gap.deals
    if deals < counts.deals(pair.a):
        cells["Deals"] = f"{deals:,}"
        cells["Won"] = wording.percent(counts.wins(pair.a, pair.b) / deals)
    if deals < counts.deals(pair.b):
        cells[rival] = wording.percent(counts.wins(pair.b, pair.a) / deals)
    return cells


def in_columns(order: Iterable[str], rows: Sequence[Mapping[str, str]]) -> tuple[list[str], list[list[str]]]:
    """The headings that some row has a cell for, and each row's cells under them."""
    headings = [heading for heading in order if any(heading in row for row in rows)]
    return headings, [[row.get(heading, "") for heading in headings] for row in rows]
