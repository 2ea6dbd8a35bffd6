"""Tell a file's format from its first lines.

Any text splits at whitespace, so `words` is what remains only after every sign of another layout is ruled out.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from .columns import COLUMN_NAMES, FEWEST_CONLL_COLUMNS, fields_of, find_columns, is_comment
from .labels import HAN, POSITION_TAG, are_characters, are_entities, mostly
from .lines import read_words
from .records import TAG_FIELDS, WORD_FIELDS, header_index, header_of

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
_LIST_ITEM = re.compile(r"\s*\d+\s*[.．、)）]")
_FEWEST_ROWS = 10


def _is_conll_line(line: str) -> bool:
    if line.startswith(("# text", "# sent_id")):
        return True
    fields = fields_of(line)
    # A sentence may start with a number too, but it has no run of columns without Chinese.
    is_wide = fields[0].isdigit() and len(fields) >= FEWEST_CONLL_COLUMNS
    return is_wide and ((line.count("\t") == 9 and "_" in fields) or "".join(fields[4:7]).isascii())


def _has_header(lines: Sequence[str]) -> bool:
    delimiter, names = header_of(header := lines[header_index(lines)])
    if delimiter == "\t" and COLUMN_NAMES.intersection(names):
        return False  # A word on each line.
    is_named = bool(_KNOWN_NAMES.intersection(names)) or (delimiter != "\t" and len(names) > 1 and " " not in header)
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


def _is_label(token: str) -> bool:
    return bool(_LATIN_OR_DIGIT.search(token)) and not HAN.search(token)


def _has_cells(line: str, words: list[str]) -> bool:
    return "\t" in line.strip() and " " in "".join(map(str.strip, line.split("\t")))


def _is_dictionary_entry(line: str, words: list[str]) -> bool:
    return any(map(str.isdigit, words[1:])) and not HAN.search("".join(words[1:]))


def _has_labels_between(line: str, words: list[str]) -> bool:
    even, odd = ([token.isascii() and token[0].isalpha() for token in words[start::2]] for start in (0, 1))
    return len(words) % 2 == 0 and ((all(odd) and not any(even)) or (all(even) and not any(odd)))


# What nearly every line of another layout shows, and on how many lines it stops being chance.
_SIGNS: list[tuple[str, int, Callable[[str, list[str]], bool]]] = [
    ("has no spaces between words", 1, lambda line, words: len(words) == 1),
    ("looks like a dictionary, with a number or a label after each word", 2, _is_dictionary_entry),
    ("has several columns and no header with 'words'", 1, _has_cells),
    ("has a number or a label before each line", 3, lambda line, w: _is_label(w[0]) and not _LIST_ITEM.match(line)),
    ("has a label after each word", 2, lambda line, words: len(words) > 2 and _has_labels_between(line, words)),
    ("has a number or a label after each line", 3, lambda line, words: _is_label(words[-1])),
    (
        "has quotes or cells, and no header with 'words'",
        1,
        lambda line, w: any(map(_JOINED_CELLS.search, (w[0], w[-1]))),
    ),
    ("has each sentence twice, whole and split", 2, lambda line, words: words[0] == "".join(words[1:])),
]


def _why_not_spaced_words(lines: Sequence[str]) -> str | None:
    rows = [(line, sentence.words) for line in lines for sentence in read_words([(0, line)]) if HAN.search(line)]
    for problem, fewest, shows in _SIGNS:
        found = [line for line, words in rows if shows(line, words)]
        if len(found) >= fewest and 10 * len(found) >= 9 * len(rows):
            return f"{problem}, as in {found[0][:30]!r}"
    for line, words in rows:
        if len(words) > 3 and _separator_format([line]) in TAG_SEPARATORS:
            return f"has tags on some lines only, as in {line[:30]!r}"
    pairs = zip(lines[::2], lines[1::2], strict=False)
    if mostly(
        [tags.isascii() and not line.isascii() and len(line.split()) == len(tags.split()) for line, tags in pairs]
    ):
        return f"has a line of labels under each sentence, as in {lines[1][:30]!r}"
    # Sentences differ in length; rows of a word and a class in Chinese do not.
    if len(rows) >= _FEWEST_ROWS and len({len(words) for _, words in rows}) == 1 and len(rows[0][1]) <= 3:
        firsts, lasts = ({words[end] for _, words in rows} for end in (0, -1))
        if 2 * len(lasts) < len(firsts) and all(map(HAN.search, lasts)):
            return f"has a word and its class on each line, as in {rows[0][0][:30]!r}"
    if len(rows) >= _FEWEST_ROWS and not any(HAN.search("".join(words[1:])) for _, words in rows):
        return "looks like a dictionary, with a word on each line"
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
