"""Arrow strings in, Arrow lists of strings out."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..models.text_files import MAX_TEXT_LENGTH, too_long
from .runner import Runner, Words

_WORD_LISTS = pa.list_(pa.string())


def _to_lists(words: Words, nulls: pa.Array | None) -> pa.Array:
    offsets = pa.py_buffer(words.word_offsets.astype(np.int32))
    strings = pa.StringArray.from_buffers(len(words.word_offsets) - 1, offsets, pa.py_buffer(words.data))
    return pa.ListArray.from_arrays(words.row_offsets.astype(np.int32), strings, mask=nulls)


def _cut_array(runner: Runner, texts: pa.Array, threads: int) -> list[pa.Array]:
    if not len(texts):
        return []
    nulls = texts.is_null() if texts.null_count else None
    texts = texts.cast(pa.large_string())
    texts = texts if nulls is None else texts.fill_null("")
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    if np.diff(offsets).max() > MAX_TEXT_LENGTH and pc.max(pc.utf8_length(texts)).as_py() > MAX_TEXT_LENGTH:
        raise too_long()
    arrays, row = [], 0
    for words in runner.utf8(np.frombuffer(data or b"", np.uint8), offsets, threads, as_lines=False):
        count = len(words.row_offsets) - 1
        arrays.append(_to_lists(words, None if nulls is None else nulls.slice(row, count).take(np.arange(count))))
        row += count
    return arrays


def cut_arrow(runner: Runner, texts: pa.Array | pa.ChunkedArray, threads: int) -> pa.Array | pa.ChunkedArray:
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        raise TypeError(f"cut_arrow() takes an Arrow array, not {type(texts).__name__}; for a list use cut_batch().")
    kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        raise TypeError(f"cut_arrow() takes strings, not {texts.type}; cast the column to string first.")
    if isinstance(texts, pa.ChunkedArray):
        return pa.chunked_array(
            [part for chunk in texts.chunks for part in _cut_array(runner, chunk, threads)], _WORD_LISTS
        )
    return pa.concat_arrays(_cut_array(runner, texts, threads) or [pa.array([], _WORD_LISTS)])
