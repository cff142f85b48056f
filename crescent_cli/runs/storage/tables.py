"""Between outcomes and a table of a run's columns."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from crescent_cli.books.book import Book, Source
from crescent_cli.game.outcomes import ENDS, OUTCOME, WON
from crescent_cli.runs.formats import COUNT_COLUMNS, Format
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage import arrays
from crescent_cli.runs.storage.journal import Chunk, joined

OUTCOME_COLUMNS = ["end", *COUNT_COLUMNS]
_CODED_TEXT = pa.dictionary(pa.int8(), pa.string())


def schema(stored: Format, text: pa.DataType = _CODED_TEXT) -> pa.Schema:
    """Text that repeats is handed to the writer as codes, which is quicker. Readers see plain strings."""
    return pa.schema(
        pa.field(
            name, text if kind == "string" and name != "game" else kind, nullable=name in stored.nullable
        )
        for name, kind in stored.types.items()
    )


def to_table(source: Source, group: Group, chunks: Sequence[Chunk], stored: Format) -> pa.Table:
    numbers, outcomes = joined(chunks)
    types = stored.types
    columns = {}
    for name, value in group.columns(stored).items():
        if isinstance(value, str):
            columns[name] = arrays.from_codes(np.zeros(len(numbers), np.int8), [value])
        else:
            columns[name] = arrays.from_numbers(np.full(len(numbers), value, types[name]))
    columns[stored.key] = arrays.from_numbers(numbers)
    if isinstance(source, Book):
        columns |= naming_columns(source, numbers)
        reshuffles = source.starts["reshuffles"][numbers].astype(types["reshuffles_allowed"])
        columns["reshuffles_allowed"] = arrays.from_numbers(reshuffles)
    else:
        columns["seed"] = arrays.from_numbers(np.full(len(numbers), source, types["seed"]))
    ends = outcomes["end"].copy()
    columns["won"] = arrays.from_numbers(ends == WON)
    columns["end"] = arrays.from_codes(ends, ENDS)
    for name, kind in COUNT_COLUMNS.items():
        columns[name] = arrays.from_numbers(outcomes[name].astype(kind), with_nulls=True)
    return pa.Table.from_arrays([columns[name] for name in types], schema=schema(stored))


def naming_columns(book: Book, entries: np.ndarray) -> dict[str, pa.Array]:
    """The book must be whole."""
    return {
        "game": arrays.from_texts(book.names[entries].tolist()),
        "seed": arrays.from_numbers(book.seeds[entries], with_nulls=True),
        "deal": arrays.from_numbers(book.deals[entries], with_nulls=True),
    }


def to_outcomes(table: pa.Table) -> np.ndarray:
    """The outcomes in a table of `OUTCOME_COLUMNS`, whose `end` was read as a dictionary."""
    outcomes = np.zeros(table.num_rows, OUTCOME)
    ends = table["end"].combine_chunks()
    codes = np.array([ENDS.index(end) for end in ends.dictionary.to_pylist()], np.int8)
    outcomes["end"] = codes[arrays.to_numbers(ends.indices)]
    for name in COUNT_COLUMNS:
        outcomes[name] = arrays.to_numbers(table[name].combine_chunks())
    return outcomes
