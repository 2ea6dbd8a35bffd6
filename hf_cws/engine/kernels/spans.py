"""From code points to the spans of words: rules, user words and the model."""

from ...models.text_rules import BLANK, CUT, FREE, JOIN, VERDICT, mark_gaps
from ..layout import BREAK, FAILED
from .compiling import kernel
from .failures import raise_failure
from .native import (
    Pointer,
    allocate,
    call,
    float32s,
    int32s,
    int64s,
    job_at,
    model_at,
    release,
    release_gil,
    take_gil,
    uint8s,
    uint32s,
)

_JOINED_LENGTH = 2000
_LEAST_ODDS, _CERTAIN = 1e-3, 1e4


def mark_gaps_stage(codes: int, length: int, kinds: int, gaps: int) -> int:
    mark_gaps(uint32s(codes), length, uint8s(kinds), uint8s(gaps))
    return 0


@kernel
def _decode(job_address: int, codes: int, length: int, gaps: int, tags: int) -> int:
    job = job_at(job_address)
    if job.decode_with_user_words:
        return call(job.decode_with_user_words, (job_address, codes, length, gaps, tags))
    return call(model_at(job.model).decode, (job.model, codes, length, gaps, tags, 0))


@kernel
def settle_texts(
    job_address: int, codes: int, offsets: Pointer, count: int, gaps: int, tags: int, tags_stage: int
) -> bool:
    """Decide every gap and, given `tags_stage`, put each word's uint16 tag at its start. False on failure.

    Between two `offsets` lie a text and the model's `spacing`. Short texts are decoded together, with BREAKs in those
    spare places, so that their waits for memory overlap.
    """
    job, first = job_at(job_address), 0
    model = model_at(job.model)
    for index in range(count):
        start, end = offsets[index], offsets[index + 1] - model.spacing
        if not job.given_gaps:
            call(model.mark_gaps, (codes + 4 * start, end - start, model.kinds, gaps + start))
        if model.spacing and index + 1 < count and end - first < _JOINED_LENGTH:
            for place in range(end, offsets[index + 1]):
                uint32s(codes)[place], uint8s(gaps)[place] = BREAK, CUT
            continue
        run = job_address, codes + 4 * first, end - first, gaps + first, tags + 2 * first
        if not _decode(*run) or (tags_stage and not call(tags_stage, run)):
            return False
        first = offsets[index + 1]
    return True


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


@kernel
def list_results(job_address: int, codes: int, length: int, gaps: int, spans: int) -> tuple[int, int]:
    """The address and number of the spans that the job asks for, or FAILED. Release any address but `spans`."""
    count, list_terms = list_spans(uint8s(gaps), length, int32s(spans)), job_at(job_address).list_terms
    if not list_terms:
        return spans, count
    terms, room, found = 0, -2, length
    while found > room and found != FAILED:  # A second turn is rare: few texts have more terms than characters.
        release(terms)
        room, terms = found, allocate(8 * found + 8)
        found = call(list_terms, (job_address, codes, gaps, spans, count, terms, room)) if terms else FAILED
    return terms, found


def write_odds(model_address: int, codes: int, offsets_address: int, rows: int, odds: int) -> int:
    """For the texts between int64 `offsets`, the float32 log-odds that a word starts at each character."""
    model, offsets = model_at(model_address), int64s(offsets_address)
    thread, memory = release_gil(), allocate(4 * offsets[rows] + 1)
    is_whole = memory != 0
    for row in range(rows if is_whole else 0):
        at, length = offsets[row], offsets[row + 1] - offsets[row]
        rules, gaps = memory + 2 * length, memory + 3 * length
        call(model.mark_gaps, (codes + 4 * at, length, model.kinds, rules))
        for index in range(length):
            uint8s(gaps)[index] = uint8s(rules)[index]
        if not call(model.decode, (model_address, codes + 4 * at, length, gaps, memory, odds + 4 * at)):
            is_whole = False
            break
        for index in range(length):
            # A joint tagger's odds leave out the transitions, and so may have the other sign than its decision.
            sign, lead = -1 if uint8s(gaps)[index] & VERDICT == JOIN else 1, float32s(odds)[at + index]
            size = max(sign * lead, _LEAST_ODDS) if uint8s(rules)[index] & VERDICT == FREE else _CERTAIN
            float32s(odds)[at + index] = sign * size
    release(memory)
    take_gil(thread)
    if not is_whole:
        raise_failure()
    return 0
