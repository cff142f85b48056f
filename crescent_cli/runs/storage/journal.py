"""A group's journal: finished batches that are not yet in a part.

It is a file of records, each a CRC-32 of the rest, a first deal, a count and that many outcomes. A crash can
tear only the last record, and reading stops at the first one that fails its checksum. A part is synced before
its journal is deleted, so a crash between the two loses nothing.
"""

import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.runs import ranges
from crescent_cli.runs.formats import JOURNAL_CHECKSUM, JOURNAL_HEADER, JOURNAL_ROW
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage import files

_ROW = np.dtype(JOURNAL_ROW)


class Chunk(NamedTuple):
    """The outcomes of consecutive deals."""

    first: int
    outcomes: np.ndarray

    @property
    def deals(self) -> range:
        return range(self.first, self.first + len(self.outcomes))

    def only(self, deals: range) -> "Chunk":
        return Chunk(deals.start, self.outcomes[deals.start - self.first : deals.stop - self.first])


def joined(chunks: Sequence[Chunk]) -> tuple[np.ndarray, np.ndarray]:
    """All their deals, and all their outcomes."""
    # numpy would copy records one field at a time.
    outcomes = np.frombuffer(b"".join(chunk.outcomes.view(np.uint8).data for chunk in chunks), OUTCOME)
    return ranges.to_deals([chunk.deals for chunk in chunks]), outcomes


def in_chunks(deals: np.ndarray, outcomes: np.ndarray) -> list[Chunk]:
    """The reverse, for deals that ascend."""
    chunks = []
    for stretch in ranges.from_deals(deals):
        chunks.append(Chunk(stretch.start, outcomes[: len(stretch)]))
        outcomes = outcomes[len(stretch) :]
    return chunks


def journal_path(folder: Path, group: Group) -> Path:
    return folder / files.JOURNALS / group.id


def append(path: Path, *chunks: Chunk) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as stream:
        for chunk in chunks:
            header = JOURNAL_HEADER.pack(chunk.first, len(chunk.outcomes))
            rows = _recast(chunk.outcomes, _ROW).view(np.uint8).data
            stream.write(JOURNAL_CHECKSUM.pack(zlib.crc32(rows, zlib.crc32(header))) + header)
            stream.write(rows)


def read(path: Path) -> list[Chunk]:
    """The whole records, by ascending deal."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return []
    return sorted(_records(memoryview(data)), key=lambda chunk: chunk.first)


def drop_torn_end(path: Path, chunks: list[Chunk]) -> None:
    """Given what `read` found. Records that were appended after a torn one could never be read."""
    record = JOURNAL_CHECKSUM.size + JOURNAL_HEADER.size
    whole = sum(record + len(chunk.outcomes) * _ROW.itemsize for chunk in chunks)
    if path.exists() and path.stat().st_size > whole:
        os.truncate(path, whole)


def unpublished(chunks: list[Chunk], published: ranges.Ranges) -> list[Chunk]:
    """Drops what a part already has: a crash may come between writing it and deleting the journal."""
    return [chunk.only(deals) for chunk in chunks for deals in ranges.without([chunk.deals], published)]


def _records(data: memoryview) -> Iterator[Chunk]:
    while len(data) >= JOURNAL_CHECKSUM.size + JOURNAL_HEADER.size:
        (checksum,) = JOURNAL_CHECKSUM.unpack_from(data)
        data = data[JOURNAL_CHECKSUM.size :]
        first, count = JOURNAL_HEADER.unpack_from(data)
        length = JOURNAL_HEADER.size + count * _ROW.itemsize
        if length > len(data) or zlib.crc32(data[:length]) != checksum:
            return
        yield Chunk(first, _recast(np.frombuffer(data, _ROW, count, JOURNAL_HEADER.size), np.dtype(OUTCOME)))
        data = data[length:]


def _recast(records: np.ndarray, layout: np.dtype) -> np.ndarray:
    """The journal's fields, matched by name. Nothing is copied where the layouts are the same."""
    if records.dtype == layout:
        return np.ascontiguousarray(records)
    recast = np.zeros(len(records), layout)
    recast[JOURNAL_ROW["names"]] = records[JOURNAL_ROW["names"]]
    return recast
