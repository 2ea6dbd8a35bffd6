"""Formats with a word or a character on each line, and a blank line between sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ..schema import Sentence
from .labels import HAN, POSITION_TAG, are_entities, are_positions, join_characters, mostly
from .lines import Lines, MalformedLine

Block = list[tuple[int, str]]

# CoNLL-X without its last two columns has the fewest; CoNLL 2009 adds one for each predicate.
FEWEST_CONLL_COLUMNS = 8
COLUMN_NAMES = {"word", "token", "form", "char", "character"}
_LABEL = re.compile(r"[a-z]{1,5}\d?|[A-Z][a-z]{1,2}\d?|[A-Z][A-Z_$]*\d?|[BMIES][-_]\S+|\w+-[BMIES]")
_COMMENT = re.compile(r"#\s*[A-Za-z_]+(?:[\w ]*=| document|$)|-DOCSTART-")
_SAMPLED_SENTENCES = 50


def _blocks(lines: Lines) -> Iterator[Block]:
    block = []
    for number, line in chain(lines, [(0, "")]):
        if line.strip():
            block.append((number, line))
        elif block:
            yield block
            block = []


def fields_of(line: str) -> list[str]:
    """Only a file with tabs between its columns can have a space in a word."""
    return line.split("\t") if "\t" in (line := line.strip()) else line.split()


def read_conllu(lines: Lines) -> Iterator[Sentence]:
    """Also CoNLL-X and CoNLL 2009. Tags are XPOS, or UPOS where a sentence has no XPOS."""
    for block in _blocks(lines):
        text = None
        rows: list[list[str]] = []
        for number, line in block:
            if line.startswith("#"):
                key, _, value = line[1:].partition("=")
                text = value.strip() if key.strip() == "text" else text
                continue
            columns = fields_of(line)
            width = len(rows[0]) if rows else max(len(columns), FEWEST_CONLL_COLUMNS)
            if len(columns) != width:
                raise MalformedLine(number, f"expected {width} columns, found {len(columns)}")
            if columns[0].isdigit():  # The others are ranges (1-2) and empty nodes (1.1).
                rows.append(columns)
        if not rows:
            continue
        words = [row[1] for row in rows]
        tag_columns = ([row[column] for row in rows] for column in (4, 3))
        tags = next((tags for tags in tag_columns if set(tags) != {"_"}), [])
        try:
            yield Sentence(text or "".join(words), words, tags).checked()
        except ValueError as error:
            raise MalformedLine(block[0][0], error) from None


def read_bmes(lines: Lines) -> Iterator[Sentence]:
    """A character and its tag on each line: B/M/E/S or B/I, perhaps with a POS as in B-NN."""
    for block in _blocks(lines):
        rows = [line.split() for _, line in block]
        for (number, line), row in zip(block, rows, strict=True):
            if len(row) != 2 or not POSITION_TAG.fullmatch(row[1]):
                raise MalformedLine(number, f"expected a character and B, M, E or S, found {line[:40]!r}")
        yield join_characters([row[0] for row in rows], [row[1] for row in rows], [number for number, _ in block])


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line)) and not _LABEL.fullmatch(line[1:].strip())


def find_columns(rows: Sequence[Sequence[str]]) -> tuple[int, int | None] | None:
    """Which column holds the words and which their labels, or None if these rows are not such columns."""
    widths = [len(row) for row in rows]
    width = max(set(widths), key=widths.count, default=0)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    chinese = [index for index, column in enumerate(columns) if any(map(HAN.search, column))]
    if not (chinese and mostly([count == width for count in widths])):
        return None
    first, words = chinese[0], columns[chinese[0]]
    is_lemma = {index: mostly(list(map(str.__eq__, words, columns[index], strict=True))) for index in chinese}
    if not all(is_lemma.values()):
        return None
    labels = []
    for index in (*range(first + 1, width), *range(first)):
        if mostly([bool(_LABEL.fullmatch(field)) for field in columns[index]]):
            labels.append(index)
        elif index not in is_lemma and set(columns[index]) != {"_"}:
            break  # What follows a head's number is a relation, not a tag.
    # The positions of characters say most, and entities least.
    labels.sort(key=lambda index: (are_entities(columns[index]), not are_positions(words, columns[index])))
    if labels:
        return first, labels[0]
    is_numbered = first == 1 and columns[0][:2] in (("0", "1"), ("1", "2"))
    return (first, None) if width == 1 or (is_numbered and width == 2) else None


def read_columns(lines: Lines) -> Iterator[Sentence]:
    """A word on each line, perhaps with its number before it and its tag after it. Other columns are dropped."""
    blocks = _blocks((number, line) for number, line in lines if not is_comment(line))
    if not (sample := list(islice(blocks, _SAMPLED_SENTENCES))):
        return
    if COLUMN_NAMES.intersection(sample[0][0][1].lower().split()) and not HAN.search(sample[0][0][1]):
        del sample[0][0]
    rows = [fields_of(line) for block in sample for _, line in block]
    if not (found := find_columns(rows)):
        raise MalformedLine(1, "expected a word on each line, alone or with its tag")
    (word, label), width = found, len(rows[0])
    for block in filter(None, chain(sample, blocks)):
        rows = [[field.strip() for field in fields_of(line)] for _, line in block]
        for (number, line), row in zip(block, rows, strict=True):
            # Some layouts have a column for each predicate of the sentence.
            if not all(row) or len(row) != (width if width < FEWEST_CONLL_COLUMNS else max(len(rows[0]), width // 2)):
                raise MalformedLine(number, f"expected {width} column(s), found {line[:40]!r}")
        yield Sentence.from_words([row[word] for row in rows], [] if label is None else [row[label] for row in rows])
