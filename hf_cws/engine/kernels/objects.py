"""The Python objects that words come out as. Making one costs more than finding the word, so they are used again.

An object is its address. A function that makes one returns a new reference, or 0 on failure, having dropped its parts.
`kept` is the address of the kept objects, which the GIL guards. It is 0 in a Python that has no GIL.
"""

from numba import types

from ...models.text_hash_table import home_slot
from ..layout import KEPT_BITS, KEPT_OFFSETS, KEPT_TOKENS
from .compiling import kernel
from .native import Pointer, advance, c_function, int64s, prefetch, uint8s, uint16s, wide

_CODE_BITS = 21
_LONGEST_KEPT = 3
_WORDS, _PAIRS, _NUMBERS, _TOKENS, _TURN = KEPT_OFFSETS

_substring = c_function("PyUnicode_Substring", 3)
_new_integer = c_function("PyLong_FromSsize_t", 1)
_new_tuple = c_function("PyTuple_New", 1)
_new_instance = c_function("PyType_GenericAlloc", 2)
_set_tuple_item = c_function("PyTuple_SetItem", 3, types.int32)
_untrack = c_function("PyObject_GC_UnTrack", 1, types.void)
_keep = c_function("Py_IncRef", 1, types.void)
drop = c_function("Py_DecRef", 1, types.void)
tuple_item = c_function("PyTuple_GetItem", 2)


@kernel
def _word_key(codes: Pointer, start: int, end: int) -> int:
    """Reads three codes whatever the word's length, so `codes` must go on for two past the last word."""
    key = wide(codes[start]) | wide(codes[start + 1]) << _CODE_BITS | wide(codes[start + 2]) << 2 * _CODE_BITS
    bits = min(end - start, _LONGEST_KEPT) * _CODE_BITS
    return key & ~(-1 << bits) | 1 << bits


@kernel
def _slot(table: int, key: int, tag_number: int) -> Pointer:
    return advance(int64s(table), 2 * (home_slot(KEPT_BITS, key) ^ tag_number & (1 << KEPT_BITS) - 1))


@kernel
def _put(place: Pointer, item: int) -> None:
    """The former object is dropped last, since that may run code that comes here again."""
    _keep(item)
    former, place[0] = place[0], item
    if former:
        drop(former)


@kernel
def send_for_objects(kept: int, codes: Pointer, edges: Pointer, count: int, tags: int) -> None:
    """Fetch the slots of the coming words, or with `tags` pairs, and then their objects, so that the waits overlap."""
    for turn in range(2):
        for index in range(count):
            start = wide(edges[2 * index])
            key = _word_key(codes, start, wide(edges[2 * index + 1]))
            slot = _slot(kept + _PAIRS, key, wide(uint16s(tags)[start])) if tags else _slot(kept + _WORDS, key, 0)
            prefetch(uint8s(slot[1])) if turn else prefetch(slot)
            if turn and tags:
                prefetch(slot if slot[0] == key else _slot(kept + _WORDS, key, 0))


@kernel
def make_word(kept: int, text: int, codes: Pointer, start: int, end: int) -> int:
    if end - start > _LONGEST_KEPT or not kept:
        return _substring(text, start, end)
    key = _word_key(codes, start, end)
    slot = _slot(kept + _WORDS, key, 0)
    if slot[0] != key:
        drop(slot[1])
        slot[1] = _substring(text, start, end)
        slot[0] = key if slot[1] else 0
    _keep(slot[1])
    return slot[1]


@kernel
def _filled(item: int, word: int, tag: int, tag_place: int) -> int:
    """It takes over the reference to `word`."""
    if item:
        _keep(tag)
        _set_tuple_item(item, 0, word)
        _set_tuple_item(item, tag_place, tag)
    else:
        drop(word)
    return item


@kernel
def _untracked(item: int) -> int:
    """It can be in no cycle, and millions of them would keep the collector busy."""
    if item:
        _untrack(item)
    return item


@kernel
def make_pair(kept: int, text: int, codes: Pointer, start: int, end: int, tag: int, tag_number: int) -> int:
    is_kept, key = kept != 0 and end - start <= _LONGEST_KEPT, _word_key(codes, start, end)
    slot = _slot(kept + _PAIRS, key, tag_number)
    if is_kept and slot[0] == key and tuple_item(slot[1], 1) == tag:
        _keep(slot[1])
        return slot[1]
    word = make_word(kept, text, codes, start, end)
    pair = _filled(_untracked(_new_tuple(2)), word, tag, 1) if word else 0
    if is_kept and pair:
        slot[0] = key
        _put(advance(slot, 1), pair)
    return pair


@kernel
def _make_number(kept: int, value: int) -> int:
    if value >> KEPT_BITS or not kept:
        return _new_integer(value)
    numbers = int64s(kept + _NUMBERS)
    numbers[value] = numbers[value] or _new_integer(value)
    _keep(numbers[value])
    return numbers[value]


@kernel
def next_tokens(kept: int) -> Pointer:
    """The Tokens of the text before last. A caller's loop usually still holds those of the last."""
    turn = int64s(kept + _TURN)
    turn[0] ^= 1
    return advance(int64s(kept + _TOKENS), turn[0] * KEPT_TOKENS)


@kernel
def make_token(kept: int, places: Pointer, index: int, word: int, start: int, end: int, tag: int, kind: int) -> int:
    """As `zip` does with its tuple, this refills a Token that nobody else holds. It takes over `word`."""
    is_kept, place = kept != 0 and index < KEPT_TOKENS and end - start <= _LONGEST_KEPT, advance(places, index)
    is_free = is_kept and place[0] != 0 and int64s(place[0])[0] == 1  # An object begins with its count of references.
    if is_free:
        token, place[0] = place[0], 0
    else:
        token = _untracked(_new_instance(kind, 4))
    token = _filled(token, word, tag, 3)
    for field in range(1, 3 if token else 0):
        offset = _make_number(kept, start if field == 1 else end)
        if not offset:
            drop(token)
            return 0
        _set_tuple_item(token, field, offset)
    if is_kept and token:
        _put(place, token)
    return token
