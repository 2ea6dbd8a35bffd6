"""Corpus file formats. A reader turns numbered lines into sentences; a new one goes in READERS and `recognise`."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice

from ...models.text_files import File, display_name, line_error, plain_name, read_lines
from ..schema import Sentence
from .columns import read_bmes, read_columns, read_conllu
from .labels import as_words, mostly, why_not_words
from .lines import Lines, MalformedLine, read_separated, read_tagged, read_words
from .recognising import TAG_SEPARATORS, WORD_SEPARATORS, recognise
from .records import read_json, read_table
from .trees import read_trees

_SNIFFED_LINES = 500

READERS: dict[str, Callable[[Lines], Iterable[Sentence]]] = {
    "words": read_words,
    **{format: partial(read_separated, separator=mark) for format, mark in WORD_SEPARATORS.items()},
    **{format: partial(read_tagged, separator=mark) for format, mark in TAG_SEPARATORS.items()},
    "conllu": read_conllu,
    "columns": read_columns,
    "bmes": read_bmes,
    "trees": read_trees,
    "json": read_json,
    "table": read_table,
}


def _unknown_layout(file: File, problem: object) -> ValueError:
    return ValueError(
        f"{display_name(file)} {problem}. A corpus has a sentence on each line and spaces between words, or another "
        f"layout that --format (format= in Python) names: {', '.join(READERS)}."
    )


def _read(file: File, lines: Iterable[str], format: str | None) -> list[Sentence]:
    sample = list(islice(lines := iter(lines), _SNIFFED_LINES))
    try:
        reader = READERS[format or recognise(plain_name(file), sample)]
    except ValueError as error:
        raise _unknown_layout(file, error) from None
    try:
        sentences = list(reader(enumerate(chain(sample, lines), start=1)))
    except MalformedLine as error:
        raise line_error(file, *error.args) from None
    try:
        return as_words(sentences)
    except ValueError as error:
        raise ValueError(f"{display_name(file)} {error}.") from None


def read_file(file: File, format: str | None = None, encoding: str = "utf-8") -> list[Sentence]:
    """Unless `format` vouches for it, a file whose tokens do not look like words is refused."""
    if format is not None and format not in READERS:
        raise ValueError(f"Unknown corpus format {format!r}; choose from {', '.join(READERS)}, sighan, ctb.")
    sentences = _read(file, read_lines(file, encoding), format)
    if format is None and (problem := why_not_words(sentences)):
        raise _unknown_layout(file, problem)
    return sentences


def read_predictions(file: File, gold: Sequence[Sentence], encoding: str = "utf-8") -> list[Sentence]:
    """A system's output may be cut in any way, however poor. Lines that spell the gold text are plain words."""
    lines = list(read_lines(file, encoding))
    plain = list(read_words(enumerate(lines)))
    if mostly([row.text == "".join(other.text.split()) for row, other in zip(plain, gold, strict=False)]):
        return plain
    return _read(file, lines, None)


def read_word_list(file: File, encoding: str = "utf-8") -> set[str]:
    return {line.strip() for line in read_lines(file, encoding)}
