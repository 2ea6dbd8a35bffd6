"""Corpora with named fields: JSON, tables with a header, and the rows of a dataset."""

import ast
import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..schema import Sentence
from .labels import are_entities, are_positions
from .lines import Lines, MalformedLine

WORD_FIELDS = ("words", "tokens")
TAG_FIELDS = ("pos", "pos_tags", "xpos", "upos")
# These may hold anything. They count only if they show that the tokens are characters.
LABEL_FIELDS = ("labels", "tags", "ner_tags", "label")
_NO_TAG = (None, "", "_")
_MOST_TITLE_LINES = 8
_BLANK = re.compile(r"\s*")

Row = Mapping[str, Any]


def _spread(row: Any) -> Row:
    """A row may be its tokens alone, and a token may be a word, a word and its tag, or an object."""
    row = row if isinstance(row, Mapping) else {"words": row}
    if (field := next((name for name in WORD_FIELDS if name in row), None)) is None:
        raise ValueError(f"it needs a 'words' or 'tokens' field; it has {', '.join(row) or 'none'}")
    tokens = row[field]
    if isinstance(tokens, list) and tokens and all(isinstance(token, Mapping) for token in tokens):
        tags = {name: [token.get(name) for token in tokens] for name in TAG_FIELDS}
        row, tokens = {**row, **tags}, [token.get("text", token.get("word")) for token in tokens]
    elif isinstance(tokens, list) and tokens and all(isinstance(t, list | tuple) and len(t) == 2 for t in tokens):
        row, tokens = {**row, "pos": [tag for _, tag in tokens]}, [word for word, _ in tokens]
    if not (isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)):
        raise ValueError(f"{field!r} must be a list of words")
    return {**row, "words": tokens}


def _tags(row: Row, field: str | None) -> list[str]:
    """Empty unless every word has one."""
    tags = row.get(field or "")
    if field in TAG_FIELDS and tags and not isinstance(tags, list):
        raise ValueError(f"{field!r} must be a list of tags")
    return list(map(str, tags)) if isinstance(tags, list) and not any(tag in _NO_TAG for tag in tags) else []


def _tag_field(rows: list[Row]) -> str | None:
    """One field for the whole corpus, so that two tag sets are never mixed: the first that most rows fill."""
    tokens = [word for row in rows for word in row["words"]]
    for field in LABEL_FIELDS:
        if are_positions(tokens, [label for row in rows for label in _tags(row, field)]):
            return field
    filled = {
        field: sum(isinstance(tags := row.get(field), str) or bool(tags and _tags(row, field)) for row in rows)
        for field in TAG_FIELDS
    }
    if most := max(filled.values()):
        return next(field for field, count in filled.items() if 2 * count > most)
    return next((name for name in LABEL_FIELDS if are_entities([t for row in rows for t in _tags(row, name)])), None)


def read_rows(numbered: Iterable[tuple[int, Any]]) -> list[Sentence]:
    rows, sentences, number = [], [], 0
    try:
        for number, row in numbered:
            rows.append((number, _spread(row)))
        field = _tag_field([row for _, row in rows])
        for number, row in rows:  # noqa: B007 (an error names it)
            sentence = Sentence(str(row.get("text") or "".join(row["words"])), row["words"], _tags(row, field))
            sentences.append(_without_blanks(sentence).checked())
    except ValueError as error:
        raise MalformedLine(number, error) from None
    return [sentence for sentence in sentences if sentence.words]


def _without_blanks(sentence: Sentence) -> Sentence:
    """Other segmenters return whitespace as a token."""
    if not any(map(str.isspace, sentence.words)) or len(sentence.pos) not in (0, len(sentence.words)):
        return sentence
    tags = [tag for word, tag in zip(sentence.words, sentence.pos, strict=False) if not word.isspace()]
    return Sentence(sentence.text, [word for word in sentence.words if not word.isspace()], tags)


def _json_rows(text: str) -> Iterator[tuple[int, Any]]:
    decoder, number, position = json.JSONDecoder(), 1, 0
    while text[position : position + 1]:
        start = _BLANK.match(text, position).end()  # type: ignore[union-attr]
        number += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise MalformedLine(error.lineno, f"not JSON ({error.msg})") from None
        except RecursionError:
            raise MalformedLine(number, "the JSON is nested too deeply") from None
        # Alone in its file, a list of lists or objects is the corpus; among others, it is one sentence.
        is_alone = position == len(text) and not text[:start].strip()
        is_corpus = is_alone and isinstance(value, list) and not _is_one_sentence(value)
        yield from ((number, row) for row in (value if is_corpus else [value]))
        number += text.count("\n", start, position)


def _is_one_sentence(items: list[Any]) -> bool:
    def is_token(item: Any) -> bool:
        match item:
            case [str(word), str(tag)]:
                return tag.isascii() and tag.isalpha() and not word.isascii()
        return isinstance(item, str) and len(item.split()) == 1

    return 2 * sum(map(is_token, items)) > len(items)


def read_json(lines: Lines) -> Iterable[Sentence]:
    """JSON Lines, or one array of sentences."""
    return read_rows(_json_rows("\n".join(line for _, line in lines).rstrip()))


def _cell_items(cell: str) -> Any:
    """pandas writes a list as Python does. Without commas it is NumPy's, whose strings Python would run together."""
    if not cell.startswith(("['", '["', "[(", "[]")):
        return cell.split()
    try:
        if re.search(r"[^\[,\s]'\s+'", cell):
            raise SyntaxError
        return ast.literal_eval(cell)
    except SyntaxError, ValueError, RecursionError:
        raise ValueError(f"expected words with spaces between them, or a list; found {cell[:40]!r}") from None


def header_of(line: str) -> tuple[str, list[str]]:
    """The delimiter and the names."""
    delimiter = max(",\t;", key=line.strip().count)
    return delimiter, [name.strip().strip('"').lower() for name in line.split(delimiter)]


def header_index(lines: Sequence[str]) -> int:
    """A spreadsheet may have a title above its header."""
    named = (index for index, line in enumerate(lines[:_MOST_TITLE_LINES]) if {*WORD_FIELDS} & {*header_of(line)[1]})
    return next(named, 0)


def _table_rows(lines: Lines) -> Iterator[tuple[int, Row]]:
    filled = [(number, line.rstrip(" ")) for number, line in lines if line.strip(" \t,;")]
    if not (filled := filled[header_index([line for _, line in filled]) :]):
        return
    delimiter, names = header_of(filled[0][1])
    reader = csv.reader((line + "\n" for _, line in filled[1:]), delimiter=delimiter, strict=True)
    lists = {*WORD_FIELDS, *TAG_FIELDS, *LABEL_FIELDS}
    try:
        for cells in reader:
            if any(map(str.strip, cells[len(names) :])):
                raise ValueError(f"expected {len(names)} cells, found {len(cells)}")
            row = {name: cell.strip() for name, cell in zip(names, cells + [""] * len(names), strict=False)}
            yield filled[reader.line_num][0], row | {name: _cell_items(row[name]) for name in lists & row.keys()}
    except (csv.Error, ValueError) as error:
        raise MalformedLine(filled[reader.line_num][0], error) from None


def read_table(lines: Lines) -> Iterable[Sentence]:
    """CSV or TSV with a header, and a sentence in each row."""
    return read_rows(_table_rows(lines))
