"""Read vectors in word2vec's text and binary formats. A text file may lack the header, as GloVe's do."""

import lzma
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...models.text_files import COMPRESSORS, line_error, plain_name, read_lines

_HEADER = re.compile(r"\s*(\d+)\s+(\d+)\s*", re.ASCII)
_SEPARATOR = re.compile(r"[ \t]+")  # An ideographic space can be a word.
Entries = Iterator[tuple[str, np.ndarray]]


def _cut_short(path: Path, count: int) -> ValueError:
    return ValueError(f"{path} is cut short: its first line promises {count} vectors.")


def _text_entries(path: Path, length: int) -> Entries:
    count = size = found = 0
    for number, line in enumerate(read_lines(path), 1):
        if not (line := line.strip(" \t")):
            continue
        if not size and (header := _HEADER.fullmatch(line)):
            count, size = map(int, header.groups())
            continue
        size = size or len(_SEPARATOR.split(line)) - 1
        found += 1
        if len(_SEPARATOR.split(line, maxsplit=1)[0]) != length:
            continue
        word, *values = _SEPARATOR.split(line)
        if len(values) > size and not re.fullmatch(r"[-+\d.eE]+", values[0]):
            continue  # A phrase, with spaces of its own.
        try:
            vector = np.array(values, np.float32).reshape(size or 1)
        except ValueError:
            raise line_error(path, number, f"expected a word and {size or 'its'} numbers, as word2vec writes") from None
        yield word, vector
    if found < count:
        raise _cut_short(path, count)


def _binary_entries(path: Path, length: int) -> Entries:
    with COMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as file:
        if not (header := _HEADER.fullmatch(file.readline(100).decode("latin-1"))):
            raise ValueError(f"{path} is not in word2vec's binary format; fastText's .vec file can be read instead.")
        count, size = map(int, header.groups())
        for _ in range(count):
            spelling = bytearray()
            while (byte := file.read(1)) not in (b" ", b""):
                spelling += byte
            if len(values := file.read(4 * size)) < 4 * size:
                raise _cut_short(path, count)
            # word2vec cuts long words in the middle of a character.
            if len(word := spelling.lstrip(b"\n").decode(errors="replace")) == length:
                yield word, np.frombuffer(values, "<f4")
        if file.read(3).strip():
            raise ValueError(f"{path} has more than its first line promises; if it is text, name it .txt.")


def read_vectors(path: Path, length: int) -> dict[str, np.ndarray]:
    """The vectors of the words of `length` characters. Of a word listed twice, the first is kept."""
    read = _binary_entries if plain_name(path).lower().endswith(".bin") else _text_entries
    vectors: dict[str, np.ndarray] = {}
    try:
        for word, vector in read(path, length):
            if not np.isfinite(vector).all():
                raise ValueError(f"The vector of {word} in {path} holds a value that is not a finite number.")
            vectors.setdefault(word, vector)
    except (EOFError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"{path} is damaged or cut short: {error}") from None
    return vectors
