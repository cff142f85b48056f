"""Parts: immutable Parquet files, each with some of one group's rows by ascending deal.

A part is named `GROUP-FIRST-LAST-CHECKSUM.parquet`. The checksum covers every byte, since Parquet's own
leave out the footer and the page headers.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from crescent_cli.books.book import Book, Source, seed_of
from crescent_cli.errors import CrescentError
from crescent_cli.runs import ranges
from crescent_cli.runs.formats import FORMATS, NEWEST, Format, format_for
from crescent_cli.runs.groups import Group
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import files
from crescent_cli.runs.storage.arrays import to_numbers
from crescent_cli.runs.storage.files import checksum
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.manifest import newer_format
from crescent_cli.runs.storage.tables import OUTCOME_COLUMNS, schema, to_outcomes, to_table

PART_NAME = re.compile(r"g[a-z2-7]{7}-\d+-\d+-(?P<checksum>[0-9a-f]{16})\.parquet")
ROW_GROUP_ROWS = 1 << 17
SMALL_PART_ROWS = 1 << 12
_DESCRIPTION_KEY = b"crescent"
# A constant number compresses as well as it would with a dictionary, in a third of the time.
_WITHOUT_DICTIONARY = ("game", "entry", "deal", "seed", "reshuffles_allowed")


class DamagedPartError(CrescentError):
    """A part cannot be trusted."""

    def __init__(self, *paths: Path) -> None:
        super().__init__(
            f"damaged part (truncated or corrupt): {', '.join(map(str, paths))}. Run the same "
            "`crescent simulate` again to set it aside and replay its deals, or delete it"
        )


@dataclass(frozen=True, eq=False)
class Part:
    path: Path
    seed: int | None
    edition: str | None
    """Of the book whose entries it has, if it has no seed."""
    group: Group
    deals: Ranges
    stopped: bool
    """Whether `--precision` was deciding the number of deals. Kept here too, in case the manifest is lost."""
    data: pa.Buffer | None = None
    """For rows that are still in the journal at `path`, the bytes that their part would have."""
    _kept: list[tuple[range, np.ndarray]] = field(default_factory=list, repr=False)

    def row_group_with(self, row: int) -> tuple[range, np.ndarray]:
        """Its rows and their outcomes. A small part keeps them, since each round of a precision reads it."""
        kept = next((group for group in self._kept if row in group[0]), None)
        found = kept or _row_group_with(self, row)
        if not kept and ranges.size(self.deals) <= SMALL_PART_ROWS:
            self._kept.append(found)
        return found

    def spans(self, wanted: Ranges) -> Iterator["Span"]:
        row = 0
        for held in self.deals:
            for deals in ranges.within(wanted, held):
                yield Span(self, deals, row + deals.start - held.start)
            row += len(held)


class Span(NamedTuple):
    """Consecutive deals in a part."""

    part: Part
    deals: range
    first_row: int


class PartReader:
    """Reads parts from front to back, keeping one row group of each in memory and no file open."""

    def __init__(self) -> None:
        self._held: dict[Part, tuple[range, np.ndarray]] = {}

    def read(self, span: Span, deals: range) -> Iterator[Chunk]:
        """The outcomes of some of a span's deals."""
        part = span.part
        while deals:
            row = span.first_row + deals.start - span.deals.start
            if part not in self._held or row not in self._held[part][0]:
                self._held[part] = part.row_group_with(row)
            rows, outcomes = self._held[part]
            chunk = Chunk(deals.start, outcomes[row - rows.start :][: len(deals)])
            deals = deals[len(chunk.outcomes) :]
            yield chunk

    def forget_before(self, deal: int) -> None:
        self._held = {part: held for part, held in self._held.items() if part.deals[-1].stop > deal}


def _row_group_with(part: Part, row: int) -> tuple[range, np.ndarray]:
    try:
        source = part.data or part.path.absolute()  # pyarrow would expand a leading `~`
        with pq.ParquetFile(source, read_dictionary=["end"], page_checksum_verification=True) as file:
            rows = range(0)
            for index in range(file.num_row_groups):
                rows = range(rows.stop, rows.stop + file.metadata.row_group(index).num_rows)
                if row in rows:
                    table = file.read_row_group(index, OUTCOME_COLUMNS, use_threads=False)
                    return rows, to_outcomes(table)
    except (OSError, pa.ArrowInvalid) as error:
        raise DamagedPartError(part.path) from error
    raise DamagedPartError(part.path)


def in_memory(path: Path, source: Source, group: Group, chunks: list[Chunk], stopped: bool = False) -> Part:
    """A part of chunks that ascend and do not overlap."""
    sink = pa.BufferOutputStream()
    stored = format_for(group.rules, has_book=isinstance(source, Book))
    edition = source.editions[-1] if isinstance(source, Book) else None
    with pq.ParquetWriter(sink, schema(stored), **_writer_options(stored)) as writer:
        for row_group in row_groups(chunks):
            writer.write_table(to_table(source, group, row_group, stored))
        description: dict[str, Any] = {
            "format": stored.number,
            "seed": seed_of(source),
            "group": group.columns(stored),
        }
        description |= {"first": chunks[0].first, "last": chunks[-1].deals[-1]}
        if stopped:
            description["stopped"] = True
        if edition:
            description["games"] = edition
        writer.add_key_value_metadata({_DESCRIPTION_KEY: json.dumps(description)})
    deals = ranges.merged(chunk.deals for chunk in chunks)
    return Part(path, seed_of(source), edition, group, deals, stopped, sink.getvalue())


def _writer_options(stored: Format) -> dict[str, Any]:
    return {
        "compression": "zstd",
        "use_dictionary": [name for name in stored.types if name not in _WITHOUT_DICTIONARY],
        "column_encoding": dict.fromkeys(["deal", stored.key], "DELTA_BINARY_PACKED"),
        "write_statistics": [stored.key],
        "write_page_checksum": True,
        "store_schema": False,
    }


def write_part(folder: Path, source: Source, group: Group, chunks: list[Chunk], stopped: bool) -> Part:
    part = in_memory(folder, source, group, chunks, stopped)
    data = memoryview(part.data)  # type: ignore[arg-type]
    path = folder / f"{group.id}-{part.deals[0][0]:010}-{part.deals[-1][-1]:010}-{checksum(data)}.parquet"
    files.write_whole(path, data)
    return replace(part, path=path, data=None)


def read_part(path: Path) -> Part | None:
    """Checks a file whose name fits `PART_NAME`, and says what it holds. None if it is damaged."""
    name = PART_NAME.fullmatch(path.name)
    data = path.read_bytes()
    if name is None or checksum(data) != name["checksum"]:
        return None
    file = pq.ParquetFile(pa.py_buffer(data))
    description = json.loads(file.metadata.metadata[_DESCRIPTION_KEY])
    if description["format"] > NEWEST:
        raise newer_format(path.parent, description["format"])
    stored = FORMATS[description["format"]]
    deals = [range(description["first"], description["last"] + 1)]
    if ranges.size(deals) != file.metadata.num_rows:
        deals = ranges.from_deals(to_numbers(file.read([stored.key], use_threads=False)[0].combine_chunks()))
    group = Group.from_columns(description["group"], stored)
    stopped = description.get("stopped", False)
    return Part(path, description["seed"], description.get("games"), group, deals, stopped)


def row_groups(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    row_group: list[Chunk] = []
    room = ROW_GROUP_ROWS
    for chunk in chunks:
        deals = chunk.deals
        while deals:
            taken = deals[:room]
            deals = deals[room:]
            row_group.append(chunk.only(taken))
            room -= len(taken)
            if not room:
                yield row_group
                row_group = []
                room = ROW_GROUP_ROWS
    if row_group:
        yield row_group
