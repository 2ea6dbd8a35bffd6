"""The Python side of the kernels: a model with a user's dictionary, and the threads that run them."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..locating import DEFAULT_SEGMENTER, locate
from ..models.text_user_words import UserWords
from ..tokens import Token
from .checkpoint import Checkpoint
from .layout import BATCH, JOB, SEARCH, SLACK, WORD_CACHE_BITS, WORDS
from .machine_code import address_of, builtin, call_kernel, kernel_address
from .model import CompiledModel

Result = TypeVar("Result")

_CHUNK_LENGTH = 30_000  # About two milliseconds of work: enough to be worth handing to a thread.
# Shared by all models, and guarded by the GIL.
_WORD_CACHE = np.zeros(2 << WORD_CACHE_BITS, np.int64) if getattr(sys, "_is_gil_enabled", lambda: True)() else None


class Words(NamedTuple):
    """Arrow's layout of lists of strings. Both offset arrays are empty if the words were joined into lines."""

    data: np.ndarray
    word_offsets: np.ndarray
    row_offsets: np.ndarray


@cache
def _model_with_lexicon() -> CompiledModel:
    return CompiledModel(Checkpoint.from_folder(locate(DEFAULT_SEGMENTER)), None)


def _in_chunks(work: Callable[[int, int], Result], ends: np.ndarray, size: int, threads: int) -> list[Result]:
    """Call `work(first, stop)` on runs of texts of about `size` in all. `ends` is their running length."""
    edges = sorted({0, *ends.searchsorted(np.arange(size, ends[-1] - size // 2, size), "right").tolist(), len(ends)})
    if threads == 1 or len(edges) == 2:
        return [work(first, stop) for first, stop in pairwise(edges)]
    # A pool that ends with the call leaves nothing behind for a fork to break.
    with ThreadPoolExecutor(min(threads, len(edges) - 1)) as pool:
        return list(pool.map(work, edges, edges[1:]))


class Runner(dict[int, Callable[[Any], Any]]):
    """`runner[mode](text)` segments a checked text. Each function is made on first use.

    A function owns all that it reads, so a call in progress is safe while another thread edits the dictionary.
    """

    def __init__(self, model: CompiledModel, user_words: UserWords) -> None:
        self.model, self.user_words = model, user_words
        self._lock = threading.RLock()

    @contextmanager
    def editing(self) -> Iterator[UserWords]:
        with self._lock:
            self.clear()
            yield self.user_words

    def _job(self, mode: int, gaps: np.ndarray | None = None) -> tuple[Any, ...]:
        """The address of a JOB record, followed by the objects that must outlive its use."""
        job, trie = np.zeros((), JOB), None
        tag_names: list[str | None] = [*self.model.pos_tags] or [None]
        job["model"], job["mode"], job["token_type"] = self.model.address, mode, id(Token)
        job["tag_names"], job["has_tags"] = id(tag_names), bool(self.model.pos_tags)
        if _WORD_CACHE is not None:
            job["word_cache"] = address_of(_WORD_CACHE)
        if gaps is not None:
            job["given_gaps"] = address_of(gaps)
        elif self.user_words:
            with self._lock:
                trie, job["trie_bits"] = self.user_words.trie()
            job["trie"], job["apply_user_words"] = address_of(trie), kernel_address("spans.user_words_stage")
        if mode & SEARCH:
            job["search_model"] = (self.model if self.model.has_lexicon else _model_with_lexicon()).address
            job["add_subwords"] = kernel_address("spans.subwords_stage")
        return address_of(job), job, self.model, tag_names, trie, gaps, _WORD_CACHE

    def __missing__(self, mode: int) -> Callable[[Any], Any]:
        with self._lock:
            self[mode] = function = builtin("strings.segment_strings", self._job(mode))
        return function

    def with_gaps(self, text: str, mode: int, gaps: np.ndarray) -> Any:
        return builtin("strings.segment_strings", self._job(mode, gaps))(text)

    def many(self, texts: list[str], lengths: Sequence[int], mode: int, threads: int) -> list[Any]:
        function = self[mode | BATCH]
        if sum(lengths) < 2 * _CHUNK_LENGTH:
            return function(texts)
        chunks = _in_chunks(lambda first, stop: function(texts[first:stop]), np.cumsum(lengths), _CHUNK_LENGTH, threads)
        return list(chain.from_iterable(chunks))

    def utf8(self, data: np.ndarray, offsets: np.ndarray, threads: int, *, as_lines: bool) -> list[Words]:
        """Segment the texts between int64 byte `offsets`. Each result covers a run of them."""
        job = self._job(WORDS)

        def work(first: int, stop: int) -> Words:
            edges, rows = offsets[first : stop + 1], stop - first
            size = int(edges[-1] - edges[0])
            source = data[edges[0] : edges[-1] + SLACK]
            if len(source) < size + SLACK:
                source = np.concatenate([source, np.zeros(SLACK, np.uint8)])
            output = np.empty((2 * size + rows if as_lines else size) + SLACK, np.uint8)
            words, texts = (np.empty(0 if as_lines else count + 1, np.int64) for count in (size, rows))
            words[:1] = texts[:1] = 0
            ends = (0, 0) if as_lines else (address_of(words[1:]), address_of(texts[1:]))
            inputs = address_of(source) - int(edges[0]), address_of(edges), rows, int(np.diff(edges).max())
            written = call_kernel("utf8.segment_utf8", job[0], *inputs, address_of(output), *ends)
            if written < 0:
                raise MemoryError
            return Words(output[:written], words if as_lines else words[: texts[-1] + 1], texts)

        return _in_chunks(work, offsets[1:] - offsets[0], 3 * _CHUNK_LENGTH, threads) if len(offsets) > 1 else []
