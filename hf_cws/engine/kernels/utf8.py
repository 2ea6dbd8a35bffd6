"""UTF-8 in and UTF-8 out, for Arrow arrays and files. No Python object is touched, so no GIL is held."""

from ...models.text_characters import CODE_POINTS
from ..layout import SLACK
from .compiling import kernel
from .native import Pointer, advance, allocate, int32s, int64s, release, uint8s, uint32s
from .simd import load_16_bytes, store
from .spans import list_spans, settle_gaps

_SPACE, _NEWLINE = b" \n"


@kernel
def _decode(data: Pointer, size: int, codes: Pointer, positions: Pointer) -> int:
    """Write each character's code point and byte offset. Malformed bytes give wrong codes but stay in bounds."""
    count = index = 0
    while index < size:
        lead = data[index] + 0
        positions[count] = index
        if lead >> 4 == 0xE:
            code, index = (
                (lead & 0xF) << 12 | (data[index + 1] & 0x3F) << 6 | data[index + 2] & 0x3F,
                index + 3,
            )
        elif lead < 0xC0:
            code, index = lead, index + 1
        elif lead < 0xE0:
            code, index = (lead & 0x1F) << 6 | data[index + 1] & 0x3F, index + 2
        else:
            code = (lead & 7) << 18 | (data[index + 1] & 0x3F) << 12 | (data[index + 2] & 0x3F) << 6
            code, index = min(code | data[index + 3] & 0x3F, CODE_POINTS - 1), index + 4
        codes[count] = code
        count += 1
    positions[count] = size
    return count


@kernel
def _copy(source: Pointer, target: Pointer, size: int) -> None:
    index = 0
    while index < size:  # One turn for nearly every word.
        store(target, index, load_16_bytes(source, index))
        index += SLACK


def segment_utf8(
    job: int,
    data: int,
    offsets_address: int,
    rows: int,
    longest: int,
    output: int,
    word_ends: int,
    row_ends: int,
) -> int:
    """Segment the texts between `offsets`, of at most `longest` bytes. Returns the bytes written, or -1.

    With `word_ends` (int64 byte offsets) and `row_ends` (int64 word counts), words lie end to end in
    `output`, as in Arrow. If both are 0, each text ends in a newline, and so does its line of spaced words.
    """
    memory = allocate(19 * (longest + 1))
    if not memory:
        return -1
    codes, positions, spans = memory, int32s(memory + 4 * (longest + 1)), int32s(memory + 8 * (longest + 1))
    tags, gaps = memory + 16 * (longest + 1), memory + 18 * (longest + 1)
    offsets, target, written, words = int64s(offsets_address), uint8s(output), 0, 0
    for row in range(rows):
        text = uint8s(data + offsets[row])
        length = _decode(text, offsets[row + 1] - offsets[row] - (not word_ends), uint32s(codes), positions)
        if not settle_gaps(job, codes, length, gaps, tags):
            written = -1
            break
        count = list_spans(uint8s(gaps), length, spans)
        for word in range(count):
            start, end = positions[spans[2 * word]], positions[spans[2 * word + 1]]
            _copy(advance(text, start), advance(target, written), end - start)
            written += end - start
            if word_ends:
                int64s(word_ends)[words + word] = written
            else:
                target[written] = _SPACE
                written += 1
        words += count
        if word_ends:
            int64s(row_ends)[row] = words
        else:
            written += count == 0
            target[written - 1] = _NEWLINE
    release(memory)
    return written
