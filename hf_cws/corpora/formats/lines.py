"""Formats with a sentence on each line."""

import re
from collections.abc import Iterable, Iterator

from ..schema import Sentence

Lines = Iterable[tuple[int, str]]

_LINE_ID = re.compile(r"\s*\d{8}-\d\d-\d{3}-\d{3}(/m)?(?=\s|$)")
_COMPOUND_START = re.compile(r"\[.+[/_]")
_COMPOUND_END = re.compile(r"[/_][A-Za-z]+(\]/?[A-Za-z]*)$")
_PRINTED_LIST = re.compile(r"\s*\[((?:\S+, )++\S+)\]\s*")  # HanLP prints [我们/r, 研究/v].
_READING = re.compile(r"(?<=[^\x00-\x7f\s])\{(?:[a-zü:]+\d)+\}")


class MalformedLine(Exception):
    """Raised with the line's number and its problem; `read_file` adds the file's name."""


def _without_editors_marks(line: str) -> str:
    """People's Daily numbers its lines, and gives the reading of some characters, as in 还{hai2}."""
    if line_id := _LINE_ID.match(line):
        line = line[line_id.end() :]
    return _READING.sub("", line) if "{" in line else line


def read_words(lines: Lines) -> Iterator[Sentence]:
    for _, line in lines:
        if words := _without_editors_marks(line).split():
            yield Sentence.from_words(words)


def read_separated(lines: Lines, separator: str) -> Iterator[Sentence]:
    """Words with a mark between them, and perhaps spaces too. Where a word is due, the mark is itself a word."""
    word = re.compile(rf"\s*([{separator}](?=\s*(?:[{separator}]|$))|[^{separator}\s]+)\s*[{separator}]?")
    unclear = re.compile(rf"[0-9A-Za-z:][{separator}]+[0-9A-Za-z]")
    for number, line in lines:
        if found := unclear.search(line):
            raise MalformedLine(number, f"cannot tell whether {found[0]!r} is one word; put spaces between words")
        if words := word.findall(line.strip()):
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


def _parse_tagged(number: int, line: str, separator: str) -> Sentence:
    line = _without_editors_marks(line)
    if listed := _PRINTED_LIST.fullmatch(line):
        line = listed[1].replace(", ", " ")
    tokens = _without_compounds(line.split()) if "]" in line else line.split()
    parts = [token.rpartition(separator) for token in tokens]
    if separator * 2 in line:  # GSD has the tag "/".
        parts = [(w[:-1], s, s) if not tag and w.endswith(separator) else (w, s, tag) for w, s, tag in parts]
    words, _, tags = zip(*parts, strict=True) if tokens else [()] * 3
    if not (all(words) and all(tags) and "".join(tags).isascii()):
        bad = next(t for t, word, tag in zip(tokens, words, tags, strict=True) if not (word and tag and tag.isascii()))
        raise MalformedLine(number, f"expected word{separator}TAG, found {bad[:40]!r}")
    return Sentence.from_words(words, tags)


def read_tagged(lines: Lines, separator: str) -> Iterator[Sentence]:
    sentences = (_parse_tagged(number, line, separator) for number, line in lines)
    return (sentence for sentence in sentences if sentence.words)
