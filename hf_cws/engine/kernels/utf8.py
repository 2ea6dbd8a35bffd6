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
    job_at,
    model_at,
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
from .spans import list_results, settle_texts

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


@kernel
def _write_row(job: int, output: Record, text: Pointer, arrays: Pointer, length: int, written: int, row: int) -> int:
    """Add the words of one settled text. Returns the new number of bytes, or FAILED or NO_ROOM."""
    codes, positions, spans, tags, gaps = arrays
    found, count = list_results(job, codes, length, gaps, spans)
    words = wide(int32s(output.row_ends)[row - 1]) if output.word_ends and row else 0
    if count != FAILED:
        written = _write_words(output, text, int32s(positions), int32s(found), count, written, words)
    if count != FAILED and written >= 0 and output.word_ends:
        _write_details(output, int32s(found), count, uint8s(gaps), uint16s(tags), words)
        int32s(output.row_ends)[row] = words + count
    if found != spans:
        release(found)
    return FAILED if count == FAILED else written


def segment_utf8(job: int, data: int, edges_address: int, rows: int, longest: int, output_address: int) -> int:
    """Segment the texts between int64 `edges`, of at most `longest` bytes. Returns the bytes written, or NO_ROOM.

    If the output is lines, each text ends in a newline too.
    """
    edges, output, spacing = int64s(edges_address), output_at(output_address), model_at(job_at(job).model).spacing
    room = (
        edges[rows] - edges[0] + rows * (spacing + 1)
    )  # A text has no more characters than bytes, and one more position.
    thread, memory = release_gil(), allocate(8 * (rows + 1) + 8 * (longest + 1) + (4 + 4 + 2 + 1) * room)
    offsets, spans = int64s(memory), memory + 8 * (rows + 1)
    codes = spans + 8 * (longest + 1)
    positions, tags, gaps, at = codes + 4 * room, codes + 8 * room, codes + 10 * room, 0
    for row in range(rows if memory else 0):
        size = edges[row + 1] - edges[row] - (not output.word_ends)
        offsets[row] = at
        at += spacing + _decode(
            uint8s(data + edges[row]), size, uint32s(codes + 4 * at), int32s(positions + 4 * (at + row))
        )
        offsets[row + 1] = at
    written = 0 if memory and settle_texts(job, codes, offsets, rows, gaps, tags, job_at(job).tags_stage) else FAILED
    for row in range(rows):
        if written < 0:
            break
        at = offsets[row]
        arrays = codes + 4 * at, positions + 4 * (at + row), spans, tags + 2 * at, gaps + at
        written = _write_row(
            job, output, uint8s(data + edges[row]), arrays, offsets[row + 1] - at - spacing, written, row
        )
    release(memory)
    take_gil(thread)
    if written == FAILED:
        raise_failure()
    return written
