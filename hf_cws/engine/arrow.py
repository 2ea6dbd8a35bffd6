"""Arrow strings in, Arrow lists of words or of structs out."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ..models.text_files import MAX_TEXT_LENGTH, too_long
from .layout import PAIRS, TAGGED, TOKENS
from .runner import Runner, Words

Arrow = pa.Array | pa.ChunkedArray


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


def _items(runs: list[Words], mode: int, tag_names: list[str], user_tags: Mapping[str, str]) -> list[pa.Array]:
    texts = [_strings(words.data, words.word_offsets) for words in runs]
    if not mode & (PAIRS | TOKENS):
        return texts
    tags = [pa.nulls(len(text), pa.string()) for text in texts]
    if mode & TAGGED:
        names = _from_strings(tag_names)
        tags = [names.take(_as_arrow(words.tags)) for words in runs]
    if mode & TAGGED and user_tags:
        import pyarrow.compute as pc

        entries = pc.index_in(pa.chunked_array(texts), _from_strings(list(user_tags))).combine_chunks()
        own, starts = _from_strings(list(user_tags.values())).take(entries), np.cumsum([0, *map(len, texts)])
        tags = [pc.coalesce(own.slice(start, len(run)), run) for start, run in zip(starts, tags, strict=False)]
    offsets = [map(_as_arrow, words.spans.T) if mode & TOKENS else () for words in runs]
    fields = list(_item_type(mode))
    return [
        pa.StructArray.from_arrays([text, *edges, tag], fields=fields)
        for text, edges, tag in zip(texts, offsets, tags, strict=True)
    ]


def _segment_array(
    runner: Runner, texts: pa.Array, mode: int, threads: int, user_tags: Mapping[str, str]
) -> list[pa.Array]:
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
    arrays, row = [], 0
    for words, items in zip(runs, _items(runs, mode, runner.tag_names(mode), user_tags), strict=True):
        count = len(words.row_offsets) - 1
        mask = None if nulls is None else pa.array(nulls[row : row + count])
        arrays.append(pa.ListArray.from_arrays(_as_arrow(words.row_offsets), items, mask=mask))
        row += count
    return arrays


def segment_arrow(runner: Runner, texts: Arrow, mode: int, threads: int, user_tags: Mapping[str, str]) -> Arrow:
    if not isinstance(texts, Arrow):
        raise TypeError(f"Expected an Arrow array, not {type(texts).__name__}; for a list use cut_batch().")
    kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        raise TypeError(f"An Arrow call takes strings, not {texts.type}; cast the column to string first.")
    chunks = texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]
    parts = [part for chunk in chunks for part in _segment_array(runner, chunk, mode, threads, user_tags)]
    lists = pa.chunked_array(parts, pa.list_(_item_type(mode)))
    return lists if isinstance(texts, pa.ChunkedArray) else lists.combine_chunks()
