"""The book of a run of chosen games: a Parquet file in `_games/` for each time that games were added.

A file is named `FIRST-CHECKSUM.parquet`. Its checksum covers the one before, and so stands for the whole book
up to there: an *edition*. Each part names its edition, so that it cannot pass for a part of another run.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from crescent_cli.books.book import Book
from crescent_cli.books.starts import START
from crescent_cli.errors import CrescentError
from crescent_cli.runs.formats import BOOK_COLUMNS
from crescent_cli.runs.storage import arrays, files
from crescent_cli.runs.storage.tables import naming_columns

_FILE_NAME = re.compile(r"\d{10}-(?P<edition>[0-9a-f]{16})\.parquet")


class DamagedBookError(CrescentError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"{folder / files.GAMES} is damaged or incomplete, so the run's games are not known. "
            "Restore it from a copy, or simulate them into another --out"
        )


def read_book(folder: Path) -> Book:
    book = Book.empty()
    for path in sorted(folder.glob(f"{files.GAMES}/*")):
        if name := _FILE_NAME.fullmatch(path.name):
            data = path.read_bytes()
            if _edition_after(book, data) != name["edition"]:
                raise DamagedBookError(folder)
            book = replace(book + _games_in(data), editions=(*book.editions, name["edition"]))
    return book


def extend_book(folder: Path, book: Book, more: Book) -> Book:
    """Stores more games, whose entries start from 0, and gives the whole book."""
    columns = naming_columns(more, more.entries) | {"start": arrays.from_records(more.starts)}
    table = pa.Table.from_arrays([columns[name] for name in BOOK_COLUMNS], list(BOOK_COLUMNS))
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    data = sink.getvalue().to_pybytes()
    edition = _edition_after(book, data)
    (folder / files.GAMES).mkdir(exist_ok=True)
    files.write_whole(folder / files.GAMES / f"{len(book):010}-{edition}.parquet", data)
    return replace(book + more, editions=(*book.editions, edition))


def _edition_after(book: Book, data: bytes) -> str:
    return files.checksum("".join([*book.editions[-1:], files.checksum(data)]).encode())


def _games_in(data: bytes) -> Book:
    table = pq.ParquetFile(pa.py_buffer(data)).read(use_threads=False)
    names, seeds, deals, starts = (table[name].combine_chunks() for name in BOOK_COLUMNS)
    return Book(
        np.arange(table.num_rows),
        np.array(names.to_pylist(), object),
        arrays.to_records(starts, START),
        arrays.to_numbers(seeds),
        arrays.to_numbers(deals),
    )
