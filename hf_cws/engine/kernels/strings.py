"""Python strings in, Python lists out, built through the C API so that no Python code runs for a word."""

from numba import types

from ...models.text_files import MAX_TEXT_LENGTH
from ...models.text_rules import CUT, VERDICT
from ..layout import BATCH, FAILED, PAIRS, TAGGED, TOKENS
from .compiling import kernel
from .failures import is_interrupted, raise_failure
from .native import (
    advance,
    allocate,
    c_function,
    int32s,
    int64s,
    job_at,
    model_at,
    release,
    release_gil,
    take_gil,
    uint8s,
    uint16s,
    uint32s,
    wide,
)
from .objects import drop, make_pair, make_token, make_word, next_tokens, send_for_objects, tuple_item
from .spans import list_results, settle_texts

_WORDS_AHEAD = 64
_WORDS_BETWEEN_SIGNALS = 1 << 20
_GIL_FREE_LENGTH = 2000  # Below this, getting the GIL back could take longer than the work.

_text_length = c_function("PyUnicode_GetLength", 1)
_copy_codes = c_function("PyUnicode_AsUCS4", 4)
_integer_value = c_function("PyLong_AsSsize_t", 1)
_new_list = c_function("PyList_New", 1)
_list_size = c_function("PyList_Size", 1)
_list_item = c_function("PyList_GetItem", 2)
_set_list_item = c_function("PyList_SetItem", 3, types.int32)
_clear_exception = c_function("PyErr_Clear", 0, types.void)
_call_with = c_function("PyObject_CallOneArg", 2)


@kernel
def _results(job_address: int, text: int, codes: int, length: int, gaps: int, tags: int, spans: int) -> int:
    """The list for one text."""
    job, (found, count) = job_at(job_address), list_results(job_address, codes, length, gaps, spans)
    results, edges, tag = 0 if count == FAILED else _new_list(count), int32s(found), 0
    mode, kept, characters = job.mode, job.kept, uint32s(codes)
    tokens, name = next_tokens(kept) if kept and mode & TOKENS else int64s(0), _list_item(job.tag_names, 0)
    for index in range(count if results else 0):
        if kept and index % _WORDS_AHEAD == 0:
            coming = min(_WORDS_AHEAD, count - index)
            send_for_objects(kept, characters, advance(edges, 2 * index), coming, tags if mode & PAIRS else 0)
        start, end = wide(edges[2 * index]), wide(edges[2 * index + 1])
        if mode & TAGGED and uint8s(gaps)[start] & VERDICT == CUT:  # A subword takes its word's tag.
            tag = wide(uint16s(tags)[start])
            name = _list_item(job.tag_names, tag)
        if is_interrupted(index, _WORDS_BETWEEN_SIGNALS):
            item = 0
        elif mode & PAIRS:
            item = make_pair(kept, text, characters, start, end, name, tag)
        else:
            item = make_word(kept, text, characters, start, end)
            if item and mode & TOKENS:
                item = make_token(kept, tokens, index, item, start, end, name, job.token_type)
        if not item:
            drop(results)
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
    spans = 8 * (count + 1)  # int64: where each text starts, as for `settle_texts`.
    codes = spans + 4 * (2 * longest + 2)  # int32, as many as `list_spans` may write.
    tags = codes + 4 * (total + 2)  # uint32, and the two that a word's key may read.
    gaps = tags + 2 * total  # uint16.
    offsets = allocate(gaps + total)
    return offsets, offsets + spans, offsets + codes, offsets + tags, offsets + gaps


def segment_strings(state: int, texts: int) -> int:
    """Takes and returns Python objects: a tuple of a job's address, `check_text` and more, and a text or a list.

    No other thread may reach the list. Texts are checked here, because a call in Python would cost a short one a tenth.
    """
    job_address = _integer_value(tuple_item(state, 0))
    job = job_at(job_address)
    is_batch, spacing = job.mode & BATCH, model_at(job.model).spacing
    count, total, longest = _list_size(texts) if is_batch else 1, 0, 0
    for index in range(count):
        text = _list_item(texts, index) if is_batch else texts
        length = _text_length(text)
        if not 0 <= length <= MAX_TEXT_LENGTH:  # So every offset in a text fits an int32.
            _clear_exception()
            return _call_with(tuple_item(state, 1), text)
        total, longest = total + length + spacing, max(longest, length)
    memory, spans, codes, tags, gaps = _allocate_arrays(count, total, longest)
    if not memory:
        raise_failure()
        return 0
    offsets, gaps = int64s(memory), job.given_gaps or gaps
    offsets[0] = 0
    for index in range(count):
        text = _list_item(texts, index) if is_batch else texts
        offsets[index + 1] = offsets[index] + _text_length(text) + spacing
        _copy_codes(text, codes + 4 * offsets[index], total, 0)

    thread = release_gil() if total > _GIL_FREE_LENGTH else 0
    is_whole = settle_texts(job_address, codes, offsets, count, gaps, tags, job.tags_stage)
    if thread:
        take_gil(thread)

    results = _new_list(count) if is_batch and is_whole else 0
    for index in range(count if results or (is_whole and not is_batch) else 0):
        at, length = offsets[index], offsets[index + 1] - offsets[index] - spacing
        text = _list_item(texts, index) if is_batch else texts
        row = _results(job_address, text, codes + 4 * at, length, gaps + at, tags + 2 * at, spans)
        if not (is_batch and row):
            drop(results)
            results = row
            break
        _set_list_item(results, index, row)
    release(memory)
    if not results:
        raise_failure()
    return results
