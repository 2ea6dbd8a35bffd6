"""The Python side of the kernels: a model with a user's dictionary, and the threads that run them."""

import copy
import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..locating import DEFAULT_SEGMENTER
from ..locks import fork_safe_lock
from ..models.text_characters import code_points
from ..models.text_files import check_text
from ..models.text_user_words import UserWords
from ..tagsets import to_upos
from ..tokens import Token
from .checkpoint import ModelFiles
from .layout import BATCH, JOB, KEPT_BYTES, LEXICON, NO_ROOM, OUTPUT, SEARCH, SLACK, TAGGED, TOKENS, UNIVERSAL
from .machine_code import address_of, builtin, kernel_address, prepare_kernels
from .model import CompiledModel

_CHUNK_LENGTH = 30_000  # A few milliseconds of a small model's work: enough to be worth handing to a thread.
_MOST_BYTES = 2**31 - 1
# Shared by all models, and guarded by the GIL.
_KEPT_OBJECTS = np.zeros(KEPT_BYTES // 8, np.int64) if sys._is_gil_enabled() else None


class Words(NamedTuple):
    """Arrow's layout of lists of strings, and each word's span and tag if the mode has them."""

    data: np.ndarray
    word_offsets: np.ndarray
    row_offsets: np.ndarray
    spans: np.ndarray
    tags: np.ndarray


@cache
def _model_with_lexicon() -> CompiledModel:
    return CompiledModel(ModelFiles(DEFAULT_SEGMENTER).open(), None)


def _call_raising(name: str, *arguments: int) -> int:
    """Call a kernel that lets go of the GIL by itself, and may leave an exception set."""
    return ctypes.PYFUNCTYPE(*[ctypes.c_int64] * (1 + len(arguments)))(kernel_address(name))(*arguments)


def _in_chunks[Result](work: Callable[[int, int], Result], ends: np.ndarray, size: int, threads: int) -> list[Result]:
    """Call `work(first, stop)` on runs of texts of about `size` in all. `ends` is their running length."""
    edges = sorted({0, *ends.searchsorted(np.arange(size, ends[-1] - size // 2, size), "right").tolist(), len(ends)})
    if threads == 1 or len(edges) == 2:
        return [work(first, stop) for first, stop in pairwise(edges)]
    # A pool that ends with the call leaves nothing behind for a fork to break.
    pool, is_done = ThreadPoolExecutor(min(threads, len(edges) - 1)), False
    try:
        results, is_done = list(pool.map(work, edges, edges[1:])), True
    finally:
        pool.shutdown(wait=is_done, cancel_futures=True)  # Ctrl-C does not wait for a long text.
    return results


class Runner:
    """Runs a model in the modes of `layout`. Each mode's function is made on first use.

    A function owns all that it reads, so a call in progress is safe while another thread edits the dictionary.
    """

    def __init__(self, model: CompiledModel, user_words: UserWords) -> None:
        self.model, self.user_words = model, user_words
        self.ready: dict[int, Callable[[Any], Any]] = {}  # By mode. Looking here first spares a short text a call.
        self._chunk_length = min(_CHUNK_LENGTH, model.signal_interval)
        self._lock = fork_safe_lock()

    @contextmanager
    def editing(self) -> Iterator[UserWords]:
        with self._lock:
            self.ready.clear()
            yield self.user_words

    def copy_of_user_words(self) -> UserWords:
        with self._lock:
            return copy.copy(self.user_words)

    def tag_names(self, mode: int) -> list[str]:
        """What each number means that a kernel has given so far as a tag."""
        with self._lock:
            names = [*self.model.pos_tags, *self.user_words.tag_numbers]
        return list(map(to_upos, names)) if mode & UNIVERSAL else names

    def _job(self, mode: int, gaps: np.ndarray | None = None) -> tuple[Any, ...]:
        """The address of a JOB record and what raises on a bad text, then the objects that must outlive its use."""
        job, trie, stages = np.zeros((), JOB), None, {}
        job["model"], job["mode"], job["token_type"] = self.model.address, mode, id(Token)
        if _KEPT_OBJECTS is not None:
            job["kept"] = address_of(_KEPT_OBJECTS)
        if gaps is not None:
            job["given_gaps"] = address_of(gaps)
        with self._lock:
            tag_names = self.tag_names(mode) if mode & TAGGED else [None]
            if self.user_words:
                trie, job["trie_bits"] = self.user_words.trie()
                job["trie"], job["user_tag_count"] = address_of(trie), len(self.user_words.tag_numbers)
            if self.user_words and gaps is None:
                stages["decode_with_user_words"] = "user_words.decode_with_user_words"
            if mode & (SEARCH | LEXICON):
                job["search_model"] = (self.model if self.model.has_lexicon else _model_with_lexicon()).address
                stages["list_terms"] = "search.lexicon_stage" if mode & LEXICON else "search.search_stage"
            if mode & TAGGED and self.model.word_tagger:
                job["word_tagger"], stages["tag_words"] = self.model.word_tagger.address, "word_tagger.tag_words"
        job["tag_names"], job["model_tag_count"] = id(tag_names), len(self.model.pos_tags)
        if mode & TAGGED:
            stages["tags_stage"] = "tagging.tags_stage"
        prepare_kernels(*stages.values())
        for field, name in stages.items():
            job[field] = kernel_address(name)
        return address_of(job), check_text, job, self.model, tag_names, trie, gaps, _KEPT_OBJECTS

    def function(self, mode: int) -> Callable[[Any], Any]:
        """The function from a text, or with BATCH a list of them, to its results."""
        with self._lock:
            if mode not in self.ready:
                self.ready[mode] = builtin("strings.segment_strings", self._job(mode))
            return self.ready[mode]

    def with_gaps(self, text: str, mode: int, gaps: np.ndarray) -> list[Any]:
        return builtin("strings.segment_strings", self._job(mode, gaps))(text)

    def many(self, texts: list[str], lengths: Sequence[int], mode: int, threads: int) -> list[Any]:
        """`texts` have been checked, and are the caller's own list."""
        function, size = self.function(mode | BATCH), self._chunk_length
        if sum(lengths) < 2 * size:
            return function(texts)
        chunks = _in_chunks(lambda first, stop: function(texts[first:stop]), np.cumsum(lengths), size, threads)
        return list(chain.from_iterable(chunks))

    def odds(self, texts: list[str], lengths: Sequence[int]) -> np.ndarray:
        codes, offsets = code_points("".join(texts)), np.cumsum([0, *lengths], dtype=np.int64)
        odds = np.zeros(len(codes), np.float32)
        arrays = address_of(codes), address_of(offsets), len(texts), address_of(odds)
        _call_raising("spans.write_odds", self.model.address, *arrays)
        return odds

    def utf8(self, data: np.ndarray, offsets: np.ndarray, mode: int, threads: int, *, as_lines: bool) -> list[Words]:
        """Segment the texts between int64 byte `offsets`. Each result covers a run of them.

        With `as_lines`, the texts end in newlines, and only `data` is filled: with those lines, spaced.
        """
        job = self._job(mode)

        def work(first: int, stop: int) -> Words:
            edges, rows = offsets[first : stop + 1], stop - first
            size = int(edges[-1] - edges[0])
            source = data[edges[0] : edges[-1] + SLACK]
            if len(source) < size + SLACK:
                source = np.concatenate([source, np.zeros(SLACK, np.uint8)])
            inputs = address_of(source) - int(edges[0]), address_of(edges), rows, int(np.diff(edges).max())
            room = (size + 1) * (1 + as_lines + bool(mode & SEARCH))  # Always enough, except for search mode.
            while room <= _MOST_BYTES:
                words, output = _new_output(room, rows, mode, as_lines)
                if (written := _call_raising("utf8.segment_utf8", job[0], *inputs, address_of(output))) != NO_ROOM:
                    count = words.row_offsets[-1]
                    details = words.spans[:count], words.tags[:count]
                    return Words(words.data[:written], words.word_offsets[: count + 1], words.row_offsets, *details)
                room *= 2
            raise ValueError("One text gives over 2 GB of terms; split it at line ends.")

        return _in_chunks(work, offsets[1:] - offsets[0], 3 * self._chunk_length, threads) if len(offsets) > 1 else []


def _new_output(room: int, rows: int, mode: int, as_lines: bool) -> tuple[Words, np.ndarray]:
    """Empty arrays for `room` bytes of words, and the OUTPUT record that points to them."""
    words = Words(
        np.empty(room + SLACK, np.uint8),
        np.empty(1 if as_lines else room + 1, np.int32),
        np.zeros(1 if as_lines else rows + 1, np.int32),
        np.empty((room if mode & TOKENS else 0, 2), np.int32),
        np.empty(room if mode & TAGGED else 0, np.uint16),
    )
    words.word_offsets[0] = 0
    parts = words.word_offsets[1:], words.row_offsets[1:], words.spans, words.tags
    return words, np.array((address_of(words.data), room, room, *(len(p) and address_of(p) for p in parts)), OUTPUT)
