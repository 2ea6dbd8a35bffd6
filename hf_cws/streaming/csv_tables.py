"""A column of a CSV or TSV file. The new cell is spliced in, so that the others keep their exact spelling."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..models.text_files import File, OnProgress, display_name, plain_name, read_text
from .batches import Batch, TokenArrays
from .csv_records import Records, split_records
from .formats import spaced_words
from .string_arrays import Strings, either, join
from .tables import column_index, from_arrow

_SEPARATORS = ",\t;|"
_MARK = "\ufeff"
_LINE = re.compile(r'(?:"[^"]*+"|[^\r\n])*+(?:\r\n?|\n|\Z)')
_MOST_HEADER_LINES = 10
_MOST_HEADER_CHARACTERS = 100_000


class _Header(NamedTuple):
    names: list[str]
    separator: str
    end: int
    row_number: int


def _with_cells(pieces: Strings, is_row: np.ndarray, cells: Strings, separator: str) -> Strings:
    quote = either(cells.holding(f'{separator}"\r\n'), '"', "")
    records = 2 * np.arange(len(cells))
    columns = either(is_row, separator, ""), quote, cells.replaced({'"': '""'}), quote
    return join(len(cells), pieces.take(records), *columns, pieces.take(records + 1))


def _with_words(pieces: Strings, is_row: np.ndarray, separator: str, tokens: TokenArrays) -> Strings:
    return _with_cells(pieces, is_row, spaced_words(tokens), separator)


def _names(line: str, separator: str, column: str) -> list[str]:
    """A header's names, with `column` for the one that differs from it only by case or padding."""
    names = next(csv.reader(io.StringIO(line.removeprefix(_MARK), newline=""), delimiter=separator), [])
    return names if column in names else [column if name.strip().lower() == column.lower() else name for name in names]


def _find_header(head: str, column: str, file: File) -> _Header:
    """The first line with the column's name, since a title may come before it. Failing that, the first line."""
    separators = _SEPARATORS if not plain_name(file).lower().endswith(".tsv") else f"\t{_SEPARATORS}"
    lines = islice(_LINE.finditer(head[:_MOST_HEADER_CHARACTERS]), _MOST_HEADER_LINES)
    found = [
        _Header(_names(line[0], separator, column), separator, line.end(), number)
        for number, line in enumerate(lines, start=1)
        for separator in separators
    ]
    named = [header for header in found if column in header.names]
    return max(named or found[: len(separators)], key=lambda header: len(header.names))


def _column(records: Records, header: _Header, column: str, file: File, rows_before: int) -> tuple[Strings, np.ndarray]:
    """Each record's text, and whether it is a row and no blank line."""
    odd_rows: list[pyarrow.csv.InvalidRow] = []

    def skip(row: pyarrow.csv.InvalidRow) -> str:
        odd_rows.append(row)
        return "skip"

    names = [*map(str, range(len(header.names)))]
    wanted, data = names[header.names.index(column)], _MARK.encode() + records.regular  # The parser drops one mark.
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=skip
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types={wanted: pa.large_string()}, include_columns=[wanted]
        ),
    )
    if row := next((row for row in odd_rows if row.text.strip()), None):
        raise ValueError(
            f"{display_name(file)}, row {rows_before + row.number}: the header has {row.expected_columns} cells, and "
            f"this has {row.actual_columns}; quote any cell that holds {header.separator!r} or a line break."
        )
    is_kept = np.ones(len(records.pieces) // 2, bool)
    is_kept[[row.number - 1 for row in odd_rows]] = False
    texts = from_arrow(table.column(0).combine_chunks()).merged(np.append(0, is_kept.cumsum()))
    return texts, is_kept & (np.diff(records.pieces.offsets)[::2] > 0) | (len(names) == 1)


class CsvReader:
    """Reads one column from files that have the same header, which is written back once."""

    def __init__(self, column: str, new_column: str | None, encoding: str) -> None:
        self.column, self.new_column, self.encoding = column, new_column, encoding
        self._first: _Header | None = None

    def _header_batch(self, lines: str, separator: str) -> Batch:
        bare = lines.rstrip("\r\n")
        pieces, name = Strings.of([bare, lines[len(bare) :] or "\n"]), Strings.of([self.new_column or ""])
        return Batch(Strings.of([]), lambda _: _with_cells(pieces, np.ones(1, bool), name, separator))

    def read(self, file: File, on_progress: OnProgress) -> Iterator[Batch]:
        texts, head = read_text(file, self.encoding, on_progress), ""
        while len(head) < _MOST_HEADER_CHARACTERS and (text := next(texts, None)) is not None:
            head += text
        names, separator, end, rows = header = _find_header(head, self.column, file)
        column_index(names, self.column, self.new_column, file)
        if self._first is None:
            self._first = header
            yield self._header_batch(head[:end], separator)
        elif (self._first.names, self._first.separator) != (names, separator):
            raise ValueError(f"{display_name(file)} has other columns than the file before it; run them apart.")
        for records in split_records(chain([head[end:]], texts), separator, len(names), file):
            cells, is_row = _column(records, header, self.column, file, rows)
            yield Batch(cells, partial(_with_words, records.pieces, is_row, separator))
            rows += len(cells)
