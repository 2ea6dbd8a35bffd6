"""UTF-8 in and UTF-8 out, for Arrow arrays and files. No Python object is touched, so the GIL is let go."""

from ...models.text_characters import CODE_POINTS
from ...models.text_rules import CUT, VERDICT
from ..layout import FAILED, NO_ROOM, SLACK
from .compiling import kernel
from .failures import raise_failure
from .native import (
    Pointer,
    Record,
    advance,
    allocate,
    int32s,
    int64s,
    output_at,
    release,
    release_gil,
    take_gil,
    uint8s,
    uint16s,
    uint32s,
    wide,
)
from .simd import load_16_bytes, store
from .spans import list_results, settle_text

_SPACE, _NEWLINE = b" \n"


@kernel
def _decode(data: Pointer, size: int, codes: Pointer, positions: Pointer) -> int:
    """Write each character's code point and byte offset. Malformed bytes give wrong codes but stay in bounds."""
    count = index = 0
    while index < size:
        lead = wide(data[index])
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


@kernel
def _write_words(
    output: Record, text: Pointer, positions: Pointer, spans: Pointer, count: int, written: int, words: int
) -> int:
    """Add one text's words to the `words` in `written` bytes so far. Returns the new number of bytes, or NO_ROOM."""
    target, word_ends, room = uint8s(output.data), output.word_ends, output.data_room
    if words + count > output.word_room or written >= room:
        return NO_ROOM
    for word in range(count):
        start, end = positions[spans[2 * word]], positions[spans[2 * word + 1]]
        if written + end - start >= room:
            return NO_ROOM
        _copy(advance(text, start), advance(target, written), end - start)
        written += end - start
        if word_ends:
            int32s(word_ends)[words + word] = written
        else:
            target[written] = _SPACE
            written += 1
    if not word_ends:
        written += count == 0
        target[written - 1] = _NEWLINE
    return written


@kernel
def _write_details(output: Record, spans: Pointer, count: int, gaps: Pointer, tags: Pointer, words: int) -> None:
    for index in range(2 * count if output.spans else 0):
        int32s(output.spans)[2 * words + index] = spans[index]
    tag = 0
    for word in range(count if output.tags else 0):
        tag = wide(tags[spans[2 * word]]) if gaps[spans[2 * word]] & VERDICT == CUT else tag
        uint16s(output.tags)[words + word] = tag


def segment_utf8(job: int, data: int, offsets_address: int, rows: int, longest: int, output_address: int) -> int:
    """Segment the texts between int64 `offsets`, of at most `longest` bytes. Returns the bytes written, or NO_ROOM.

    If the output is lines, each text ends in a newline too.
    """
    room = longest + 1  # A text has no more characters than bytes.
    thread, codes = release_gil(), allocate((4 + 4 + 8 + 2 + 1) * room)
    positions, spans, tags, gaps = int32s(codes + 4 * room), codes + 8 * room, codes + 16 * room, codes + 18 * room
    offsets, output, written, words = int64s(offsets_address), output_at(output_address), 0 if codes else FAILED, 0
    for row in range(rows if codes else 0):
        text = uint8s(data + offsets[row])
        length = _decode(text, offsets[row + 1] - offsets[row] - (not output.word_ends), uint32s(codes), positions)
        found, count = spans, FAILED
        if settle_text(job, codes, length, gaps, tags):
            found, count = list_results(job, codes, length, gaps, spans)
        written = (
            FAILED if count == FAILED else _write_words(output, text, positions, int32s(found), count, written, words)
        )
        if written >= 0 and output.word_ends:
            _write_details(output, int32s(found), count, uint8s(gaps), uint16s(tags), words)
            int32s(output.row_ends)[row] = words = words + count
        if found != spans:
            release(found)
        if written < 0:
            break
    release(codes)
    take_gil(thread)
    if written == FAILED:
        raise_failure()
    return written
