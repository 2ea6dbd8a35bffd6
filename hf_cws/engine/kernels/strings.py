"""Python strings in, Python lists out, built through the C API so that no Python code runs for a word.

An object is its address. A function that makes one returns a new reference, or 0 on failure, having dropped its parts.
"""

from numba import types

from ...models.text_files import MAX_TEXT_LENGTH
from ...models.text_hash_table import expect_key, home_slot
from ...models.text_rules import CUT, VERDICT
from ..layout import BATCH, FAILED, PAIRS, TAGGED, TOKENS, WORD_CACHE_BITS
from .compiling import kernel
from .failures import is_interrupted, raise_failure
from .native import (
    Pointer,
    advance,
    allocate,
    c_function,
    int32s,
    int64s,
    job_at,
    prefetch,
    release,
    release_gil,
    take_gil,
    uint8s,
    uint16s,
    uint32s,
    wide,
)
from .spans import list_results, settle_text

_CODE_BITS = 21
_LONGEST_CACHED = 3
_CACHE_BYTES = 16 << WORD_CACHE_BITS
_WORDS_AHEAD = 64
_WORDS_BETWEEN_SIGNALS = 1 << 20
_GIL_FREE_LENGTH = 2000  # Below this, getting the GIL back could take longer than the work.

_text_length = c_function("PyUnicode_GetLength", 1)
_copy_codes = c_function("PyUnicode_AsUCS4", 4)
_substring = c_function("PyUnicode_Substring", 3)
_new_integer = c_function("PyLong_FromSsize_t", 1)
_integer_value = c_function("PyLong_AsSsize_t", 1)
_tuple_item = c_function("PyTuple_GetItem", 2)
_new_list = c_function("PyList_New", 1)
_list_size = c_function("PyList_Size", 1)
_list_item = c_function("PyList_GetItem", 2)
_set_list_item = c_function("PyList_SetItem", 3, types.int32)
_new_tuple = c_function("PyTuple_New", 1)
_new_instance = c_function("PyType_GenericAlloc", 2)
_set_tuple_item = c_function("PyTuple_SetItem", 3, types.int32)
_clear_exception = c_function("PyErr_Clear", 0, types.void)
_call_with = c_function("PyObject_CallOneArg", 2)
_untrack = c_function("PyObject_GC_UnTrack", 1, types.void)
_keep = c_function("Py_IncRef", 1, types.void)
_drop = c_function("Py_DecRef", 1, types.void)


@kernel
def _word_key(codes: Pointer, start: int, end: int) -> int:
    """Reads three codes whatever the word's length, so `codes` must go on for two past the last word."""
    key = codes[start] + 1 | (codes[start + 1] + 1) << _CODE_BITS | (codes[start + 2] + 1) << 2 * _CODE_BITS
    return key & (1 << min(end - start, _LONGEST_CACHED) * _CODE_BITS) - 1


@kernel
def _send_for_words(cache: Pointer, codes: Pointer, edges: Pointer, count: int) -> None:
    """Fetch the slots of the coming words, and then their strings, so that the waits for memory overlap."""
    for index in range(count):
        expect_key(cache, WORD_CACHE_BITS, _word_key(codes, wide(edges[2 * index]), wide(edges[2 * index + 1])))
    for index in range(count):
        slot = home_slot(WORD_CACHE_BITS, _word_key(codes, wide(edges[2 * index]), wide(edges[2 * index + 1])))
        prefetch(uint8s(cache[2 * slot + 1]))


@kernel
def _word(cache_address: int, text: int, codes: Pointer, start: int, end: int) -> int:
    if end - start > _LONGEST_CACHED or not cache_address:
        return _substring(text, start, end)
    key = _word_key(codes, start, end)
    cache, slot = int64s(cache_address), 2 * home_slot(WORD_CACHE_BITS, key)
    if cache[slot] != key:
        _drop(cache[slot + 1])
        cache[slot + 1] = _substring(text, start, end)
        cache[slot] = key if cache[slot + 1] else 0
    _keep(cache[slot + 1])
    return cache[slot + 1]


@kernel
def _annotated(word: int, start: int, end: int, tag: int, token_type: int) -> int:
    """A Token if `token_type` is given, otherwise a (word, tag) pair. It takes over the reference to `word`."""
    item = _new_instance(token_type, 4) if token_type else _new_tuple(2)
    if not item:
        _drop(word)
        return 0
    _untrack(item)  # It can be in no cycle, and millions of them would keep the collector busy.
    _keep(tag)
    _set_tuple_item(item, 0, word)
    _set_tuple_item(item, 3 if token_type else 1, tag)
    for place in range(1, 3 if token_type else 0):
        offset = _new_integer(start if place == 1 else end)
        if not offset:
            _drop(item)
            return 0
        _set_tuple_item(item, place, offset)
    return item


@kernel
def _pair(word_cache: int, text: int, codes: Pointer, start: int, end: int, tag: int) -> int:
    """A (word, tag) pair. Those of short words are kept too, and handed out while the tag is the same."""
    is_kept = word_cache != 0 and end - start <= _LONGEST_CACHED
    key, cache = _word_key(codes, start, end), int64s(word_cache + _CACHE_BYTES)
    slot = 2 * home_slot(WORD_CACHE_BITS, key)
    if is_kept and cache[slot] == key and _tuple_item(cache[slot + 1], 1) == tag:
        _keep(cache[slot + 1])
        return cache[slot + 1]
    word = _word(word_cache, text, codes, start, end)
    pair = _annotated(word, start, end, tag, 0) if word else 0
    if is_kept and pair:
        _keep(pair)
        former, cache[slot], cache[slot + 1] = cache[slot + 1], key, pair
        _drop(former)
    return pair


@kernel
def _results(job_address: int, text: int, codes: int, length: int, gaps: int, tags: int, spans: int) -> int:
    """The list for one text."""
    job, (found, count) = job_at(job_address), list_results(job_address, codes, length, gaps, spans)
    results, edges, tag = 0 if count == FAILED else _new_list(count), int32s(found), 0
    mode, cache = job.mode, job.word_cache
    for index in range(count if results else 0):
        if cache and index % _WORDS_AHEAD == 0:
            wanted, coming = int64s(cache + _CACHE_BYTES if mode & PAIRS else cache), min(_WORDS_AHEAD, count - index)
            _send_for_words(wanted, uint32s(codes), advance(edges, 2 * index), coming)
        start, end = wide(edges[2 * index]), wide(edges[2 * index + 1])
        if mode & TAGGED and uint8s(gaps)[start] & VERDICT == CUT:  # A subword takes its word's tag.
            tag = wide(uint16s(tags)[start])
        if is_interrupted(index, _WORDS_BETWEEN_SIGNALS):
            item = 0
        elif mode & PAIRS:
            item = _pair(cache, text, uint32s(codes), start, end, _list_item(job.tag_names, tag))
        else:
            item = _word(cache, text, uint32s(codes), start, end)
            if item and mode & TOKENS:
                item = _annotated(item, start, end, _list_item(job.tag_names, tag), job.token_type)
        if not item:
            _drop(results)
            results = 0
            break
        _set_list_item(results, index, item)
    if found != spans:
        release(found)
    return results


@kernel
def _allocate_arrays(count: int, total: int, longest: int) -> tuple[int, int, int, int, int]:
    """Five arrays in one block, whose address is the first's. The widest come first, so each is aligned.

    They are the texts' offsets, the spans of one text, and the codes, tags and gaps of all texts.
    """
    spans = 8 * (count + 1)  # int64: where each text starts, and the last ends.
    codes = spans + 4 * (2 * longest + 2)  # int32, as many as `list_spans` may write.
    tags = codes + 4 * (total + 2)  # uint32, and the two that `_word_key` may read.
    gaps = tags + 2 * total  # uint16.
    offsets = allocate(gaps + total)
    return offsets, offsets + spans, offsets + codes, offsets + tags, offsets + gaps


def segment_strings(state: int, texts: int) -> int:
    """Takes and returns Python objects: a tuple of a job's address, `check_text` and more, and a text or a list.

    No other thread may reach the list. Texts are checked here, because a call in Python would cost a short one a tenth.
    """
    job_address = _integer_value(_tuple_item(state, 0))
    is_batch = job_at(job_address).mode & BATCH
    count, total, longest = _list_size(texts) if is_batch else 1, 0, 0
    for index in range(count):
        text = _list_item(texts, index) if is_batch else texts
        length = _text_length(text)
        if not 0 <= length <= MAX_TEXT_LENGTH:  # So every offset in a text fits an int32.
            _clear_exception()
            return _call_with(_tuple_item(state, 1), text)
        total, longest = total + length, max(longest, length)
    memory, spans, codes, tags, gaps = _allocate_arrays(count, total, longest)
    if not memory:
        raise_failure()
        return 0
    offsets, gaps = int64s(memory), job_at(job_address).given_gaps or gaps
    offsets[0] = 0
    for index in range(count):
        text = _list_item(texts, index) if is_batch else texts
        offsets[index + 1] = offsets[index] + _text_length(text)
        _copy_codes(text, codes + 4 * offsets[index], total, 0)

    thread, is_whole = release_gil() if total > _GIL_FREE_LENGTH else 0, True
    for index in range(count):
        at, length = offsets[index], offsets[index + 1] - offsets[index]
        is_whole = is_whole and settle_text(job_address, codes + 4 * at, length, gaps + at, tags + 2 * at)
    if thread:
        take_gil(thread)

    results = _new_list(count) if is_batch and is_whole else 0
    for index in range(count if results or (is_whole and not is_batch) else 0):
        at, length = offsets[index], offsets[index + 1] - offsets[index]
        text = _list_item(texts, index) if is_batch else texts
        row = _results(job_address, text, codes + 4 * at, length, gaps + at, tags + 2 * at, spans)
        if not (is_batch and row):
            _drop(results)
            results = row
            break
        _set_list_item(results, index, row)
    release(memory)
    if not results:
        raise_failure()
    return results
