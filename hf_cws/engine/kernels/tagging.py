"""The tags of a text whose gaps are settled: the model's, unless a word's shape or the user says otherwise."""

from ...models.text_user_matching import KIND_BITS, find_entry, is_word_entry
from .native import allocate, call, int32s, int64s, job_at, model_at, release, uint8s, uint16s, uint32s, wide
from .spans import list_spans


def tags_stage(job_address: int, codes_address: int, length: int, gaps: int, tags_address: int) -> int:
    """Put each word's tag at its start. Returns 0 on failure."""
    job, codes, tags = job_at(job_address), uint32s(codes_address), uint16s(tags_address)
    model, memory = model_at(job.model), allocate(4 * (2 * length + 2))
    spans, shapes = int32s(memory), uint8s(model.shapes)
    count = list_spans(uint8s(gaps), length, spans) if memory else 0
    is_whole = memory != 0
    if is_whole and job.tag_words:
        is_whole = call(job.tag_words, (job_address, codes_address, memory, count, tags_address)) != 0
    for word in range(count):
        start, end = wide(spans[2 * word]), wide(spans[2 * word + 1])
        mask = 1 << shapes[codes[start]]
        for index in range(start + 1, end if mask > 1 else 0):  # One Han character settles it.
            mask |= 1 << shapes[codes[index]]
        fixed = int32s(model.tags_by_shapes)[mask]
        tags[start] = tags[start] if fixed < 0 else fixed
        if job.user_tag_count:
            value = find_entry(codes, start, end, int64s(job.trie), job.trie_bits)
            # Another thread may have added a tag for which this job has no name.
            if is_word_entry(value) and 0 < value >> KIND_BITS <= job.user_tag_count:
                tags[start] = job.model_tag_count + (value >> KIND_BITS) - 1
    release(memory)
    return int(is_whole)
