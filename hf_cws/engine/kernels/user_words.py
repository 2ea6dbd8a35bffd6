"""Decoding with a user's dictionary."""

from ...models.text_rules import VERDICT
from ...models.text_user_matching import accept_suggestions, match_user_words
from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import LONGEST_WORD
from .compiling import kernel
from .lexicon import word_class
from .native import (
    Pointer,
    Record,
    allocate,
    call,
    float32s,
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


@kernel
def _in_lexicon(model: Record, codes: Pointer, start: int, suggested: int) -> int:
    """Those bits of `suggested` whose entries are words of the lexicon too."""
    symbols, known = uint16s(model.symbols), 0
    key, size = wide(symbols[codes[start]]), 2
    while size <= LONGEST_WORD and suggested >> size:
        key = key << SYMBOL_BITS | wide(symbols[codes[start + size - 1]])
        known |= (word_class(model, key) != 0) << size
        size += 1
    return known


def decode_with_user_words(job_address: int, codes: int, length: int, gaps_address: int, tags: int) -> int:
    """As the model's own decoder, from the rules' verdicts. Returns 0 on failure."""
    job, gaps = job_at(job_address), uint8s(gaps_address)
    model, odds = model_at(job.model), allocate((4 + 4 + 1 + 1 + 1) * length + 1)
    if not odds:
        return 0
    starts, copy = int32s(odds + 4 * length), odds + 8 * length
    decided, suggested, known = uint8s(copy), uint8s(copy + length), uint8s(copy + 2 * length)
    count = match_user_words(uint32s(codes), length, gaps, int64s(job.trie), job.trie_bits, starts, decided, suggested)
    for index in range(length):
        decided[index] = gaps[index]
    is_whole = call(model.decode, (job.model, codes, length, copy, tags, odds if count else 0))
    for number in range(count):
        known[number] = _in_lexicon(model, uint32s(codes), wide(starts[number]), wide(suggested[number]))
    differs = is_whole and accept_suggestions(length, gaps, decided, float32s(odds), count, starts, suggested, known)
    if differs and model.tag_count:  # A joint tagger's best path may change nearby. DCN decides each gap alone.
        is_whole = call(model.decode, (job.model, codes, length, gaps_address, tags, 0))
    else:
        for index in range(length):
            gaps[index] = gaps[index] if gaps[index] & VERDICT else decided[index]
    release(odds)
    return is_whole
