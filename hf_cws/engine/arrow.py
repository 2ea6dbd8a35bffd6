"""Arrow strings in, Arrow lists of words or of structs out."""

import numpy as np
import pyarrow as pa

from ..models.text_files import MAX_TEXT_LENGTH, too_long
from ..text_batches import Arrow
from .layout import PAIRS, TAGGED, TOKENS
from .runner import Runner, Words


def _item_type(mode: int) -> pa.DataType:
    if not mode & (PAIRS | TOKENS):
        return pa.string()
    offsets = [("start", pa.int32()), ("end", pa.int32())] if mode & TOKENS else []
    return pa.struct([("text", pa.string()), *offsets, ("pos", pa.string())])


def _as_arrow(values: np.ndarray) -> pa.Array:
    """`pa.array` would import pandas, which takes longer than most jobs."""
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def _strings(data: np.ndarray | bytes, offsets: np.ndarray) -> pa.Array:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def _from_strings(strings: list[str]) -> pa.Array:
    encoded = [string.encode(errors="surrogatepass") for string in strings]
    return _strings(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int32))


def _items(words: Words, mode: int, tag_names: pa.Array) -> pa.Array:
    texts = _strings(words.data, words.word_offsets)
    if not mode & (PAIRS | TOKENS):
        return texts
    tags = tag_names.take(_as_arrow(words.tags)) if mode & TAGGED else pa.nulls(len(texts), pa.string())
    offsets = map(_as_arrow, words.spans.T) if mode & TOKENS else ()
    return pa.StructArray.from_arrays([texts, *offsets, tags], fields=list(_item_type(mode)))


def _segment_array(runner: Runner, texts: pa.Array, mode: int, threads: int) -> list[pa.Array]:
    if not len(texts):
        return []
    texts = texts.cast(pa.large_string())  # Only now are the nulls among a dictionary's values seen.
    nulls = texts.is_null().to_numpy(zero_copy_only=False) if texts.null_count else None
    texts = texts if nulls is None else texts.fill_null("")
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    if any(len(texts[row].as_py()) > MAX_TEXT_LENGTH for row in np.flatnonzero(np.diff(offsets) > MAX_TEXT_LENGTH)):
        raise too_long()
    runs = runner.utf8(np.frombuffer(data or b"", np.uint8), offsets, mode, threads, as_lines=False)
    arrays, row, tag_names = [], 0, _from_strings(runner.tag_names(mode))
    for words in runs:
        count, items = len(words.row_offsets) - 1, _items(words, mode, tag_names)
        mask = None if nulls is None else pa.array(nulls[row : row + count])
        arrays.append(pa.ListArray.from_arrays(_as_arrow(words.row_offsets), items, mask=mask))
        row += count
    return arrays


def segment_arrow(runner: Runner, texts: Arrow, mode: int, threads: int) -> Arrow:
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        raise TypeError(f"Expected an Arrow array, not {type(texts).__name__}; for a list use cut_batch().")
    kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        raise TypeError(f"An Arrow call takes strings, not {texts.type}; cast the column to string first.")
    chunks = texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]
    parts = [part for chunk in chunks for part in _segment_array(runner, chunk, mode, threads)]
    lists = pa.chunked_array(parts, pa.list_(_item_type(mode)))
    return lists if isinstance(texts, pa.ChunkedArray) else lists.combine_chunks()
