"""The Python side of the kernels: a model with a user's dictionary, and the threads that run them."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..tokens import Token
from .compiling import entry_point, stage_address
from .layout import EXTRAS
from .model import CompiledModel
from .native import address_of
from .spans import subwords_stage, user_words_stage
from .strings import BATCH, WORD_CACHE_BITS, segment_strings
from .utf8 import SLACK, segment_utf8

Result = TypeVar("Result")

_CHUNK_LENGTH = 30_000  # About two milliseconds of work: enough to be worth handing to a thread.
# Shared by all models, and guarded by the GIL.
_WORD_CACHE = np.zeros(2 << WORD_CACHE_BITS, np.int64) if getattr(sys, "_is_gil_enabled", lambda: True)() else None


class Words(NamedTuple):
    """Arrow's layout of lists of strings. Both offset arrays are empty if the words were joined into lines."""

    data: np.ndarray
    word_offsets: np.ndarray
    row_offsets: np.ndarray


def _in_chunks(work: Callable[[int, int], Result], ends: np.ndarray, size: int, threads: int) -> list[Result]:
    """Call `work(first, stop)` on runs of texts of about `size` in all. `ends` is their running length."""
    edges = np.unique([0, *ends.searchsorted(np.arange(size, ends[-1] - size // 2, size), "right"), len(ends)]).tolist()
    if threads == 1 or len(edges) == 2:
        return [work(first, stop) for first, stop in pairwise(edges)]
    # A pool that ends with the call leaves nothing behind for a fork to break.
    with ThreadPoolExecutor(min(threads, len(edges) - 1)) as pool:
        return list(pool.map(work, edges, edges[1:]))


class Runner:
    """Never changes, so a call in progress is safe while another thread replaces it."""

    def __init__(self, model: CompiledModel, trie: tuple[np.ndarray, int] | None, search: CompiledModel | None) -> None:
        self.model, self.trie, self.search = model, trie, search
        self._tag_names = list(model.pos_tags) or [None]
        self._extras = extras = np.zeros((), EXTRAS)
        extras["tag_names"], extras["has_tags"] = id(self._tag_names), bool(model.pos_tags)
        extras["token_type"], extras["word_cache"] = (
            id(Token),
            0 if _WORD_CACHE is None else address_of(_WORD_CACHE),
        )
        if trie:
            extras["apply_user_words"] = stage_address(user_words_stage)
            extras["trie"], extras["trie_bits"] = address_of(trie[0]), trie[1]
        if search:
            extras["add_subwords"], extras["search_model"] = stage_address(subwords_stage), search.address
        self._addresses = model.address, address_of(extras)

    @cached_property
    def strings(self) -> Callable[[int, int, int], Any]:
        return partial(entry_point(segment_strings), *self._addresses)

    def one(self, text: str, mode: int) -> Any:
        return self.strings(id(text), mode, 0)

    def with_gaps(self, text: str, mode: int, gaps: np.ndarray) -> Any:
        return self.strings(id(text), mode, address_of(gaps))

    def many(self, texts: list[str], lengths: Sequence[int], mode: int, threads: int) -> list[Any]:
        def work(first: int, stop: int) -> Any:
            chunk = texts[first:stop]
            return self.strings(id(chunk), mode | BATCH, 0)

        if sum(lengths) < 2 * _CHUNK_LENGTH:
            return work(0, len(texts))  # type: ignore[no-any-return]
        return list(chain.from_iterable(_in_chunks(work, np.cumsum(lengths), _CHUNK_LENGTH, threads)))

    def utf8(self, data: np.ndarray, offsets: np.ndarray, threads: int, *, as_lines: bool) -> list[Words]:
        """Segment the texts between int64 byte `offsets`. Each result covers a run of them."""
        kernel = entry_point(segment_utf8, nogil=True)

        def work(first: int, stop: int) -> Words:
            edges, rows = offsets[first : stop + 1], stop - first
            size = int(edges[-1] - edges[0])
            source = data[edges[0] : edges[-1] + SLACK]
            if len(source) < size + SLACK:
                source = np.concatenate([source, np.zeros(SLACK, np.uint8)])
            output = np.empty((2 * size + rows if as_lines else size) + SLACK, np.uint8)
            words, texts = (np.empty(0 if as_lines else count + 1, np.int64) for count in (size, rows))
            words[:1] = texts[:1] = 0
            ends = (0, 0) if as_lines else (address_of(words) + 8, address_of(texts) + 8)
            start, longest = address_of(source) - int(edges[0]), int(np.diff(edges).max())
            written = kernel(*self._addresses, start, address_of(edges), rows, longest, address_of(output), *ends)
            if written < 0:
                raise MemoryError
            return Words(output[:written], words if as_lines else words[: texts[-1] + 1], texts)

        if len(offsets) < 2:
            return []
        return _in_chunks(work, offsets[1:] - offsets[0], 3 * _CHUNK_LENGTH, threads)
