"""Split text into sentences, by its punctuation alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_STOPS = "。｡！？!?‼⁇⁈⁉"
_PERIODS = ".．"
_CLOSERS = "”’」』｣﹂﹄〞＂'）)】〕］\\]》〉"
_TRAILERS = "~～\ufe0e\ufe0f"
# The leading class lets the search skip ordinary characters quickly.
_MARKS = re.compile(
    rf"""[{_STOPS}{_PERIODS}…《〈（(【](?:
        (?<=[《〈])[^《》〈〉]{{0,80}}+[》〉]
        | (?<=[（(【])[^（()）【】。]{{0,80}}+[）)】]
        | (?<![《〈（(【])(?P<stops>[{_STOPS}{_PERIODS}…{_TRAILERS}]*+)
    )""",
    re.VERBOSE,
)
_ANY_END = re.compile(f"[{_STOPS}{_PERIODS}…]")
_TAIL = re.compile(rf"(?:[{_CLOSERS}]++[{_STOPS}{_PERIODS}…{_TRAILERS}]*+)*+")
_GOES_ON = re.compile(r"\s*+[，,、；;：:]")
_GOES_ON_AFTER_QUOTE = re.compile(r"的(?!确|確)|之[类類]|等(?![到了一等])|[这這那](?:句|[样樣]的)|地[一喊叫说說问問]")
_NEW_START = re.compile(r"\s++[^a-z]|[“「『]")
_LABEL = re.compile(r"\s{0,40}+(?:[\d.．]{1,12}|[一二三四五六七八九十]{1,3}|[IVXivx]{1,5})")
_ABBREVIATION = re.compile(r"(?<![A-Za-z])(?:[A-Za-z]|Mr|Mrs|Ms|Dr|Prof|St|Jr|No|Vol|Fig|Inc|Ltd|Co|vs|al|pp)\Z")


class Sentence(NamedTuple):
    """A sentence with `text[start:end] == sentence.text`."""

    text: str
    start: int
    end: int


def _is_alphanumeric(character: str) -> bool:
    """A letter or digit, of either width, that is not a Han character."""
    return character.isalnum() and not "\u3000" <= character < "\uff00"


def _weak_marks_end(line: str, start: int, first: int, last: int, end: int) -> bool:
    """Whether `line[first:last]`, which is ASCII marks, periods or an ellipsis, ends the sentence from `start`."""
    marks, before, after = line[first:last], line[first - 1 : first], line[last : last + 1]
    if "!" in marks or "?" in marks:  # They also occur inside URLs and code.
        return not (before.isascii() and after.isascii() and after.strip() and end == last)
    if len(marks) > 1 or marks == "…":
        return end > last or bool(_NEW_START.match(line, end))
    if _LABEL.fullmatch(line, start, first) or _ABBREVIATION.search(line, max(first - 4, 0), first):
        return False
    if end > last or _NEW_START.match(line, end):
        return True
    # Between Han characters it may be the dot in a foreign name, unless this writer ends sentences with it.
    return not _is_alphanumeric(after) and line.endswith(marks)


def _ends(line: str) -> Iterator[int]:
    start = quotes = counted = 0
    for match in _MARKS.finditer(line):
        first, last = match.span()
        if match.lastgroup is None or first < start or last == len(line):
            continue
        end = last
        if line[last] == '"':  # A straight quote closes if one is open.
            quotes, counted = quotes + line.count('"', counted, last), last
            end += quotes % 2
        end = _TAIL.match(line, end).end()  # type: ignore[union-attr]
        if _GOES_ON.match(line, end) or (end > last and _GOES_ON_AFTER_QUOTE.match(line, end)):
            continue
        if match[0].strip("!?.．…") or _weak_marks_end(line, start, first, last, end):
            yield (start := end)


def sentences(text: str) -> list[Sentence]:
    """The sentences of `text`, with offsets. Together they hold every character but the whitespace between them.

    A sentence ends at a line break, or at 。！？ and the closing quotes and brackets that follow. It goes on past
    marks inside a title, a short aside, a number or a URL, and past a quotation that a comma or 的 follows.
    """
    if not isinstance(text, str):
        raise TypeError(f"sentences() takes one str, not {type(text).__name__}.")
    found, offset = [], 0
    for whole_line in text.splitlines(keepends=True):
        line, start = whole_line.rstrip(), 0
        may_split = _ANY_END.search(line, 0, len(line) - 1)
        for end in (*_ends(line), len(line)) if may_split else (len(line),):
            if sentence := line[start:end].lstrip():
                found.append(Sentence(sentence, offset + end - len(sentence), offset + end))
            start = end
        offset += len(whole_line)
    return found
