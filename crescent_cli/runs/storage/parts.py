"""Parts: immutable Parquet files, each with some of one group's rows by ascending deal.

A part is named `GROUP-FIRST-LAST-CHECKSUM.parquet`. The checksum covers every byte, since Parquet's own
leave out the footer and the page headers.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from crescent_cli.errors import CrescentError
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import columns, files
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.manifest import FORMAT, newer_format

PART_NAME = re.compile(r"g[a-z2-7]{7}-\d+-\d+-(?P<checksum>[0-9a-f]{16})\.parquet")
ROW_GROUP_ROWS = 1 << 17
_DESCRIPTION_KEY = b"crescent"
# A constant number compresses as well as it would with a dictionary, in a third of the time.
_WITHOUT_DICTIONARY = ("deal", "seed", "reshuffles_allowed")
_WRITER_OPTIONS = {
    "compression": "zstd",
    "use_dictionary": [name for name in columns.SCHEMA.names if name not in _WITHOUT_DICTIONARY],
    "column_encoding": {"deal": "DELTA_BINARY_PACKED"},
    "write_statistics": ["deal"],
    "write_page_checksum": True,
    "store_schema": False,
}


class DamagedPartError(CrescentError):
    """A part cannot be trusted."""

    def __init__(self, *paths: Path | str, reason: str = "truncated or corrupt") -> None:
        super().__init__(
            f"damaged part ({reason}): {', '.join(map(str, paths))}. Run the same `crescent simulate` "
            "again to set it aside and replay its deals, or delete it"
        )


@dataclass(frozen=True, eq=False)
class Part:
    source: Path | pa.Buffer
    """The file, or for rows that are still in a journal, the bytes that it would have."""
    seed: int
    group: Group
    deals: Ranges


class PartReader:
    """Reads a part's rows from front to back, keeping one row group in memory and no file open."""

    def __init__(self, part: Part, names: Sequence[str]) -> None:
        self._source, self._names = part.source, list(names)
        self._rows = range(0)
        self._table: pa.Table = None

    def read(self, rows: range) -> Iterator[pa.Table]:
        while rows:
            if rows.start not in self._rows:
                self._load(rows.start)
            table = self._table.slice(rows.start - self._rows.start, len(rows))
            rows = rows[table.num_rows :]
            yield table

    def _load(self, row: int) -> None:
        try:
            with pq.ParquetFile(self._source, page_checksum_verification=True) as file:
                rows = range(0)
                for index in range(file.num_row_groups):
                    rows = range(rows.stop, rows.stop + file.metadata.row_group(index).num_rows)
                    if row in rows:
                        self._table = file.read_row_group(index, self._names, use_threads=False)
                        self._rows = rows
                        return
        except (OSError, pa.ArrowInvalid) as error:
            raise DamagedPartError(self._source) from error
        raise DamagedPartError(self._source)


def in_memory(seed: int, group: Group, chunks: list[Chunk]) -> Part:
    """A part of chunks that ascend and do not overlap."""
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, columns.WRITING_SCHEMA, **_WRITER_OPTIONS) as writer:
        for row_group in _row_groups(chunks):
            deals = np.concatenate([ranges.to_deals(chunk.deals) for chunk in row_group])
            writer.write_table(columns.to_table(seed, group, deals, _joined(row_group)))
        first, last = chunks[0].first, chunks[-1].deals[-1]
        description = {"format": FORMAT, "seed": seed, "group": asdict(group), "first": first, "last": last}
        writer.add_key_value_metadata({_DESCRIPTION_KEY: json.dumps(description)})
    return Part(sink.getvalue(), seed, group, ranges.merged(chunk.deals for chunk in chunks))


def write_part(folder: Path, seed: int, group: Group, chunks: list[Chunk]) -> Part:
    part = in_memory(seed, group, chunks)
    data = memoryview(part.source)  # type: ignore[arg-type]
    path = folder / f"{group.id}-{part.deals[0][0]:010}-{part.deals[-1][-1]:010}-{_checksum(data)}.parquet"
    files.write_whole(path, data)
    return Part(path, seed, group, part.deals)


def read_part(path: Path) -> Part | None:
    """Checks a file whose name fits `PART_NAME`, and says what it holds. None if it is damaged."""
    name = PART_NAME.fullmatch(path.name)
    data = path.read_bytes()
    if name is None or _checksum(data) != name["checksum"]:
        return None
    file = pq.ParquetFile(pa.py_buffer(data))
    description = json.loads(file.metadata.metadata[_DESCRIPTION_KEY])
    if description["format"] > FORMAT:
        raise newer_format(path.parent, description["format"])
    deals = [range(description["first"], description["last"] + 1)]
    if ranges.size(deals) != file.metadata.num_rows:
        deals = ranges.from_deals(columns.to_numbers(file.read(["deal"], use_threads=False)["deal"]))
    return Part(path, description["seed"], Group(**description["group"]), deals)


def _checksum(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _row_groups(chunks: list[Chunk]) -> Iterator[list[Chunk]]:
    row_group: list[Chunk] = []
    room = ROW_GROUP_ROWS
    for chunk in chunks:
        deals = chunk.deals
        while deals:
            taken, deals = deals[:room], deals[room:]
            row_group.append(chunk.only(taken))
            room -= len(taken)
            if not room:
                yield row_group
                row_group, room = [], ROW_GROUP_ROWS
    if row_group:
        yield row_group


def _joined(chunks: list[Chunk]) -> np.ndarray:
    # numpy would copy records one field at a time.
    return np.frombuffer(
        b"".join(chunk.outcomes.view(np.uint8).data for chunk in chunks), chunks[0].outcomes.dtype
    )
