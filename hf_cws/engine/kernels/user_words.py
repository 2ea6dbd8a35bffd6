"""Decoding with a user's dictionary."""

from ...models.text_rules import VERDICT
from ...models.text_user_matching import accept_suggestions, match_user_words
from .native import allocate, call, float32s, int32s, int64s, job_at, model_at, release, uint8s, uint32s


def decode_with_user_words(job_address: int, codes: int, length: int, gaps_address: int, tags: int) -> int:
    """As the model's own decoder, from the rules' verdicts. Returns 0 on failure."""
    job, gaps = job_at(job_address), uint8s(gaps_address)
    model, odds = model_at(job.model), allocate((4 + 1 + 1) * length + 1)
    if not odds:
        return 0
    copy = odds + 4 * length
    decided, suggested = uint8s(copy), uint8s(copy + length)
    combined = match_user_words(
        uint32s(codes), length, gaps, int64s(job.trie), job.trie_bits, int32s(odds), decided, suggested
    )
    for index in range(length):
        decided[index] = gaps[index]
    is_whole = call(model.decode, (job.model, codes, length, copy, tags, odds if combined else 0))
    differs = is_whole and accept_suggestions(length, gaps, suggested, combined, decided, float32s(odds))
    if differs and model.tag_count:  # A joint tagger's best path may change nearby. DCN decides each gap alone.
        is_whole = call(model.decode, (job.model, codes, length, gaps_address, tags, 0))
    else:
        for index in range(length):
            gaps[index] = gaps[index] if gaps[index] & VERDICT else decided[index]
    release(odds)
    return is_whole
