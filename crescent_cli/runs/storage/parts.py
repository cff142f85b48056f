"""Parts: immutable Parquet files, each with some of one group's rows by ascending deal.

A part is named `GROUP-FIRST-LAST-CHECKSUM.parquet`. The checksum covers every byte, since Parquet's own
leave out the footer and the page headers.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from crescent_cli.errors import CrescentError
from crescent_cli.game.outcomes import ENDS, NULL, OUTCOME, WON
from crescent_cli.runs import ranges
from crescent_cli.runs.formats import COUNT_COLUMNS, FORMATS, NEWEST, Format, format_for
from crescent_cli.runs.groups import Group
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import files
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.manifest import newer_format

PART_NAME = re.compile(r"g[a-z2-7]{7}-\d+-\d+-(?P<checksum>[0-9a-f]{16})\.parquet")
ROW_GROUP_ROWS = 1 << 17
SMALL_PART_ROWS = 1 << 12
_DESCRIPTION_KEY = b"crescent"
# A constant number compresses as well as it would with a dictionary, in a third of the time.
_WITHOUT_DICTIONARY = ("deal", "seed", "reshuffles_allowed")
_WRITER_OPTIONS = {
    "compression": "zstd",
    "column_encoding": {"deal": "DELTA_BINARY_PACKED"},
    "write_statistics": ["deal"],
    "write_page_checksum": True,
    "store_schema": False,
}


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
    seed: int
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


def in_memory(path: Path, seed: int, group: Group, chunks: list[Chunk], stopped: bool = False) -> Part:
    """A part of chunks that ascend and do not overlap."""
    sink = pa.BufferOutputStream()
    stored = format_for(group.rules)
    coded = [name for name in stored.types if name not in _WITHOUT_DICTIONARY]
    with pq.ParquetWriter(sink, schema(stored), use_dictionary=coded, **_WRITER_OPTIONS) as writer:
        for row_group in row_groups(chunks):
            writer.write_table(to_table(seed, group, row_group, stored))
        span = {"first": chunks[0].first, "last": chunks[-1].deals[-1]}
        if stopped:
            span["stopped"] = True
        description = {"format": stored.number, "seed": seed, "group": group.columns(), **span}
        writer.add_key_value_metadata({_DESCRIPTION_KEY: json.dumps(description)})
    return Part(path, seed, group, ranges.merged(chunk.deals for chunk in chunks), stopped, sink.getvalue())


def write_part(folder: Path, seed: int, group: Group, chunks: list[Chunk], stopped: bool) -> Part:
    part = in_memory(folder, seed, group, chunks, stopped)
    data = memoryview(part.data)  # type: ignore[arg-type]
    path = folder / f"{group.id}-{part.deals[0][0]:010}-{part.deals[-1][-1]:010}-{_checksum(data)}.parquet"
    files.write_whole(path, data)
    return Part(path, seed, group, part.deals, stopped)


def read_part(path: Path) -> Part | None:
    """Checks a file whose name fits `PART_NAME`, and says what it holds. None if it is damaged."""
    name = PART_NAME.fullmatch(path.name)
    data = path.read_bytes()
    if name is None or _checksum(data) != name["checksum"]:
        return None
    file = pq.ParquetFile(pa.py_buffer(data))
    description = json.loads(file.metadata.metadata[_DESCRIPTION_KEY])
    if description["format"] > NEWEST:
        raise newer_format(path.parent, description["format"])
    deals = [range(description["first"], description["last"] + 1)]
    if ranges.size(deals) != file.metadata.num_rows:
        deals = ranges.from_deals(to_numbers(file.read(["deal"], use_threads=False)["deal"].combine_chunks()))
    group = Group.from_columns(description["group"], FORMATS[description["format"]])
    return Part(path, description["seed"], group, deals, description.get("stopped", False))


def _checksum(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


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


# ---- Between columns and outcomes. Arrays are built from buffers and read as buffers: `pyarrow.array`,
# `repeat` and `to_numpy` import pandas, which would add half a second of CPU to every `simulate`.

OUTCOME_COLUMNS = ["end", *COUNT_COLUMNS]
_CODED_TEXT = pa.dictionary(pa.int8(), pa.string())


def schema(stored: Format, text: pa.DataType = _CODED_TEXT) -> pa.Schema:
    """Text is handed to the writer as codes, which is quicker. Readers see plain strings."""
    return pa.schema(
        pa.field(name, text if kind == "string" else kind, nullable=name in COUNT_COLUMNS)
        for name, kind in stored.types.items()
    )


def to_table(seed: int, group: Group, chunks: Sequence[Chunk], stored: Format) -> pa.Table:
    deals = np.concatenate([ranges.to_deals(chunk.deals) for chunk in chunks])
    # numpy would copy records one field at a time.
    outcomes = np.frombuffer(b"".join(chunk.outcomes.view(np.uint8).data for chunk in chunks), OUTCOME)
    types = stored.types
    columns = {}
    for name, value in {"seed": seed, **group.columns(stored)}.items():
        if isinstance(value, str):
            columns[name] = _texts(np.zeros(len(deals), np.int8), [value])
        else:
            columns[name] = _array(np.full(len(deals), value, types[name]))
    columns["deal"] = _array(deals)
    ends = outcomes["end"].copy()
    columns["won"] = _array(ends == WON)
    columns["end"] = _texts(ends, ENDS)
    for name, kind in COUNT_COLUMNS.items():
        columns[name] = _array(counts := outcomes[name].astype(kind), counts != NULL)
    return pa.Table.from_arrays([columns[name] for name in types], schema=schema(stored))


def to_outcomes(table: pa.Table) -> np.ndarray:
    """The outcomes in a table of `OUTCOME_COLUMNS`, whose `end` was read as a dictionary."""
    outcomes = np.zeros(table.num_rows, OUTCOME)
    ends = table["end"].combine_chunks()
    codes = np.array([ENDS.index(end) for end in ends.dictionary.to_pylist()], np.int8)
    outcomes["end"] = codes[to_numbers(ends.indices)]
    for name in COUNT_COLUMNS:
        outcomes[name] = to_numbers(table[name].combine_chunks())
    return outcomes


def to_numbers(array: pa.Array) -> np.ndarray:
    """An integer column, with `NULL` for its nulls."""
    validity, data = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, str(array.type), rows.stop)[rows]
    if not array.null_count:
        return values
    return np.where(np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows], values, NULL)


def _array(values: np.ndarray, present: np.ndarray | None = None) -> pa.Array:
    validity = None if present is None or present.all() else _buffer(present)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, _buffer(values)])


def _texts(codes: np.ndarray, words: Sequence[str]) -> pa.Array:
    encoded = [word.encode() for word in words]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    dictionary = pa.StringArray.from_buffers(len(words), _buffer(offsets), pa.py_buffer(b"".join(encoded)))
    return pa.DictionaryArray.from_arrays(_array(codes), dictionary)


def _buffer(values: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(values, bitorder="little") if values.dtype == bool else values)
