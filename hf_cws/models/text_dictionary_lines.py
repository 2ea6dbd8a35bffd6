"""Read one line of a dictionary, given the file's layout."""

import re
from collections.abc import Callable
from itertools import takewhile

from .text_dictionary_fields import HAN, KNOWN_TAGS, TAG, as_count, is_attribute, is_reading
from .text_dictionary_layout import SEPARATORS, Layout, split_cells, unquoted

# A count of 0 is jieba's order to split the word. Any other format's 0 is given as None.
Entry = tuple[str, float | None, str | None]
Complain = Callable[[str], object]

_WITH_COUNT = re.compile(rf"(.*?\S) +([0-9]+(?:\.[0-9]+)?)(?: +({TAG.pattern}))?")
_WITH_PAIRS = re.compile(r"(.*?\S +[A-Za-z]\w*) +([0-9]+)(?: +[A-Za-z]\w* +[0-9]+)++")
_ODD_COUNT = re.compile(r"[^\w\s]*\d[\dOol\W]*|\d+(?:\.\d+)?[eE][+-]?\d+")
_MISTYPED_COUNT = re.compile(r"\S*\d\S*")
_TRAILING_COMMENT = re.compile(r"(?<=\s)(?:#(?:\s|$)|#[^!-~][^#]*$|//).*")
_SPACES = str.maketrans("\u3000\u00a0", "  ")
_JOINED_TAG = re.compile(rf"(.*{HAN.pattern})[_#(（]([a-z]+)[)）]?")
_MISSING = frozenset({"NA", "NaN", "nan", "NULL", "null", "None"})
_END_OF_A_MODEL_NAME = re.compile(r"[A-Z]+\d+[A-Z]*|(?i:pro|plus|max|ultra|mini|lite|air)")
_LETTER_FIRST = re.compile(r"[^\W\d_]|['(\[]")


def _split_tag(text: str, layout: Layout) -> tuple[str, str | None]:
    """Both "machine learning" and "维生素 C" are words; "云计算 NN", "云计算 产品" and "iPhone nz" have tags."""
    word, _, last = text.rpartition(" ")
    if not (word := word.rstrip()) or not TAG.fullmatch(last) or _END_OF_A_MODEL_NAME.fullmatch(last):
        return text, None
    if last.isascii():
        is_tag = last in KNOWN_TAGS or (not word[-1].isascii() and (last.islower() or (last.isupper() and last[1:])))
    else:
        is_tag = _is_chinese_tag(word, last, layout)
    return (word, last) if is_tag else (text, None)


def _is_chinese_tag(word: str, field: str, layout: Layout) -> bool:
    """After Latin letters, as in "Python 教程", it must be a tag on other lines too."""
    return bool(HAN.match(field) and HAN.search(word)) or field in layout.chinese_tags


def _without_slash_tag(entry: Entry, layout: Layout) -> Entry:
    """ "云计算/nz" has a tag. "TCP/IP", "米/s" and "和/或" are words, unless the file is one of word/tag."""
    word, _, tag = entry[0].rpartition("/")
    if entry[2] or not word.strip() or not TAG.fullmatch(tag):
        return entry
    if word.isascii():
        is_tag = tag in KNOWN_TAGS and (layout.has_slash_tags or (tag[0] == "n" and len(tag) > 1))
    else:
        is_sure = tag in ("n", "v", "a") or (len(tag) > 1 and (tag in KNOWN_TAGS or tag[0] == "n" or tag.isupper()))
        is_tag = layout.has_slash_tags or (is_sure and tag.isascii())
    return (word.strip(), entry[1], tag) if is_tag else entry


def _from_looks(word: str, cells: list[str], layout: Layout, complain: Complain) -> Entry:
    """The first count and the first tag among a word's other cells."""
    count = tag = None
    for cell in filter(None, cells):
        if (number := as_count(cell)) is not None:
            count = number if count is None else count
        elif cell in KNOWN_TAGS:
            tag = tag if tag in KNOWN_TAGS else cell
        elif is_reading(word, cell, even_bare=layout.has_readings):
            continue
        elif TAG.fullmatch(cell):
            tag = tag or (None if layout.has_readings and cell.isascii() and cell.islower() else cell)
        elif len(parts := cell.split()) > 1 and all(map(is_attribute, parts)):  # A tab, then spaces.
            return _from_looks(word, [*parts, *(other for other in cells if other != cell)], layout, complain)
        elif count is None and _MISTYPED_COUNT.fullmatch(cell):
            complain(f"{cell[:20]!r} is not a count, so {word[:20]} has none")
    return word, count or None, tag


def _from_cells(cells: list[str], layout: Layout, complain: Complain) -> Entry:
    def cell(index: int | None) -> str:
        return cells[index] if index is not None and index < len(cells) else ""

    cells = ["" if text in _MISSING and at != layout.word_column else text for at, text in enumerate(cells)]
    word = cell(index := layout.word_column)
    if not word and not layout.header_lines and len(filled := [*filter(None, cells)]) > 0:  # An indented line.
        word = "" if is_attribute(filled[0]) else cells[index := cells.index(filled[0])]
    if not word and any(cells):
        complain("there is no word")
    if layout.named_columns is None:
        before = [text for text in cells[:index] if is_attribute(text) or HAN.search(text)]  # No codes or glosses.
        return _from_looks(word, cells[index + 1 :] + before, layout, complain)
    count, tag = map(cell, layout.named_columns)
    if count and as_count(count) is None:
        complain(f"{count[:20]!r} is not a count, so {word[:20]} has none")
    return word, as_count(count) or None, "_".join(tag.split()) or None


def _after_reading(word: str, fields: list[str], layout: Layout) -> list[str] | None:
    """The fields that follow the word's reading, or None if it has none."""
    size = len([*takewhile(lambda field: _LETTER_FIRST.match(field) and not HAN.search(field), fields)])
    for end in (size, size - 1):  # A tag may follow.
        if 0 < end <= len(word) and is_reading(word, " ".join(fields[:end]), even_bare=layout.has_readings):
            return fields[end:]
    # In a list of readings, that of 阿Q正传 or 一会儿 is one too.
    return (
        fields[size:] if layout.has_readings and size and fields[0] not in KNOWN_TAGS and not word.isascii() else None
    )


def _from_spaces(line: str, layout: Layout, complain: Complain) -> Entry:
    """jieba's `word [count] [tag]`, in which the word may hold spaces; HanLP's pairs; and a word with its reading."""
    word, *fields = line.split()
    if not fields:
        return unquoted(word), None, None
    if line[0] == '"' and (end := line.find('" ', 1)) > 0:
        return _from_looks(line[1:end], split_cells(line[end + 1 :], None), layout, complain)
    if line[0] == line[-1] == '"':
        return unquoted(line), None, None
    if (rest := _after_reading(word, fields, layout)) is not None:
        return _from_looks(word, rest, layout, complain)
    if (match := _WITH_PAIRS.fullmatch(line)) and (split := _split_tag(match[1], layout))[1]:
        return split[0], float(match[2]) or None, split[1]
    if match := _WITH_COUNT.fullmatch(line):
        head, count, tag = match.groups()
        number = float(count) or (None if "." in count else 0)  # 0.0 is a weight, and none of jieba's.
        if tag is None:
            head, tag = _split_tag(head, layout)  # HanLP puts the tag first.
            return head, (number or None) if tag else number, tag
        if _END_OF_A_MODEL_NAME.fullmatch(tag) and tag.isalpha():
            return line, None, None
        if tag.isascii() or _is_chinese_tag(head, tag, layout):
            return head, number, tag
    if HAN.match(word[-1]) and (fields[0] in KNOWN_TAGS or _ODD_COUNT.fullmatch(fields[0])):
        return _from_looks(word, fields, layout, complain)
    if len(fields) > 1 and all(map(HAN.match, (word, *fields))):
        complain("several words are read as one with spaces in it; give each a line")
        return line, None, None
    word, tag = _split_tag(line, layout)
    return word, None, tag


def _own_cells(line: str) -> list[str] | None:
    """The cells of a line that has commas or the like where the rest of its file has none."""
    for separator in filter(line.__contains__, SEPARATORS[1:] + ":：="):
        word, *rest = cells = split_cells(line, separator)
        if (
            rest
            and word
            and not word[-1].isdigit()
            and all(map(is_attribute, rest))
            and (all(rest) or not word.isascii())
        ):
            return cells if separator not in ":：=" or not word.isascii() else None
    return None


def parse_line(line: str, layout: Layout, complain: Complain) -> Entry:
    """A line's word, count and tag. The word is empty if the line has none."""
    if ("#" in line or "//" in line) and '"' not in line:
        line = _TRAILING_COMMENT.sub("", line)
    if layout.separator not in (None, "\t") and (layout.separator in line or layout.header_lines):
        entry = _from_cells(split_cells(line, layout.separator), layout, complain)
    elif "\t" in line.strip() or (layout.header_lines and layout.separator):
        entry = _from_cells(split_cells(line, "\t"), layout, complain)
    elif layout.word_column:
        entry = _from_cells(split_cells(line, None), layout, complain)
    elif cells := _own_cells(line):
        entry = _from_looks(cells[0], cells[1:], layout, complain)
    elif "\t" in line.lstrip() and (line.isascii() or not any(map(is_attribute, line.split()))):
        entry = unquoted(line), None, None  # The tab ends a word with spaces. After "云计算 5 nz" it is a stray.
    elif layout.header_lines and len(line.split()) > 1 and layout.named_columns == (None, None):
        entry = _from_cells(split_cells(line, None), layout, complain)
    else:
        entry = _from_spaces(line.translate(_SPACES).strip(), layout, complain)
    if entry[1] == 0 and not layout.could_be_jiebas:
        entry = entry[0], None, entry[2]
    if (joined := _JOINED_TAG.fullmatch(entry[0])) and joined[2] in KNOWN_TAGS and not entry[2]:
        return joined[1], entry[1], joined[2]
    return _without_slash_tag(entry, layout) if "/" in entry[0] else entry
