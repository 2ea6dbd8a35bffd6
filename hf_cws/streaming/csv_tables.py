"""A column of a CSV or TSV file. The new cell is spliced in, so that the others keep their exact spelling."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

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


def _with_cells(pieces: Strings, is_row: np.ndarray, cells: Strings, separator: str) -> Strings:
    quote = either(cells.holding(f'{separator}"\r\n'), '"', "")
    records = 2 * np.arange(len(cells))
    columns = either(is_row, separator, ""), quote, cells.replaced({'"': '""'}), quote
    return join(len(cells), pieces.take(records), *columns, pieces.take(records + 1))


def _with_words(pieces: Strings, is_row: np.ndarray, separator: str, tokens: TokenArrays) -> Strings:
    return _with_cells(pieces, is_row, spaced_words(tokens), separator)


class CsvReader:
    """Reads one column from files that have the same header, which is written back once."""

    def __init__(self, column: str, new_column: str | None, encoding: str) -> None:
        self.column, self.new_column, self.encoding = column, new_column, encoding
        self._header: tuple[list[str], str] | None = None

    def _find_header(self, head: str, file: File) -> tuple[re.Match[str], list[str], str]:
        """The first line with the column's name, since a title may come before it; its names; and its separator."""
        separators = sorted(_SEPARATORS, key=lambda mark: mark != "\t" or not plain_name(file).lower().endswith(".tsv"))
        found = []
        for _, line in zip(range(_MOST_HEADER_LINES), _LINE.finditer(head[:_MOST_HEADER_CHARACTERS]), strict=False):
            for separator in separators:
                names = next(csv.reader(line[0].removeprefix(_MARK).splitlines(keepends=True), delimiter=separator), [])
                found.append((line, [name if name == self.column else name.strip() for name in names], separator))
        return max(
            found, key=lambda row: (self.column in row[1], len(row[1]) * (self.column in row[1] or not row[0].start()))
        )

    def _cells(self, records: Records, names: list[str], separator: str, file: File, rows_before: int) -> Strings:
        def refuse(row: pyarrow.csv.InvalidRow) -> str:
            problems.append(
                f"{display_name(file)}, row {rows_before + row.number}: {row.actual_columns} cells under a header of "
                f"{row.expected_columns}; quote the cells that hold {separator!r} or a line break."
            )
            return "error"

        problems: list[str] = []
        wanted = str(names.index(self.column))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(records.regular),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(records.regular) + 1, column_names=[*map(str, range(len(names)))]
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=refuse
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types={wanted: pa.large_string()}, include_columns=[wanted]
                ),
            )
        except pa.ArrowInvalid as error:
            raise ValueError(problems[0] if problems else f"{display_name(file)}: {error}") from None
        return from_arrow(pa.concat_arrays(table.column(0).chunks))

    def read(self, file: File, on_progress: OnProgress) -> Iterator[Batch]:
        texts, head = read_text(file, self.encoding, on_progress), ""
        while len(head) < _MOST_HEADER_CHARACTERS and (text := next(texts, None)) is not None:
            head += text
        line, names, separator = self._find_header(head, file)
        column_index(names, self.column, self.new_column, file)
        if self._header is None:
            self._header, header = (names, separator), head[: line.end()].rstrip("\r\n")
            pieces, name = (
                Strings.of([header, head[len(header) : line.end()] or "\n"]),
                Strings.of([self.new_column or ""]),
            )
            yield Batch(Strings.of([]), lambda _: _with_cells(pieces, np.ones(1, bool), name, separator))
        elif self._header != (names, separator):
            raise ValueError(f"{display_name(file)} has other columns than the file before it; run them apart.")
        rows = len(_LINE.findall(head[: line.end()])) - 1
        for records in split_records(chain([head[line.end() :]], texts), separator, file):
            cells = self._cells(records, names, separator, file, rows)
            is_row = (np.diff(records.pieces.offsets)[::2] > 0) | (len(names) == 1)  # A blank line stays blank.
            yield Batch(cells, partial(_with_words, records.pieces, is_row, separator))
            rows += len(cells)
