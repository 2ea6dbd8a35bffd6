"""Bracketed trees, and the conventions of the Penn treebanks."""

import re
from collections.abc import Iterable, Iterator

from ..schema import Sentence
from .lines import Lines, MalformedLine

_SGML_LINE = re.compile(r"\s*<[/?!]?[A-Za-z][^>]*>(.*</[A-Za-z_]+>)?\s*")
_LEAF = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)")
_EMPTY_CATEGORY = "-NONE-"


def without_sgml(lines: Lines) -> Lines:
    return ((number, line) for number, line in lines if not _SGML_LINE.fullmatch(line))


def surface_words(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Drop empty categories, and function tags as in NN-SHORT."""
    for sentence in sentences:
        if sentence.pos:
            leaves = zip(sentence.words, sentence.pos, strict=True)
            kept = [(word, tag.split("-")[0] or tag) for word, tag in leaves if tag != _EMPTY_CATEGORY]
            sentence = Sentence.from_words([word for word, _ in kept], [tag for _, tag in kept])
        if sentence.words:
            yield sentence


def _leaves(lines: Lines) -> Iterator[Sentence]:
    tree: list[str] = []
    depth = first_line = 0
    for number, line in lines:
        if not tree and not line.lstrip().startswith("("):
            continue  # The content of header elements, such as a date.
        first_line = first_line if tree else number
        tree.append(line)
        depth += line.count("(") - line.count(")")
        if depth < 0:
            raise MalformedLine(number, "a closing bracket has no opening one")
        if depth == 0:
            leaves = _LEAF.findall(" ".join(tree))
            yield Sentence.from_words([word for _, word in leaves], [tag for tag, _ in leaves])
            tree = []
    if tree:
        raise MalformedLine(first_line, "this tree is never closed")


def read_trees(lines: Lines) -> Iterator[Sentence]:
    return surface_words(_leaves(without_sgml(lines)))
