"""Many strings in one buffer, as in Arrow, which the lite install lacks and which is slow to import."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..engine.layout import SLACK
from ..engine.machine_code import address_of, call_kernel


def offsets_of(sizes: Iterable[int]) -> np.ndarray:
    return np.cumsum([0, *sizes], dtype=np.int64)


@dataclass(frozen=True)
class Strings:
    """String `i` is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`. The offsets are int64 and span all the data."""

    data: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, strings: Iterable[str]) -> Strings:
        encoded = [string.encode(errors="surrogatepass") for string in strings]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets_of(map(len, encoded)))

    @classmethod
    def of_lines(cls, lines: str) -> Strings:
        """The lines, each of which ends in a newline, without it."""
        data = lines.encode(errors="surrogatepass")
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        return cls(np.frombuffer(data.replace(b"\n", b""), np.uint8), np.append(0, ends - np.arange(len(ends))))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def to_list(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:end].decode(errors="surrogatepass") for start, end in pairwise(self.offsets.tolist())]

    def to_utf8(self) -> bytes:
        """All the strings, with JSON's escape for each lone surrogate, which only JSON can have spelt."""
        data = self.data.tobytes()
        return data.decode(errors="surrogatepass").encode(errors="backslashreplace") if b"\xed" in data else data

    def take(self, indices: np.ndarray) -> Taken:
        return Taken(self, indices.astype(np.int64, copy=False))

    def merged(self, edges: np.ndarray) -> Strings:
        """One string for each run of strings between two `edges`."""
        return Strings(self.data, self.offsets[edges])

    def holding(self, characters: str) -> np.ndarray:
        """Whether each string holds any of these ASCII characters."""
        found = np.zeros(len(self), bool)
        for code in characters.encode():
            found[self.offsets.searchsorted(np.flatnonzero(self.data == code), "right") - 1] = True
        return found

    def replaced(self, replacements: Mapping[str, str]) -> Strings:
        """With each character replaced, in turn."""
        data, offsets = self.data.tobytes(), self.offsets
        for character, replacement in replacements.items():
            old, new = character.encode(), replacement.encode()
            if old in data:
                pieces = data.split(old)
                places = offsets_of(map(len, pieces[:-1]))[1:] + len(old) * np.arange(len(pieces) - 1)
                data, offsets = new.join(pieces), offsets + (len(new) - len(old)) * places.searchsorted(offsets)
        return Strings(np.frombuffer(data, np.uint8), offsets)


class Taken(NamedTuple):
    strings: Strings
    indices: np.ndarray


Column = str | Strings | Taken | np.ndarray


def either(condition: np.ndarray, if_true: str, if_false: str) -> Taken:
    return Strings.of([if_false, if_true]).take(condition)


def _described(column: Column, rows: int, alive: list[object]) -> list[int]:
    """What the kernel reads about a column. Arrays made here go into `alive`."""
    if isinstance(column, str):
        alive.append(padded := Strings.of([column, " " * SLACK]))
        return [*_described(padded, 2, alive)[:3], 0, 0]
    if isinstance(column, Taken):
        assert not rows or 0 <= column.indices.min() <= column.indices.max() < len(column.strings)
        return [
            *_described(column.strings, len(column.strings), alive)[:3],
            *_described(column.indices, rows, alive)[3:],
        ]
    assert len(column) == rows  # The kernel checks no bounds.
    alive.append(numbers := np.ascontiguousarray(column.offsets if isinstance(column, Strings) else column, np.int64))
    if isinstance(column, Strings):
        return [address_of(column.data), len(column.data), address_of(numbers), 0, 1]
    return [0, 0, 0, address_of(numbers), 0]


def join(rows: int, *columns: Column) -> Strings:
    """Each row's columns end to end. A str stands in every row, and an array's integers, 0 or more, are spelt out."""
    alive: list[object] = []
    table = np.array([_described(column, rows, alive) for column in columns], np.int64)
    offsets = np.zeros(rows + 1, np.int64)

    def write(output: int) -> int:
        return call_kernel("joining.join_columns", address_of(table), len(table), rows, output, address_of(offsets) + 8)

    data = np.empty(write(0) + SLACK, np.uint8)
    return Strings(data[: write(address_of(data))], offsets)
