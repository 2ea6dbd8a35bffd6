"""The forms in which a batch of texts may come."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .models.text_files import MAX_TEXT_LENGTH, check_text

if TYPE_CHECKING:
    import pyarrow as pa

type Arrow = pa.Array | pa.ChunkedArray  # Never evaluated, so a signature can be read without pyarrow.


def checked_texts(items: Iterable[str], method: str) -> tuple[list[str], list[int]]:
    """A new list, and each text's length. `method` is what to call for a single text."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TypeError(f"Expected a list of strings, not {type(items).__name__}; for one text use {method}().")
    texts = list(items)
    if set(map(type, texts)) != {str} or max(lengths := list(map(len, texts))) > MAX_TEXT_LENGTH:
        for text in texts:
            check_text(text)
        lengths = list(map(len, texts))
    return texts, lengths


def map_batch(work: Callable[[list[str], list[int]], list[Any]], texts: Iterable[str], method: str) -> Any:
    """A list of results, or for a pandas Series a Series with its index, in which missing values stay missing."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(texts, pandas.DataFrame):  # Iterating over it would give the columns' names.
        raise TypeError("Expected one column of the DataFrame, such as frame['text'].")
    if not (pandas and isinstance(texts, pandas.Series)):
        return work(*checked_texts(texts, method))
    is_present, results = texts.notna().to_numpy(), np.full(len(texts), None, object)
    results[is_present] = np.fromiter(work(*checked_texts(texts[is_present].tolist(), method)), object)
    return pandas.Series(results, texts.index, object, texts.name)
