"""Tell a file's format from its first lines.

Any text splits at whitespace, so `words` is what remains only after every sign of another layout is ruled out.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from .columns import COLUMN_NAMES, FEWEST_CONLL_COLUMNS, fields_of, find_columns, is_comment
from .labels import HAN, POSITION_TAG, are_characters, are_entities, mostly
from .lines import read_words
from .records import TAG_FIELDS, WORD_FIELDS, header_of

TAG_SEPARATORS = {"slash": "/", "underscore": "_", "hash": "#"}
WORD_SEPARATORS = {"bars": "|", "slashes": "/"}
_TAG = re.compile(r"[A-Za-z][^\u3400-\u9fff]*")
_JSON_START = re.compile(r'\s*(?:\[\s*)*[\[{]\s*"\S')
_LEAF = re.compile(r"\([A-Za-z][^\s()]* [^\s()]+\)")
_MARKUP = re.compile(r"</[A-Za-z][\w:]*>|<\??[A-Za-z][\w:]* [\w:]+=")
_COLUMN_NAME = re.compile(r"(?:[a-z_][\w :#.-]*)?", re.ASCII)
_KNOWN_NAMES = {*WORD_FIELDS, *TAG_FIELDS, "text", "sentence", "content", "id", "label"}
_LATIN_OR_DIGIT = re.compile(r"[A-Za-z0-9]")
_JOINED_CELLS = re.compile(r'[^\x00-\x7f][,;"]|[,;"][^\x00-\x7f]')
_FEWEST_FOR_A_PATTERN = 3


def _is_conll_line(line: str) -> bool:
    if line.startswith(("# text", "# sent_id")):
        return True
    fields = fields_of(line)
    # A sentence may start with a number too, but it has no run of columns without Chinese.
    is_wide = fields[0].isdigit() and len(fields) >= FEWEST_CONLL_COLUMNS
    return is_wide and ((line.count("\t") == 9 and "_" in fields) or "".join(fields[4:7]).isascii())


def _has_header(lines: Sequence[str]) -> bool:
    delimiter, names = header_of(lines[0])
    if delimiter == "\t" and COLUMN_NAMES.intersection(names):
        return False  # A word on each line.
    is_named = bool(_KNOWN_NAMES.intersection(names)) or (delimiter != "\t" and len(names) > 1 and " " not in lines[0])
    return is_named and all(map(_COLUMN_NAME.fullmatch, names))


def _separator_format(lines: Sequence[str]) -> str | None:
    tokens = [token for line in lines for token in line.split()]
    for format, separator in TAG_SEPARATORS.items():
        parts = [token.rpartition(separator) for token in tokens]
        tagged = [bool(word and _TAG.fullmatch(tag)) for word, _, tag in parts]
        if mostly(tagged):
            return format
    text = "\n".join(lines)
    for format, separator in WORD_SEPARATORS.items():
        # Unlike 我们/代词 研究/动词, where as many gaps have a space alone.
        marked = len(re.findall(rf"\w *[{separator}] *(?=\w)", text))
        others = len(re.findall(r"\w[^\S\n]+(?=\w)", text))
        if marked > 4 * others and marked >= len(lines) and (marked > 1 or len(tokens) == 1):
            return format
    return None


def _column_format(sample: Sequence[str]) -> str | None:
    rows = [fields_of(line) for line in sample if line.strip() and not is_comment(line)]
    pairs = [row for row in map(str.split, sample) if len(row) == 2]
    is_bmes = [len(row) == 2 and bool(POSITION_TAG.fullmatch(row[1].strip())) for row in rows]
    has_words = not are_characters([token for token, _ in pairs])
    if mostly(is_bmes) and not has_words and not are_entities([label for _, label in pairs]):
        return "bmes"
    if not (found := find_columns(rows)):
        return None
    filled = [bool(line.strip()) for line in "\n".join(sample).strip().split("\n")]
    sentences = 1 + sum(this and not following for this, following in pairwise(filled))
    words = [row[found[0]] for row in rows if len(row) > found[0]]
    if found == (0, None):  # Or it is a word list, or a corpus in which many sentences are one word.
        is_regular = all(len(row) == 1 for row in rows) and 1 < sentences < len(rows)
        return "columns" if is_regular else None
    has_entities = found[1] is not None and are_entities([row[found[1]] for row in rows if len(row) > found[1]])
    if sentences == 1 and found[0] == 0 and not has_entities and not {*"。！？，.!?,"}.intersection(words):
        raise ValueError("looks like a dictionary: it has a word and a tag on each line, but no sentences")
    return "columns"


def _why_not_spaced_words(lines: Sequence[str]) -> str | None:
    rows = [sentence.words for sentence in read_words(enumerate(lines))]

    def nearly_all(verdicts: list[bool], fewest: int = 1) -> bool:
        return len(verdicts) >= fewest and 10 * sum(verdicts) >= 9 * len(verdicts)

    def is_label(token: str) -> bool:
        return bool(_LATIN_OR_DIGIT.search(token)) and not HAN.search(token)

    def alternates(row: list[str]) -> bool:
        halves = (row[::2], row[1::2])
        return len(row) > 3 and any(
            mostly(list(map(is_label, b))) and not any(map(is_label, a)) for a, b in (halves, halves[::-1])
        )

    if not any(map(HAN.search, lines)):
        return None
    if all(len(row) == 1 for row in rows):
        return f"has no spaces between words, as in {lines[0][:30]!r}"
    if nearly_all(
        [len(cells := line.strip().split("\t")) > 1 and " " in "".join(map(str.strip, cells)) for line in lines]
    ):
        return f"has several columns and no header with 'words', as in {lines[0][:30]!r}"
    for end in (0, -1):
        if nearly_all([is_label(row[end]) for row in rows], _FEWEST_FOR_A_PATTERN) or nearly_all(
            [len(row) == 2 and row[1].isdigit() for row in rows], 2
        ):
            return f"has a number or a label beside the text of each line, as in {lines[0][:30]!r}"
        if nearly_all([bool(_JOINED_CELLS.search(row[end])) for row in rows]):
            return f"has quotes or cells, and no header with 'words', as in {lines[0][:30]!r}"
    if nearly_all([alternates(row) for row in rows if len(row) > 3]):
        return f"has a label after each word, as in {lines[0][:30]!r}"
    if nearly_all([len(row) > 1 and row[0] == "".join(row[1:]) for row in rows], 2):
        return f"has each sentence twice, whole and split, as in {lines[0][:30]!r}"
    for line, row in zip(lines, rows, strict=False):
        if len(row) > _FEWEST_FOR_A_PATTERN and HAN.search(line) and _separator_format([line]) in TAG_SEPARATORS:
            return f"has tags on some lines only, as in {line[:30]!r}"
    return None


def recognise(name: str, sample: Sequence[str]) -> str:
    """Go by the majority, so that a malformed line is reported instead of changing the format.

    The ValueError for a layout that we do not read continues a sentence that starts with the file's name.
    """
    if not (lines := [line for line in sample if line.strip()]):
        return "words"
    text = "\n".join(lines)
    if name.lower().endswith(".conllu") or mostly([_is_conll_line(line) for line in lines]):
        return "conllu"
    if _JSON_START.match(text):
        return "json"
    if _has_header(lines):
        return "table"
    if 2 * len(_LEAF.findall(text)) > sum(bool(HAN.search(token)) for token in text.split()):
        return "trees"
    if 10 * sum(bool(_MARKUP.search(line)) for line in lines) >= len(lines):
        raise ValueError("is XML or other markup, which is not read")
    format = _separator_format(lines) or _column_format(sample)
    if format in WORD_SEPARATORS:  # What lies between the marks may not be words alone.
        lines = [line.replace(WORD_SEPARATORS[format], " ") for line in lines]
    if format in (None, *WORD_SEPARATORS) and (problem := _why_not_spaced_words(lines)):
        raise ValueError(problem)
    return format or "words"
