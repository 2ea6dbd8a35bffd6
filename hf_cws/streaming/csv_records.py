"""Find the records of a CSV or TSV file, so that each can be written back byte for byte."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..models.text_files import MAX_TEXT_LENGTH, File, display_name
from .string_arrays import Strings

_RETURN, _NEWLINE = b"\r\n"
_LINE_END = re.compile(rb"[\r\n]")


class Records(NamedTuple):
    """`pieces` is each record, and then its line end. `regular` is the same records for a CSV parser."""

    pieces: Strings
    regular: bytes


@cache
def _cell_with_quote(separator: str) -> re.Pattern[bytes]:
    """A cell that starts with a quote. It is quoted, or not yet closed, or text such as `"你好"他说`."""
    ends = re.escape(separator) + r"\r\n"
    quoted = rf'(?:[^"]++|"")*+(?:(?P<closed>"(?=[{ends}]))|(?P<open>"?\Z))'
    return re.compile(rf'"(?<![^{ends}]")(?:{quoted}|[^{ends}]*+)'.encode())


def _spans_rows(data: bytes, start: int, end: int, width: int) -> bool | None:
    """Most TSV has no quoting, so a stray quote may pair with one in a later cell. None if it is too soon to say.

    That is so if the quotes enclose a tab, and each line that they touch is a whole row with no other quote.
    """
    if data.find(b"\t", start, end) < 0:
        return False
    if not (line_end := _LINE_END.search(data, end)):
        return None
    before, after = data[data.rfind(b"\n", 0, start) + 1 : start], data[end : line_end.start()]
    lines = filter(None, (before + data[start:end] + after).splitlines())
    return b'"' not in before + after and all(line.count(b"\t") == width - 1 for line in lines)


def _whole_records(data: bytes, separator: str, width: int, is_last: bool) -> Records:
    """As many records as are known to be whole."""
    pattern, spans, strays, limit = _cell_with_quote(separator), [0, 0], [], len(data)
    while (quote := data.find(b'"', spans[-1])) >= 0 and (match := pattern.search(data, quote)):
        start, end = match.span()
        is_stray = match.lastgroup != "closed" or (separator == "\t" and _spans_rows(data, start, end, width))
        if (match.lastgroup == "open" or is_stray is None) and not is_last:
            limit = start
            break
        if is_stray:
            end = start + len(re.split(rf"[{re.escape(separator)}\r\n]".encode(), data[start:end], maxsplit=1)[0])
            strays.append((start, end))
        spans += start, end
    codes = np.frombuffer(data, np.uint8)
    limit -= not is_last and limit == len(data) and data.endswith(b"\r")  # Its newline may be on the way.
    breaks = np.flatnonzero((codes[:limit] == _NEWLINE) | (codes[:limit] == _RETURN))
    breaks = breaks[np.searchsorted(spans, breaks, "right") % 2 == 0]
    is_second = (codes[breaks] == _NEWLINE) & (codes[breaks - 1] == _RETURN) & (breaks > 0)
    edges = np.column_stack([breaks[~is_second], breaks[~np.roll(is_second, -1)] + 1])
    offsets = np.append(0, edges)
    # A parser would drop the quotes of text such as `"你好"他说`, so it gets that cell quoted.
    parts: list[bytes] = []
    done = 0
    for start, end in (span for span in strays if span[0] < offsets[-1]):
        parts += data[done:start], b'"', data[start:end].replace(b'"', b'""'), b'"'
        done = end
    return Records(Strings(codes[: offsets[-1]], offsets), b"".join([*parts, data[done : offsets[-1]]]))


def split_records(texts: Iterable[str], separator: str, width: int, file: File) -> Iterator[Records]:
    """Runs of whole records of `width` cells, from pieces of text that end anywhere."""
    waiting: list[bytes] = []
    size = tried = length = 0
    for text in chain(texts, [None]):
        waiting.append((text or "").encode())
        size, length = size + len(waiting[-1]), length + len(text or "")
        if text is not None and size < 2 * tried and length <= MAX_TEXT_LENGTH:  # A long record is not read each time.
            continue
        data = b"".join(waiting)
        data += b"\n" * (text is None and data[-1:] not in b"\r\n")
        records = _whole_records(data, separator, width, is_last=text is None)
        waiting = [data[len(records.pieces.data) :]]
        size = tried = len(waiting[0])
        if (length := len(waiting[0].decode())) > MAX_TEXT_LENGTH:
            problem = f"a row of over {MAX_TEXT_LENGTH:,} characters, or a quote that is never closed"
            raise ValueError(f"{display_name(file)} has {problem}.")
        if len(records.pieces):
            yield records
