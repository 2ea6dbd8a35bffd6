"""Stages that list more spans than the words: search mode's terms, and every dictionary word of a text.

Each takes the words' spans, writes its own by start and then by end, and returns how many there are. If that is more
than `room`, it is an upper bound, and the stage must be called again.
"""

from ...models.text_characters import EXTEND
from ...models.text_rules import CUT, JOIN, SEALED, VERDICT
from ...models.text_shapes import DIGIT_SHAPE, HAN_SHAPE, SYMBOL_SHAPE
from ...models.text_user_matching import ROOT, follow, is_word_entry
from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import FAILED, LONGEST_WORD, SEARCH, SHORTEST_FIRST
from .compiling import kernel
from .lexicon import word_class
from .native import (
    Pointer,
    Record,
    advance,
    allocate,
    int32s,
    int64s,
    job_at,
    model_at,
    release,
    uint8s,
    uint16s,
    uint32s,
    wide,
)
from .spans import settle_texts

_LONGEST_QUERY_WORD = 16
_INSIDE_PARTS = tuple(map(ord, "'’&＆\u00ad"))


@kernel
def _insert(terms: Pointer, count: int, room: int, start: int, end: int) -> int:
    """Terms come nearly in order, so this moves only a few."""
    if count >= room:
        return max(count, room) + 1
    place = count
    while place and (terms[2 * place - 2] > start or (terms[2 * place - 2] == start and terms[2 * place - 1] >= end)):
        place -= 1
    if place < count and terms[2 * place] == start and terms[2 * place + 1] == end:
        return count
    for index in range(2 * count - 1, 2 * place - 1, -1):
        terms[index + 2] = terms[index]
    terms[2 * place], terms[2 * place + 1] = start, end
    return count + 1


@kernel
def _add_dictionary_words(
    job: Record, codes: Pointer, gaps: Pointer, start: int, stop: int, last: int, terms: Pointer, count: int, room: int
) -> int:
    """Add the lexicon's and the user's words that begin at `start` and end by `stop`. The text goes on to `last`."""
    model, trie = model_at(job.search_model), int64s(job.trie)
    key, node, in_trie = 0, ROOT, job.trie != 0
    for end in range(start + 1, stop + 1 if gaps[start] & SEALED != SEALED else 0):
        is_word = False
        if end - start <= LONGEST_WORD:
            key = key << SYMBOL_BITS | uint16s(model.symbols)[codes[end - 1]]
            is_word = end - start > 1 and word_class(model, key) != 0
        elif not in_trie:
            break
        if in_trie:
            node, value = follow(trie, job.trie_bits, node, wide(codes[end - 1]))
            in_trie = node != ROOT
            is_word = is_word or (end - start > 1 and is_word_entry(value))
        if is_word and (end == last or gaps[end] & SEALED != SEALED):
            count = _insert(terms, count, room, start, end)
    return count


@kernel
def _part_end(codes: Pointer, kinds: Pointer, shapes: Pointer, start: int, last: int) -> int:
    """The end of the letters, number or Han characters at `start`. As in R&D and 2023-06-18, a mark may be inside."""
    shape, end = shapes[codes[start]], start + 1
    while end < last:
        code = wide(codes[end])
        is_mark = shapes[code] == SYMBOL_SHAPE and (shape == DIGIT_SHAPE or code in _INSIDE_PARTS)
        is_inside = is_mark and end + 1 < last and shapes[codes[end + 1]] == shape
        if not (shapes[code] == shape or is_inside or kinds[code] == EXTEND):
            break
        end += 1
    return end


@kernel
def _add_inner_terms(
    job: Record, codes: Pointer, gaps: Pointer, first: int, last: int, terms: Pointer, count: int, room: int
) -> int:
    """Add a word's dictionary words and parts. If it has neither, as many a name, add its pairs of Han characters."""
    kinds, shapes = uint8s(model_at(job.model).kinds), uint8s(model_at(job.model).shapes)
    before, part_end = count, first
    for start in range(first, last - 1):
        count = _add_dictionary_words(job, codes, gaps, start, last - (start == first), last, terms, count, room)
        if start >= part_end and shapes[codes[start]] != SYMBOL_SHAPE:
            part_end = _part_end(codes, kinds, shapes, start, last)
            if 1 < part_end - start < last - first:
                count = _insert(terms, count, room, start, part_end)
    for start in range(first, last - 1 if count == before else 0):
        is_han = shapes[codes[start]] == HAN_SHAPE and shapes[codes[start + 1]] == HAN_SHAPE
        if is_han and (start + 2 == last or gaps[start + 2] & SEALED != SEALED):
            count = _insert(terms, count, room, start, start + 2)
    return count


@kernel
def _may_be_query(length: int) -> bool:
    return (length > 2) & (length <= _LONGEST_QUERY_WORD)


@kernel
def _cut_alone(job_address: int, codes: Pointer, spans: Pointer, words: int) -> tuple[int, int]:
    """Cut each long word as a text of its own. Returns memory to release, which begins with offsets, and the gaps.

    The gaps are 0 on failure.
    """
    spacing, count, total = model_at(job_at(job_address).model).spacing, 0, 0
    for word in range(words):
        length = spans[2 * word + 1] - spans[2 * word]
        count, total = count + _may_be_query(length), total + _may_be_query(length) * (length + spacing)
    memory = allocate(8 * (count + 1) + (4 + 2 + 1) * total)
    if not memory:
        return 0, 0
    offsets, copies, count = int64s(memory), memory + 8 * (count + 1), 0
    offsets[0] = 0
    for word in range(words):
        first, length = spans[2 * word], spans[2 * word + 1] - spans[2 * word]
        if _may_be_query(length):
            for index in range(length):
                uint32s(copies)[offsets[count] + index] = codes[first + index]
            offsets[count + 1] = offsets[count] + length + spacing
            count += 1
    gaps = copies + 6 * total
    return memory, gaps if settle_texts(job_address, copies, offsets, count, gaps, copies + 4 * total, 0) else 0


@kernel
def _add_lone_words(
    job: Record, codes: Pointer, gaps: Pointer, alone: Pointer, span: Pointer, terms: Pointer, count: int, room: int
) -> int:
    """Add the words that a long one is cut into when it stands `alone`, and the terms inside those."""
    first, last = span
    end = last
    for start in range(last - 1, first - 1, -1):
        verdict = alone[start - first] & VERDICT
        if verdict == CUT and end - start < last - first:
            count = _insert(terms, count, room, start, end)
            if end - start > 2:
                count = _add_inner_terms(job, codes, gaps, start, end, terms, count, room)
        end = end if verdict == JOIN else start
    return count


@kernel
def _sort_by_length(terms: Pointer, count: int) -> None:
    """And then by start. It is a Shell sort, since a long URL may have very many parts."""
    step = count
    while step > 1:
        step = step // 3 | 1
        for index in range(step, count):
            start, end, place = terms[2 * index], terms[2 * index + 1], index
            while place >= step:
                other = advance(terms, 2 * (place - step))
                if (other[1] - other[0], other[0]) < (end - start, start):
                    break
                terms[2 * place], terms[2 * place + 1] = other[0], other[1]
                place -= step
            terms[2 * place], terms[2 * place + 1] = start, end


def search_stage(job_address: int, codes: int, gaps: int, spans: int, words: int, output: int, room: int) -> int:
    """Each word, the terms inside it, and the words that it is cut into when it stands alone, as in a query."""
    job, terms, count = job_at(job_address), int32s(output), 0
    memory, lone_gaps = _cut_alone(job_address, uint32s(codes), int32s(spans), words)
    offsets = int64s(memory)
    for word in range(words if lone_gaps else 0):
        first, last, before = wide(int32s(spans)[2 * word]), wide(int32s(spans)[2 * word + 1]), count
        count = _insert(terms, count, room, first, last)
        if last - first <= 2:
            continue
        count = _add_inner_terms(job, uint32s(codes), uint8s(gaps), first, last, terms, count, room)
        if _may_be_query(last - first):
            alone, offsets = uint8s(lone_gaps + offsets[0]), advance(offsets, 1)
            count = _add_lone_words(job, uint32s(codes), uint8s(gaps), alone, (first, last), terms, count, room)
        if job.mode & SHORTEST_FIRST and count <= room:
            _sort_by_length(advance(terms, 2 * before), count - before)
    release(memory)
    return count if lone_gaps else FAILED


def lexicon_stage(job_address: int, codes: int, gaps: int, spans: int, words: int, output: int, room: int) -> int:
    """Every word of the lexicon or the user's, wherever it stands.

    With SEARCH, also the model's words, but for single characters inside another word: jieba's full mode.
    """
    job, edges, terms = job_at(job_address), int32s(spans), int32s(output)
    last = wide(edges[2 * words - 1]) if words else 0
    count = word = reach = 0
    for start in range(last):
        before = count
        count = _add_dictionary_words(job, uint32s(codes), uint8s(gaps), start, last, last, terms, count, room)
        if job.mode & SEARCH and word < words and edges[2 * word] == start:
            end, word = wide(edges[2 * word + 1]), word + 1
            if end - start > 1 or (count == before and start >= reach):
                count = _insert(terms, count, room, start, end)
        if before < count <= room:
            reach = max(reach, wide(terms[2 * count - 1]))
    return count
