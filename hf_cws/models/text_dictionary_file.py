"""Dictionary files: jieba's `word [count] [tag]`, and the other forms in which word lists come."""

import io
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any

from .checkpoint_format import damaged
from .text_dictionary_fields import HAN, KNOWN_TAGS, is_attribute, most
from .text_dictionary_layout import find_layout
from .text_dictionary_lines import Entry, parse_line
from .text_files import STDIN, File, as_path, line_error, plain_name, read_lines
from .text_user_words import UserWords

_SAMPLE_LINES = 200
_LONGEST_LINE = 1000
_HASH_WORD = re.compile(r"#(?:[^\s#]+#|[a-z]+)(?:\s+\d+)?(?:\s+[a-z]{1,4})?\s*|#[^\s#]+\t.*")  # #话题#, #ifdef
_OPEN_QUOTE = re.compile(r'(?:(?:"(?:[^"]|"")*+"|[^",;][^,;]*+|)[,;])*+"(?:[^"]|"")*+')
_CEDICT_LINE = re.compile(r"(\S+) (\S+) \[[^\]]*\] /.*")
_JSON = re.compile(r"""\s*(?:[\[{]\s*(?:["{].*)?|[\[{(]+'.*',.*|\{'.*)""")
_LISTED_WORD = re.compile(r"[^\s,;，；、]+")
_BULLET = re.compile(rf"^\s*(?:\d{{1,5}}[.．、)）]|[-*] |[•●])\s*(?={HAN.pattern})")


def _content_lines(lines: Iterable[str], origin: File, is_table: bool) -> Iterator[tuple[int, str]]:
    """Numbered lines, without blanks and comments. A quoted cell that holds line breaks is put on one line."""
    numbered = enumerate(lines, start=1)
    for number, line in numbered:
        if line[:1].isalpha() and '"' not in line and len(line) <= _LONGEST_LINE:
            yield number, line
            continue
        start = line.lstrip()[:2]
        if not start or start == "//" or (start[0] == "#" and not _HASH_WORD.fullmatch(line)):
            continue
        may_be_quoted = '"' in (line if is_table else line[1:])  # In a plain list, a word may start with a quote.
        while may_be_quoted and len(line) <= _LONGEST_LINE and _OPEN_QUOTE.fullmatch(line):
            if (following := next(numbered, None)) is None:
                raise line_error(origin, number, "a quote is never closed")
            line += f" {following[1]}"
        if len(line) > _LONGEST_LINE and not _CEDICT_LINE.fullmatch(line):
            problem = f"a dictionary has one entry on each line, and this one has {len(line):,} characters"
            raise line_error(origin, number, problem)
        yield number, _BULLET.sub("", line)


def _sample(numbered: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
    """The first lines, after the settings with which a Rime dictionary begins."""
    sample = list(islice(numbered, _SAMPLE_LINES))
    lines = [line.rstrip() for _, line in sample]
    if lines[:1] == ["---"] and "..." in lines:
        return sample[lines.index("...") + 1 :] + list(islice(numbered, _SAMPLE_LINES))
    return sample


def _lists_words(line: str) -> bool:
    words = _LISTED_WORD.findall(line)
    are_chinese = most((HAN.search(word) and word[1:] for word in words), words)
    return (len(words) > 2 or "、" in line) and are_chinese and not any(map(is_attribute, words))


def _has_words_in_rows(lines: list[str], is_table: bool) -> bool:
    """Whether the lines are such as "苹果、香蕉、橘子", and no table of words with their classes and notes."""
    widths = {line.count(",") + line.count(";") for line in lines}
    has_columns = is_table or (len(widths) == 1 and widths != {0}) or any("\t" in line or '"' in line for line in lines)
    return (len(lines) == 1 or not has_columns) and most(map(_lists_words, lines), lines)


def parse_entries(lines: Iterable[str], origin: File) -> Iterator[tuple[int, Entry]]:
    """Each entry's line number, with its word, count and tag. Lines that are read in part give one warning."""
    is_table = plain_name(origin).lower().endswith((".csv", ".tsv"))
    sample = _sample(numbered := _content_lines(lines, origin, is_table))
    if not sample:
        return
    number, line = sample[0]
    if _JSON.fullmatch(line):
        raise line_error(origin, number, "this is JSON or Python; write one word on each line")
    if _CEDICT_LINE.fullmatch(line):
        matches = ((number, _CEDICT_LINE.fullmatch(line)) for number, line in chain(sample, numbered))
        yield from ((number, (word, None, None)) for number, match in matches if match for word in match.groups())
        return
    if _has_words_in_rows(first_lines := [line for _, line in sample], is_table):
        for number, line in chain(sample, numbered):
            yield from ((number, (word, None, None)) for word in _LISTED_WORD.findall(line))
        return
    layout = find_layout(first_lines, is_table)
    plain_line, first_complaint, complaints = layout.plain_line(), None, 0

    def complain(problem: str) -> None:
        nonlocal first_complaint, complaints
        first_complaint, complaints = first_complaint or line_error(origin, number, problem), complaints + 1

    for number, line in chain(sample[layout.header_lines :], numbered):
        if plain_line and (match := plain_line.fullmatch(line)):
            word, count, tag = match.groups()
            if tag is None or tag in KNOWN_TAGS:
                yield number, (word, float(count) if count else None, tag)
                continue
        if (entry := parse_line(line, layout, complain))[0]:
            yield number, entry
    if complaints:
        more = f" (and {complaints - 1:,} more such lines)" if complaints > 1 else ""
        warnings.warn(f"{first_complaint}{more}", stacklevel=2)


def dictionary_lines(source: Any, encoding: str) -> tuple[Iterator[str], File]:
    """The lines of a path, an open file or a list, and its name."""
    if not isinstance(source, str | os.PathLike):
        name = str(getattr(source, "name", "the dictionary"))
        return (part for line in source for part in line.lstrip("\ufeff").splitlines() or [""]), name
    if source != STDIN and not as_path(source).exists():
        raise FileNotFoundError(f"No dictionary file {source}; to give words, put them in a list.")
    return read_lines(source, encoding, option="--user-words-encoding"), source


def parse_user_words(lines: Iterable[str], origin: File, unwanted: list[str] | None = None) -> UserWords:
    """To jieba, a count of 0 means "never make this word". Such words are split, or put in `unwanted` if given."""
    words = UserWords()
    for number, (word, frequency, tag) in parse_entries(lines, origin):
        try:
            if frequency != 0:
                words.add(word, tag)
            elif unwanted is not None:
                unwanted.append(word)
            elif len(word) > 1:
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


def as_user_words(source: Any, encoding: str = "utf-8") -> UserWords:
    """A new dictionary from a file or its path, from words, or from words with their tags or counts."""
    words = UserWords()
    if hasattr(source, "columns"):  # Iterating over it would give the columns' names.
        raise TypeError("Expected one column of the table, such as frame['word'].")
    if hasattr(source, "entries"):
        words.__setstate__(source.__getstate__())
    elif isinstance(source, str | os.PathLike | io.TextIOBase):
        words = parse_user_words(*dictionary_lines(source, encoding))
    elif isinstance(source, Iterable):
        for item in source.items() if isinstance(source, Mapping) else source:
            word, tag = item if isinstance(item, tuple) and len(item) == 2 else (item, None)
            words.add(word, None if isinstance(tag, Real) else tag)
    elif source is not None:
        raise TypeError(f"user_words takes words, a mapping or a path, not {type(source).__name__}.")
    return words
