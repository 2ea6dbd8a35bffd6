"""What the readers of a table's column share."""

import numpy as np
import pyarrow as pa

from ..models.text_files import MAX_TEXT_LENGTH, File, display_name, too_long
from .string_arrays import Strings


def column_index(names: list[str], column: str | None, new_column: str | None, file: File) -> int:
    if names.count(column or "") != 1 or column is None:
        problem = "needs --column" if column is None else f"has {names.count(column) or 'no'} columns named {column!r}"
        known = f"its columns are {', '.join(names)[:200]}" if names else "it is empty"
        raise ValueError(f"{display_name(file)} {problem}; {known}.")
    if new_column in names:
        raise ValueError(f"{display_name(file)} already has a column {new_column!r}; name another with --new-column.")
    return names.index(column)


def from_arrow(texts: pa.Array) -> Strings:
    """`texts` is of large strings, with no nulls."""
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    if any(len(texts[row].as_py()) > MAX_TEXT_LENGTH for row in np.flatnonzero(np.diff(offsets) > MAX_TEXT_LENGTH)):
        raise too_long()
    return Strings(np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0])
