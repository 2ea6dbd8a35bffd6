"""Readers for corpus file formats. Each turns numbered lines into sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from ..models.text_files import File, line_error, plain_name, read_lines
from .schema import Sentence

Lines = Iterable[tuple[int, str]]

_LINE_ID = re.compile(r"\s*\d{8}-\d\d-\d{3}-\d{3}(/m)?(?=\s|$)")
_COMPOUND_START = re.compile(r"\[.+[/_]")
_COMPOUND_END = re.compile(r"[/_][A-Za-z]+(\]/?[A-Za-z]*)$")
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9$-]*")
_POSITION_TAG = re.compile(r"([BMIES])(?:[-_](.+))?", re.IGNORECASE)
_CONLLU_COLUMNS = 10
_SNIFFED_LINES = 200


class MalformedLine(Exception):
    """Raised with the line's number and its problem; `read_file` adds the file's name."""


def read_words(lines: Lines) -> Iterator[Sentence]:
    for _, line in lines:
        if words := line.split():
            yield Sentence.from_words(words)


def _without_compounds(tokens: list[str]) -> list[str]:
    """People's Daily groups the words of a name as [中央/n 电台/n]nt."""
    opened = None
    for index, token in enumerate(tokens):
        if _COMPOUND_START.match(token):
            opened = index
        if opened is not None and (end := _COMPOUND_END.search(token)):
            tokens[index] = token[: end.start(1)]
            tokens[opened], opened = tokens[opened][1:], None
    return tokens


def parse_tagged(number: int, line: str, separator: str) -> Sentence:
    if line_id := _LINE_ID.match(line):
        line = line[line_id.end() :]
    tokens = _without_compounds(line.split()) if "]" in line else line.split()
    parts = [token.rpartition(separator) for token in tokens]
    if separator * 2 in line:  # GSD has the tag "/".
        parts = [(w[:-1], s, s) if not tag and w.endswith(separator) else (w, s, tag) for w, s, tag in parts]
    words, _, tags = zip(*parts, strict=True) if tokens else [()] * 3
    if not (all(words) and all(tags) and "".join(tags).isascii()):
        bad = next(t for t, word, tag in zip(tokens, words, tags, strict=True) if not (word and tag and tag.isascii()))
        raise MalformedLine(number, f"expected word{separator}TAG, found {bad[:40]!r}")
    return Sentence.from_words(words, tags)


def _tagged_reader(separator: str) -> Callable[[Lines], Iterator[Sentence]]:
    def read(lines: Lines) -> Iterator[Sentence]:
        sentences = (parse_tagged(number, line, separator) for number, line in lines)
        return (sentence for sentence in sentences if sentence.words)

    return read


def _blocks(lines: Lines) -> Iterator[list[tuple[int, str]]]:
    block = []
    for number, line in chain(lines, [(0, "")]):
        if line.strip():
            block.append((number, line))
        elif block:
            yield block
            block = []


def read_conllu(lines: Lines) -> Iterator[Sentence]:
    """Tags are XPOS, or UPOS where a sentence has no XPOS."""
    for block in _blocks(lines):
        text, rows = None, []
        for number, line in block:
            if line.startswith("#"):
                key, _, value = line[1:].partition("=")
                text = value.strip() if key.strip() == "text" else text
                continue
            columns = line.strip().split("\t")
            if len(columns) != _CONLLU_COLUMNS:
                raise MalformedLine(number, f"expected 10 tab-separated columns, found {len(columns)}")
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
        words: list[str] = []
        tags: list[str] = []
        previous = "S"
        # With B/I tags alone, a word may end on either.
        unfinished = "BM" if any(line.split()[-1][0] in "MESmes" for _, line in block) else "M"
        for number, line in block:
            fields = line.split()
            tag = _POSITION_TAG.fullmatch(fields[-1])
            if len(fields) != 2 or not tag:
                raise MalformedLine(number, f"expected a character and B, M, E or S, found {line[:40]!r}")
            position = tag[1].upper()
            if position in "BS" and previous not in unfinished:
                words.append(fields[0])
                tags += [tag[2]] if tag[2] else []
            elif position in "MIE" and previous in "BMI":
                words[-1] += fields[0]
            else:
                raise MalformedLine(number, f"{position} cannot follow {previous if words else 'a blank line'}")
            previous = position
        if previous in unfinished:
            raise MalformedLine(number, "the sentence ends inside a word")
        if tags and len(tags) != len(words):
            raise MalformedLine(block[0][0], "only some words of this sentence have a POS")
        yield Sentence.from_words(words, tags)


READERS: dict[str, Callable[[Lines], Iterator[Sentence]]] = {
    "words": read_words,
    "slash": _tagged_reader("/"),
    "underscore": _tagged_reader("_"),
    "conllu": read_conllu,
    "bmes": read_bmes,
}


def _guess_format(name: str, sample: list[str]) -> str:
    """Go by the majority, so that a malformed line is reported instead of changing the format."""

    def mostly(verdicts: list[bool]) -> bool:
        return 2 * sum(verdicts) > len(verdicts)

    rows = [fields for line in sample if (fields := line.split())]
    if name.endswith(".conllu") or mostly([_is_conllu_line(line) for line in sample if line.strip()]):
        return "conllu"
    if mostly([len(row) == 2 and bool(_POSITION_TAG.fullmatch(row[1])) for row in rows]):
        return "bmes"
    for format, separator in (("slash", "/"), ("underscore", "_")):
        parts = [token.rpartition(separator) for row in rows for token in row]
        if mostly([bool(word and _TAG.match(tag)) for word, _, tag in parts]):
            return format
    return "words"


def _is_conllu_line(line: str) -> bool:
    return line.startswith(("# text", "# sent_id")) or (line[0].isdigit() and line.rstrip().count("\t") == 9)


def read_file(file: File, format: str | None = None, encoding: str = "utf-8") -> list[Sentence]:
    if format is not None and format not in READERS:
        raise ValueError(f"Unknown corpus format {format!r}; choose from {', '.join(READERS)}, sighan, ctb.")
    lines = read_lines(file, encoding)
    sample = list(islice(lines, _SNIFFED_LINES))
    reader = READERS[format or _guess_format(plain_name(file), sample)]
    try:
        return list(reader(enumerate(chain(sample, lines), start=1)))
    except MalformedLine as error:
        raise line_error(file, *error.args) from None


def read_word_list(file: File, encoding: str = "utf-8") -> set[str]:
    return {line.strip() for line in read_lines(file, encoding)}
