"""Dictionaries in jieba's format: `word [frequency] [tag]` on each line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from .checkpoint_format import damaged
from .text_files import File, line_error, read_lines
from .text_user_words import UserWords

_PKU_TAGS = """a ad ag an b bg c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nw nx nz o p q r rg rr
rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y yg z zg"""
_KNOWN_TAGS = frozenset(_PKU_TAGS.split())
_WITH_FREQUENCY = re.compile(r"(.+?)\s+(\d+(?:\.\d+)?)(?:\s+([A-Za-z][\w-]*))?", re.ASCII)
_WITH_TAG = re.compile(r"(.+?)\s+([A-Za-z][\w-]*)", re.ASCII)
_COLUMNS = re.compile(r"(?:\s+(\d+(?:\.\d+)?))?(?:\s+([A-Za-z][\w-]*))?", re.ASCII)
_LONGEST_LINE = 1000
_WIDE_SPACES = str.maketrans("\u3000\u00a0", "  ")

Entry = tuple[str, float | None, str | None]


def _split_tag(text: str) -> tuple[str, str | None]:
    """Both "machine learning" and "维生素 C" are words; "云计算 NN" and "iPhone nz" have tags."""
    if match := _WITH_TAG.fullmatch(text):
        word, last = match.groups()
        if last in _KNOWN_TAGS or (not word[-1].isascii() and (last.islower() or (last.isupper() and len(last) > 1))):
            return word, last
    return text, None


def parse_entry(line: str) -> Entry:
    """A line's word, frequency and tag. A word may hold spaces; a tab always ends it."""
    if len(fields := line.split(None, 1)) == 1:
        return fields[0], None, None
    if len(line) > _LONGEST_LINE:
        raise ValueError(f"a dictionary has one entry on each line, and this one has {len(line):,} characters")
    line = line.lstrip().translate(_WIDE_SPACES)
    word, tab, rest = line.partition("\t")
    if tab:
        if not (match := _COLUMNS.fullmatch(f" {rest}".rstrip())):
            raise ValueError(f"expected a word, then a frequency or a tag or both; found {line[:40]!r}")
        if not rest.strip() and not word.isascii():  # Only a stray tab after an ordinary line.
            return parse_entry(word)
        return word.strip(), float(match[1]) if match[1] else None, match[2]
    line = line.rstrip()
    if match := _WITH_FREQUENCY.fullmatch(line):
        word, tag = (match[1], match[3]) if match[3] else _split_tag(match[1])  # HanLP puts the tag first.
        return word, float(match[2]), tag
    word, tag = _split_tag(line)
    return word, None, tag


def parse_entries(lines: Iterable[str], origin: File) -> Iterator[tuple[int, Entry]]:
    for number, line in enumerate(lines, start=1):
        if line and not line.isspace():
            try:
                yield number, parse_entry(line)
            except ValueError as error:
                raise line_error(origin, number, error) from None


def parse_user_words(lines: Iterable[str], origin: File) -> UserWords:
    words = UserWords()
    for number, (word, frequency, tag) in parse_entries(lines, origin):
        try:
            if frequency != 0:
                words.add(word, tag)
            elif len(word) > 1:  # To jieba, frequency 0 means "never make this word".
                words.add_split(list("".join(word.split())), only_splits=True)
        except ValueError as error:
            raise line_error(origin, number, error) from None
    return words


def stored_user_words(path: Path | None) -> UserWords:
    """The dictionary that a tokenizer saved with a checkpoint, which is usually none."""
    words = UserWords()
    if path is not None and path.exists():
        try:
            words.__setstate__(json.loads(path.read_bytes()))
        except (ValueError, KeyError) as error:
            raise damaged(path, error) from None
    return words


def as_user_words(source: object, encoding: str = "utf-8") -> UserWords:
    """A new dictionary from words, a mapping of word to tag, or the path of a file."""
    words = UserWords()
    if hasattr(source, "entries"):
        words.__setstate__(source.__getstate__())  # type: ignore[arg-type]
    elif isinstance(source, str) or hasattr(source, "__fspath__"):
        try:
            words = parse_user_words(read_lines(source, encoding), source)  # type: ignore[arg-type]
        except FileNotFoundError:
            raise FileNotFoundError(f"No dictionary file {source}; to give words, put them in a list.") from None
    elif isinstance(source, Iterable | Mapping):
        words = UserWords(source)
    elif source is not None:
        raise TypeError(f"user_words takes words, a mapping or a path, not {type(source).__name__}.")
    return words
