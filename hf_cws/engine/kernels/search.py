"""Stages that list more spans than the words: search mode's terms, and every dictionary word of a text.

Each takes the words' spans, writes its own by start and then by end, and returns how many there are. If that is more
than `room`, it is an upper bound, and the stage must be called again.
"""

from ...models.text_characters import DIGIT, EXTEND, LETTER, OTHER
from ...models.text_hash_table import find_slot
from ...models.text_rules import CUT, JOIN, SEALED, VERDICT
from ...models.text_user_matching import ROOT, edge_key, is_word_entry
from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import CLASS_MASK, FAILED
from .compiling import kernel
from .first_layer import look_up
from .native import Pointer, Record, allocate, int32s, int64s, job_at, model_at, release, uint8s, uint16s, uint32s, wide
from .spans import settle_gaps

_LONGEST_LEXICON_WORD = 4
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
        if end - start <= _LONGEST_LEXICON_WORD:
            key = key << SYMBOL_BITS | uint16s(model.symbols)[codes[end - 1]]
            is_word = end - start > 1 and look_up(int64s(model.ngrams), model.ngram_bits, key) & CLASS_MASK != 0
        elif not in_trie:
            break
        if in_trie:
            node = find_slot(trie, job.trie_bits, edge_key(node, wide(codes[end - 1])))
            in_trie = trie[2 * node] != 0
            is_word = is_word or (end - start > 1 and is_word_entry(trie[2 * node + 1]))
        if is_word and (end == last or gaps[end] & SEALED != SEALED):
            count = _insert(terms, count, room, start, end)
    return count


@kernel
def _part_end(codes: Pointer, kinds: Pointer, start: int, last: int) -> int:
    """The end of the letters, or the number, at `start`. As in R&D and 2023-06-18, a mark may stand inside."""
    kind, end = kinds[codes[start]], start + 1
    while end < last:
        found = kinds[codes[end]]
        is_mark = (found != LETTER and found != OTHER) if kind == DIGIT else wide(codes[end]) in _INSIDE_PARTS
        if not (found == kind or found == EXTEND or (is_mark and end + 1 < last and kinds[codes[end + 1]] == kind)):
            break
        end += 1
    return end


def search_stage(
    job_address: int, codes_address: int, gaps_address: int, spans: int, words: int, output: int, room: int
) -> int:
    """Each word, and inside it the dictionary's words, the parts of a code, and what it is cut into when alone."""
    job, codes, gaps, terms = job_at(job_address), uint32s(codes_address), uint8s(gaps_address), int32s(output)
    kinds, alone, count = uint8s(model_at(job.model).kinds), allocate(3 * _LONGEST_QUERY_WORD), 0
    if not alone:
        return FAILED
    for word in range(words):
        first, last = wide(int32s(spans)[2 * word]), wide(int32s(spans)[2 * word + 1])
        count, part_end = _insert(terms, count, room, first, last), first
        if last - first <= 2:
            continue
        for start in range(first, last - 1):
            stop = last - (start == first)
            count = _add_dictionary_words(job, codes, gaps, start, stop, last, terms, count, room)
            if start >= part_end and (kinds[codes[start]] == LETTER or kinds[codes[start]] == DIGIT):
                part_end = _part_end(codes, kinds, start, last)
                if part_end - start > 1:
                    count = _insert(terms, count, room, start, part_end)
        if last - first <= _LONGEST_QUERY_WORD:
            if not settle_gaps(
                job_address, codes_address + 4 * first, last - first, alone, alone + _LONGEST_QUERY_WORD
            ):
                count = FAILED
                break
            end = last
            for start in range(last - 1, first - 1, -1):
                verdict = uint8s(alone)[start - first] & VERDICT
                if verdict == CUT:
                    count = _insert(terms, count, room, start, end)
                end = end if verdict == JOIN else start
    release(alone)
    return count


def lexicon_stage(job_address: int, codes: int, gaps: int, spans: int, words: int, output: int, room: int) -> int:
    """Every word of the lexicon or the user's, wherever it stands."""
    count, last = 0, wide(int32s(spans)[2 * words - 1]) if words else 0
    for start in range(last):
        count = _add_dictionary_words(
            job_at(job_address), uint32s(codes), uint8s(gaps), start, last, last, int32s(output), count, room
        )
    return count
