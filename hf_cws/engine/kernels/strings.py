"""Python strings in, Python lists out, built through the C API so that no Python code runs for a word."""

from numba import types

from ...models.text_hash_table import expect_key, home_slot
from ...models.text_rules import CUT, VERDICT
from ..layout import BATCH, PAIRS, SEARCH, TOKENS, WORD_CACHE_BITS
from .compiling import kernel
from .native import (
    Pointer,
    advance,
    allocate,
    c_function,
    call,
    int32s,
    int64s,
    job_at,
    prefetch,
    release,
    uint8s,
    uint16s,
    uint32s,
)
from .spans import list_spans, settle_gaps

_CODE_BITS = 21
_LONGEST_CACHED = 3
_WORDS_AHEAD = 64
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
_untrack = c_function("PyObject_GC_UnTrack", 1, types.void)
_keep = c_function("Py_IncRef", 1, types.void)
_drop = c_function("Py_DecRef", 1, types.void)
_release_gil = c_function("PyEval_SaveThread", 0)
_take_gil = c_function("PyEval_RestoreThread", 1, types.void)
_out_of_memory = c_function("PyErr_NoMemory", 0)


@kernel
def _word_key(codes: Pointer, start: int, end: int) -> int:
    key = codes[start] + 1 | (codes[start + 1] + 1) << _CODE_BITS | (codes[start + 2] + 1) << 2 * _CODE_BITS
    return key & (1 << min(end - start, _LONGEST_CACHED) * _CODE_BITS) - 1


@kernel
def _send_for_words(cache: Pointer, codes: Pointer, edges: Pointer, count: int) -> None:
    """Fetch the slots of the coming words, and then their strings, so that the waits for memory overlap."""
    for index in range(count):
        expect_key(cache, WORD_CACHE_BITS, _word_key(codes, edges[2 * index] + 0, edges[2 * index + 1] + 0))
    for index in range(count):
        slot = home_slot(WORD_CACHE_BITS, _word_key(codes, edges[2 * index] + 0, edges[2 * index + 1] + 0))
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
    """A Token if `token_type` is given, otherwise a (word, tag) pair."""
    item = _new_instance(token_type, 4) if token_type else _new_tuple(2)
    if item:
        _untrack(item)  # It can be in no cycle, and millions of them would keep the collector busy.
        _keep(tag)
        _set_tuple_item(item, 0, word)
        _set_tuple_item(item, 3 if token_type else 1, tag)
        if token_type:
            _set_tuple_item(item, 1, _new_integer(start))
            _set_tuple_item(item, 2, _new_integer(end))
    return item


@kernel
def _results(job_address: int, text: int, codes: int, length: int, gaps: int, tags: int, spans: int) -> int:
    """The list for one text, or 0 if memory ran out."""
    job, count, own_spans = job_at(job_address), list_spans(uint8s(gaps), length, int32s(spans)), 0
    mode = job.mode
    if mode & SEARCH:
        room, found = -1, length
        while found > room:  # A second turn is rare: few texts have more words than characters.
            release(own_spans)
            room, own_spans = found, allocate(8 * found + 8)
            if not own_spans:
                return 0
            found = call(job.add_subwords, (job_address, codes, gaps, spans, count, own_spans, room))
        spans, count = own_spans, found
    results, edges, tag = _new_list(count), int32s(spans), 0
    cache, token_type = job.word_cache, job.token_type if mode & TOKENS else 0
    for index in range(count if results else 0):
        if cache and index % _WORDS_AHEAD == 0:
            _send_for_words(int64s(cache), uint32s(codes), advance(edges, 2 * index), min(_WORDS_AHEAD, count - index))
        start, end = edges[2 * index] + 0, edges[2 * index + 1] + 0
        item = _word(cache, text, uint32s(codes), start, end)
        if mode & (PAIRS | TOKENS):
            if job.has_tags and uint8s(gaps)[start] & VERDICT == CUT:  # A subword takes its word's tag.
                tag = uint16s(tags)[start] + 0
            item = _annotated(item, start, end, _list_item(job.tag_names, tag), token_type)
        _set_list_item(results, index, item)
    release(own_spans)
    return results


def segment_strings(state: int, texts: int) -> int:
    """Takes and returns Python objects: a tuple that starts with a job's address, and a str or a list of them."""
    job_address = _integer_value(_tuple_item(state, 0))
    mode, given_gaps = job_at(job_address).mode, job_at(job_address).given_gaps
    count, total, longest = _list_size(texts) if mode & BATCH else 1, 0, 0
    for index in range(count):
        length = _text_length(_list_item(texts, index) if mode & BATCH else texts)
        total, longest = total + length, max(longest, length)
    memory = allocate(8 * (count + 1) + 8 * (longest + 1) + 7 * total + 8)
    if not memory:
        return _out_of_memory()
    offsets, spans = int64s(memory), memory + 8 * (count + 1)
    codes = spans + 8 * (longest + 1)
    tags, gaps = codes + 4 * total + 8, given_gaps or codes + 6 * total + 8
    offsets[0] = 0
    for index in range(count):
        text = _list_item(texts, index) if mode & BATCH else texts
        offsets[index + 1] = offsets[index] + _text_length(text)
        _copy_codes(text, codes + 4 * offsets[index], total, 0)

    thread, is_whole = _release_gil() if total > _GIL_FREE_LENGTH else 0, True
    for index in range(count):
        at, length = offsets[index], offsets[index + 1] - offsets[index]
        is_whole &= settle_gaps(job_address, codes + 4 * at, length, gaps + at, tags + 2 * at)
    if thread:
        _take_gil(thread)

    results = _new_list(count) if mode & BATCH else 0
    for index in range(count if is_whole else 0):
        at, length = offsets[index], offsets[index + 1] - offsets[index]
        text = _list_item(texts, index) if mode & BATCH else texts
        row = _results(job_address, text, codes + 4 * at, length, gaps + at, tags + 2 * at, spans)
        is_whole &= row != 0
        if not mode & BATCH:
            results = row
        elif results:
            _set_list_item(results, index, row)
    release(memory)
    if not is_whole or not results:
        _drop(results)
        return _out_of_memory()
    return results
