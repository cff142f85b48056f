"""The rows that a run's folder holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from crescent_cli.game.rules import Rules
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import files
from crescent_cli.runs.storage.parts import PART_NAME, ROW_GROUP_ROWS, Part, PartReader, read_part


class Contents:
    """The sound parts of a folder by group, and the files that are something else."""

    def __init__(self, folder: Path, seed: int, rules: Rules) -> None:
        self.parts: dict[Group, list[Part]] = defaultdict(list)
        self.damaged: dict[Path, str] = {}
        """Each part that cannot be counted, with the reason."""
        self.strays: list[str] = []
        self._stored: dict[Group, Ranges] = defaultdict(list)
        for name in files.visible_names(folder):
            if PART_NAME.fullmatch(name):
                self._check(folder / name, seed, rules)
            else:
                self.strays.append(name)

    def add(self, part: Part) -> None:
        self.parts[part.group].append(part)
        self._stored[part.group] = ranges.merged([*self._stored[part.group], *part.deals])

    def stored(self, group: Group) -> Ranges:
        return self._stored[group]

    def scan(self, group: Group, wanted: Ranges, names: Sequence[str]) -> Iterator[pa.Table]:
        """The stored rows among `wanted`, by ascending deal, in tables of bounded size."""
        pieces, rows = [], 0
        for piece in self._pieces(group, wanted, names):
            pieces.append(piece)
            rows += piece.num_rows
            if rows >= ROW_GROUP_ROWS // 2:
                yield pa.concat_tables(pieces).combine_chunks()
                pieces, rows = [], 0
        if pieces:
            yield pa.concat_tables(pieces).combine_chunks()

    def _pieces(self, group: Group, wanted: Ranges, names: Sequence[str]) -> Iterator[pa.Table]:
        # A later part may fill an earlier one's gaps, so the order goes by stretches of consecutive deals.
        stretches = [
            (deals, rows, part) for part in self.parts[group] for deals, rows in _stretches(part, wanted)
        ]
        stretches.sort(key=lambda stretch: stretch[0].start)
        last_rows = {part: rows for _, rows, part in stretches}
        readers = {part: PartReader(part, names) for part in last_rows}
        for _, rows, part in stretches:
            yield from readers[part].read(rows)
            if rows == last_rows[part]:
                del readers[part]

    def _check(self, path: Path, seed: int, rules: Rules) -> None:
        part = read_part(path)
        if part is None:
            self.damaged[path] = "truncated or corrupt"
        elif (part.seed, part.group.rules) != (seed, rules):
            self.damaged[path] = "it has another seed or other rules"
        elif any(ranges.within(self._stored[part.group], deals) for deals in part.deals):
            self.damaged[path] = "it repeats another part's deals"
        else:
            self.add(part)


def _stretches(part: Part, wanted: Ranges) -> Iterator[tuple[range, range]]:
    """Each range of wanted deals in a part, with the part's rows that hold it."""
    row = 0
    for held in part.deals:
        for deals in ranges.within(wanted, held):
            first_row = row + deals.start - held.start
            yield deals, range(first_row, first_row + len(deals))
        row += len(held)
