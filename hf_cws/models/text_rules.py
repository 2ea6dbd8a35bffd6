"""Text rules. Each gives a verdict on the gap before a character, and decoding honours it.

The functions use only integers and indexing: the tokenizer runs them as they stand, and the engine
compiles the same source. `codes` holds `length` code points and `kinds` is `character_kinds()`.

`+ 0` widens a narrow array element to int64 when compiled, so that a variable keeps one type. A named
function would cost the tokenizer a call for each character.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .text_characters import DIGIT, EMOJI, EXTEND, LETTER, NUMERIC, OTHER, PREPEND, REGIONAL, SPACE, SYMBOL

Buffer = Any  # A memoryview here, a pointer in the engine.

FREE = 0  # The model decides.
CUT = 1  # A word starts here.
JOIN = 2  # The word goes on.
BLANK = 3  # This character is whitespace, and in no word.
VERDICT = 3  # The bits that hold one of the four values above.
SEALED = JOIN | 4  # Inside a grapheme cluster, a Latin word or a number: even a user's entry cannot cut it.

_BLANK, _DOT, _COMMA, _COLON, _SLASH, _AT, _HYPHEN, _PLUS, _HASH, _UNDERSCORE, _W = map(ord, " .,:/@-+#_w")
_AMPERSAND = ord("&")
_RAISED_DOT = ord("·")  # A decimal point in older newspapers.
_ZERO_WIDTH_JOINER, _EMOJI_STYLE, _KEYCAP = 0x200D, 0xFE0F, 0x20E3
_WIDE_FIRST, _WIDE_LAST, _WIDE_OFFSET = 0xFF01, 0xFF5E, 0xFEE0
_LOWER_CASE = 0x20
_PERCENT_SIGNS = tuple(map(ord, "%‰"))
_AFTER_NUMBERS = tuple(map(ord, ".℃℉°′″"))  # The dot is that of a list item.
_HAN_NUMERALS = tuple(map(ord, "零〇○一二三四五六七八九十廿卅百"))
_INSIDE_WORDS = tuple(map(ord, "'’\u00ad"))
_OPENERS, _CLOSERS = tuple(map(ord, "([")), tuple(map(ord, ")]"))
_URL_INNER, _URL_FINAL = tuple(map(ord, ".:?!@$*|,;")), tuple(map(ord, "/-_~#&+=%"))
_MAILBOX_PUNCTUATION = tuple(map(ord, ".-_+%"))
_LONGEST_MAILBOX = 64
_LONGEST_LOOSE_WORD = 2  # Such a word may be part of a Chinese one, as in T恤 and 卡拉OK.


def _code_at(codes: Buffer, length: int, index: int) -> int:
    """The code point, with full-width ASCII made narrow; a space past either end."""
    if index < 0 or index >= length:
        return _BLANK
    code = codes[index] + 0
    return code - _WIDE_OFFSET if _WIDE_FIRST <= code <= _WIDE_LAST else code


def _kind_at(codes: Buffer, length: int, kinds: Buffer, index: int) -> int:
    kind = kinds[_code_at(codes, length, index)] + 0
    if kind == DIGIT:
        following = _code_at(codes, length, index + 1)
        if following == _KEYCAP or (following == _EMOJI_STYLE and _code_at(codes, length, index + 2) == _KEYCAP):
            return SYMBOL
    return kind


def _is_alphanumeric(kind: int) -> bool:
    return kind == LETTER or kind == DIGIT


def _count_digits(codes: Buffer, length: int, kinds: Buffer, index: int, step: int) -> int:
    """How many digits, up to four, stand in a row from `index` in the direction `step`."""
    count = 0
    while count < 4 and _kind_at(codes, length, kinds, index + count * step) == DIGIT:
        count += 1
    return count


def _same_width(codes: Buffer, first: int, second: int) -> bool:
    return (_WIDE_FIRST <= codes[first] <= _WIDE_LAST) == (_WIDE_FIRST <= codes[second] <= _WIDE_LAST)


def _date_end(codes: Buffer, length: int, kinds: Buffer, start: int) -> int:
    """The end of a date such as 2023-06-18 or 2023/6/18 at `start`, or 0."""
    end = start + 4
    separator = _code_at(codes, length, end)
    if (separator != _HYPHEN and separator != _SLASH) or _count_digits(codes, length, kinds, start, 1) != 4:
        return 0
    for _ in range(2):
        digits = _count_digits(codes, length, kinds, end + 1, 1)
        if _code_at(codes, length, end) != separator or not 0 < digits <= 2:
            return 0
        end += 1 + digits
    return end


def _connection(codes: Buffer, length: int, kinds: Buffer, index: int, has_letter: bool) -> int:
    """How firmly the punctuation at `index` ties the word before it to what follows."""
    code, following = _code_at(codes, length, index), _kind_at(codes, length, kinds, index + 1)
    if not _is_alphanumeric(following):
        return FREE
    if code == _UNDERSCORE:
        return SEALED
    if following == DIGIT and kinds[codes[index - 1]] == DIGIT:
        if code == _DOT or code == _RAISED_DOT:
            return SEALED
        if _same_width(codes, index - 1, index):  # Between narrow digits, a wide comma is Chinese prose.
            after = _count_digits(codes, length, kinds, index + 1, 1)
            if code == _COMMA and after == 3 and _count_digits(codes, length, kinds, index - 1, -1) <= 3:
                return SEALED
            if code == _COLON and after == 2:
                return JOIN
    if has_letter and following == LETTER and code in _INSIDE_WORDS:
        return SEALED
    if code == _AMPERSAND and following == LETTER and kinds[codes[index - 1]] == LETTER:
        return JOIN
    if (code == _DOT and has_letter) or (code == _HYPHEN and (has_letter or following == LETTER)):
        return JOIN
    return FREE


def _mark_word(codes: Buffer, length: int, kinds: Buffer, gaps: Buffer, start: int) -> tuple[int, int, int]:
    """Join up the Latin word or number at `start`. Returns its end, and the gaps before and after it."""
    has_letter, dots, end, gap = False, 0, start, SEALED
    date_end = _date_end(codes, length, kinds, start)
    while True:
        kind = _kind_at(codes, length, kinds, end)
        if _is_alphanumeric(kind) or kind == EXTEND:
            has_letter = has_letter or kind == LETTER
            gaps[end], gap = gap, SEALED
        else:
            gap = JOIN if end < date_end else _connection(codes, length, kinds, end, has_letter)
            if gap == FREE:
                break
            gaps[end] = gap
            dots += _code_at(codes, length, end) == _DOT
        end += 1
    code = _code_at(codes, length, end)
    if code in _PERCENT_SIGNS and kinds[codes[end - 1]] == DIGIT:
        gaps[end] = SEALED
        return end + 1, CUT, CUT
    if has_letter and (code == _HASH or (code == _PLUS and _code_at(codes, length, end + 1) == _PLUS)):
        suffix = 1 if code == _HASH else 2
        if end - start == 1:  # C# and C++, but not the end of a #hashtag#.
            for index in range(end, end + suffix):
                gaps[index] = JOIN
            return end + suffix, CUT, CUT
    if date_end or dots > 1 or (has_letter and end - start > _LONGEST_LOOSE_WORD):
        return end, CUT, CUT
    return end, CUT if dots else FREE, FREE


def _url_end(codes: Buffer, length: int, kinds: Buffer, start: int, index: int) -> int:
    """Where the URL ends, leaving out the sentence's own punctuation and brackets."""
    end, depth = index, 0
    while index < length:
        code, kind = _code_at(codes, length, index), _kind_at(codes, length, kinds, index)
        if _is_alphanumeric(kind) or kind == EXTEND:
            end = index + 1
        elif not _same_width(codes, start, index):
            break
        elif code in _OPENERS:
            depth += 1
        elif code in _URL_FINAL or (code in _CLOSERS and depth > 0):
            depth -= code in _CLOSERS
            end = index + 1
        elif code not in _URL_INNER or (code == _COMMA and _kind_at(codes, length, kinds, index + 1) != DIGIT):
            break
        index += 1
    return end


def _link_end(codes: Buffer, length: int, kinds: Buffer, start: int, end: int) -> int:
    """The end of the URL or e-mail address that begins with the word [start, end), or 0."""
    code = _code_at(codes, length, end)
    if code == _COLON and _code_at(codes, length, end + 1) == _code_at(codes, length, end + 2) == _SLASH:
        return _url_end(codes, length, kinds, start, end)
    is_www = _code_at(codes, length, start + 3) == _DOT and end > start + 3
    for index in range(start, start + 3):
        is_www = is_www and _code_at(codes, length, index) | _LOWER_CASE == _W
    has_path = False  # As in example.com/docs.
    if code == _SLASH and kinds[codes[end - 1]] == LETTER:
        for index in range(max(start, end - 5), end - 2):
            has_path = has_path or _code_at(codes, length, index) == _DOT
    if is_www or has_path:
        return _url_end(codes, length, kinds, start, end)
    index, at = end, 0
    while at or index < start + _LONGEST_MAILBOX:
        code = _code_at(codes, length, index)
        if code == _AT and not at:
            at = index
        elif _is_alphanumeric(_kind_at(codes, length, kinds, index)):
            end = index + 1
        elif code not in _MAILBOX_PUNCTUATION or (at and (index > end or code not in (_DOT, _HYPHEN))):
            break
        index += 1
    return end if 0 < at < end else 0


def _symbol_gaps(codes: Buffer, length: int, kinds: Buffer, index: int, kind: int) -> tuple[int, int]:
    code, before, after = codes[index], CUT, CUT
    if kind == NUMERIC:
        follows_digit = _kind_at(codes, length, kinds, index - 1) == DIGIT
        if _kind_at(codes, length, kinds, index + 1) == DIGIT:
            before, after = FREE if follows_digit else CUT, FREE
        elif follows_digit and _code_at(codes, length, index) in _AFTER_NUMBERS:
            before = FREE
        elif _code_at(codes, length, index - 1) in _HAN_NUMERALS:  # As in 二．五 and 二十％.
            is_point = _code_at(codes, length, index) == _DOT and _code_at(codes, length, index + 1) in _HAN_NUMERALS
            if is_point or _code_at(codes, length, index) in _PERCENT_SIGNS:
                before, after = FREE, FREE if is_point else CUT
    if index > 0 and codes[index - 1] == code:
        before = FREE
    if index + 1 < length and codes[index + 1] == code:
        after = FREE
    return before, after


def mark_gaps(codes: Buffer, length: int, kinds: Buffer, gaps: Buffer) -> None:
    """Fill `gaps[:length]` with the verdict on the gap before each character."""
    index = link_end = 0
    pending, base = CUT, SPACE  # What the last grapheme cluster demands of the next gap, and its kind.
    while index < length:
        kind = kinds[codes[index]] + 0
        if kind == OTHER or kind == SYMBOL:  # Nearly all of Chinese text, so it has a path without branches.
            gap = CUT if kind == SYMBOL else FREE
            gaps[index] = JOIN if index < link_end else max(pending, gap)
            index += 1
            pending, base = gap, kind
            continue
        kind = _kind_at(codes, length, kinds, index)
        end, before, after = index + 1, CUT, CUT
        inside_link = JOIN if index < link_end else FREE
        if kind == SPACE:
            before, pending = BLANK, FREE
        elif kind == EXTEND and base != SPACE:
            before, after, kind = (
                SEALED,
                FREE if base == PREPEND else pending,
                OTHER if base == PREPEND else base,
            )
        elif kind == PREPEND:
            after = SEALED
        elif kind == EMOJI:
            before = SEALED if base == EMOJI and codes[index - 1] == _ZERO_WIDTH_JOINER else CUT
        elif kind == REGIONAL:
            if _kind_at(codes, length, kinds, end) == REGIONAL:
                gaps[end] = SEALED
                end += 1
        elif _is_alphanumeric(kind):
            end, before, after = _mark_word(codes, length, kinds, gaps, index)
            if base == NUMERIC and kind == DIGIT:
                before = FREE  # It may have a sign.
            if index >= link_end:
                link_end = _link_end(codes, length, kinds, index, end)
                before = CUT if link_end else before
        elif kind != SYMBOL and kind != EXTEND:
            before, after = _symbol_gaps(codes, length, kinds, index, kind)
        gaps[index] = max(pending, before, inside_link)
        index, pending, base = end, CUT if end == link_end else after, kind


def split_constraints(words: Sequence[str]) -> np.ndarray:
    """The verdicts that make the joined text come out as exactly these words, less outer whitespace."""
    gaps = np.full(sum(map(len, words)), BLANK, np.uint8)
    offset = 0
    for word in words:
        start, end = offset + len(word) - len(word.lstrip()), offset + len(word.rstrip())
        if start < end:
            gaps[start:end] = JOIN
            gaps[start] = CUT
        offset += len(word)
    return gaps
