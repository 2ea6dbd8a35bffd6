"""From code points to the spans of words: rules, user words, the model, and search mode's extra words."""

from ...models.text_hash_table import find_slot
from ...models.text_rules import BLANK, CUT, JOIN, SEALED, VERDICT, mark_gaps
from ...models.text_user_words import ROOT, apply_user_words, edge_key, is_plain_entry
from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import CLASS_MASK
from .compiling import kernel
from .first_layer import look_up
from .native import Pointer, call, int32s, int64s, job_at, model_at, uint8s, uint16s, uint32s

_LONGEST_LEXICON_WORD = 4


def mark_gaps_stage(codes: int, length: int, kinds: int, gaps: int) -> int:
    mark_gaps(uint32s(codes), length, uint8s(kinds), uint8s(gaps))
    return 0


def user_words_stage(codes: int, length: int, gaps: int, trie: int, bits: int, scratch: int) -> int:
    apply_user_words(uint32s(codes), length, uint8s(gaps), int64s(trie), bits, uint16s(scratch))
    return 0


@kernel
def settle_gaps(job_address: int, codes: int, length: int, gaps: int, tags: int) -> bool:
    """Decide every gap of one text. `tags` has two bytes for each character. False if memory ran out."""
    job = job_at(job_address)
    model = model_at(job.model)
    if not job.given_gaps:
        call(model.mark_gaps, (codes, length, model.kinds, gaps))
    if job.trie:
        call(job.apply_user_words, (codes, length, gaps, job.trie, job.trie_bits, tags))
    return call(model.decode, (job.model, codes, length, gaps, tags)) != 0


@kernel
def list_spans(gaps: Pointer, length: int, spans: Pointer) -> int:
    """Write each word's start and end, and return how many. `spans` needs room for 2 * length + 2."""
    count, in_word = 0, False
    for index in range(length):
        verdict = gaps[index] & VERDICT
        spans[count] = index
        count += in_word & (verdict != JOIN)
        spans[count] = index
        count += verdict == CUT
        in_word = verdict != BLANK
    spans[count] = length
    return (count + 1) >> 1


def subwords_stage(
    job_address: int,
    codes_address: int,
    gaps_address: int,
    spans_address: int,
    count: int,
    output: int,
    room: int,
) -> int:
    """List the words, and the lexicon's and the user's words inside them, by start and then by end.

    Returns how many there are, of which the first `room` are written.
    """
    job, codes, gaps = job_at(job_address), uint32s(codes_address), uint8s(gaps_address)
    model, spans, found = model_at(job.search_model), int32s(spans_address), int32s(output)
    symbols, trie, total = uint16s(model.symbols), int64s(job.trie), 0
    for word in range(count):
        first, last = spans[2 * word] + 0, spans[2 * word + 1] + 0
        for start in range(first, last - 1 if last - first > 2 else first):
            key, node, in_trie = 0, ROOT, job.trie != 0
            for end in range(start + 1, min(last, start + last - first - 1) + 1):
                is_word = False
                if end - start <= _LONGEST_LEXICON_WORD:
                    key = key << SYMBOL_BITS | symbols[codes[end - 1]]
                    is_word = end - start > 1 and look_up(int64s(model.ngrams), model.ngram_bits, key) & CLASS_MASK != 0
                elif not in_trie:
                    break
                if in_trie:
                    node = find_slot(trie, job.trie_bits, edge_key(node, codes[end - 1] + 0))
                    in_trie = trie[2 * node] != 0
                    is_word = is_word or (end - start > 1 and is_plain_entry(trie[2 * node + 1]))
                if is_word and gaps[start] & SEALED != SEALED and (end == last or gaps[end] & SEALED != SEALED):
                    total = _append(found, total, room, start, end)
            if start == first:
                total = _append(found, total, room, first, last)
        if last - first <= 2:
            total = _append(found, total, room, first, last)
    return total


@kernel
def _append(spans: Pointer, count: int, room: int, start: int, end: int) -> int:
    if count < room:
        spans[2 * count], spans[2 * count + 1] = start, end
    return count + 1
