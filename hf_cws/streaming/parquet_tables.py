"""A column of a Parquet file."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..models.text_files import OnProgress, as_path
from .batches import Batch, TokenArrays
from .string_arrays import Strings, join
from .tables import column_index, from_arrow

_BATCH_BYTES = 1 << 19  # A batch becomes a row group.
_MOST_ROWS = 4096  # The file's own sizes count a repeated value once.


def _integers(values: np.ndarray) -> pa.Buffer:
    if values[-1] >= 2**31:
        raise ValueError("A few rows give over 2 GB of words; split their texts.")
    return pa.py_buffer(values.astype(np.int32))


def _to_arrow(strings: Strings) -> pa.Array:
    return pa.StringArray.from_buffers(len(strings), _integers(strings.offsets), pa.py_buffer(strings.data))


def _with_tokens(rows: pa.RecordBatch, texts: pa.Array, new_column: str | None, tokens: TokenArrays) -> pa.RecordBatch:
    items = _to_arrow(tokens.words)
    if tokens.tags:
        items = pa.StructArray.from_arrays([items, _to_arrow(join(len(items), tokens.tags))], ["text", "pos"])
    is_valid = texts.is_valid().buffers()[1] if texts.null_count else None
    lists = pa.Array.from_buffers(pa.list_(items.type), len(rows), [is_valid, _integers(tokens.rows)], children=[items])
    return rows.append_column(new_column, lists)


def read_column(file: str, column: str | None, new_column: str | None, on_progress: OnProgress) -> Iterator[Batch]:
    """With no `new_column`, the other columns are not read."""
    with as_path(file).open("rb") as stream:
        try:
            table = pq.ParquetFile(stream, buffer_size=_BATCH_BYTES, pre_buffer=False)
            schema, metadata = table.schema_arrow, table.metadata
            kind = schema.field(column_index(schema.names, column, new_column, file)).type
            kind = kind.value_type if pa.types.is_dictionary(kind) else kind
            if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
                raise ValueError(f"The column {column!r} of {file} holds {kind}, not text.")
            size = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
            rows_at_once = min(1 + _BATCH_BYTES * metadata.num_rows // (size + 1), _MOST_ROWS)
            batches = table.iter_batches(rows_at_once, columns=None if new_column else [column], use_threads=False)
            for rows in batches if metadata.num_rows else [pa.RecordBatch.from_pylist([], schema)]:
                texts = rows.column(column).cast(pa.large_string())
                filled = texts.fill_null("") if texts.null_count else texts
                yield Batch(from_arrow(filled), partial(_with_tokens, rows, texts, new_column))
                if on_progress:
                    on_progress(as_path(file).stat().st_size * len(rows) // (metadata.num_rows or 1))  # type: ignore[union-attr]
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"{file} is damaged, or is not Parquet: {error}") from None


def write_batches(batches: Iterable[pa.RecordBatch], output: IO[bytes]) -> None:
    first = next(batches := iter(batches))
    with pq.ParquetWriter(output, first.schema) as writer:
        writer.write_batch(first)
        for rows in batches:
            if rows.schema != first.schema:
                raise ValueError("The Parquet files have different columns; run them apart.")
            writer.write_batch(rows)
