"""The two classic ways to weigh a text's single words: TF-IDF and TextRank."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..models.text_files import File, line_error, read_lines
from .rarity import rarities

_DAMPING, _ROUNDS = 0.85, 20


class Idf(NamedTuple):
    """Inverse document frequencies."""

    known: Mapping[str, float]
    unknown: float


@cache
def built_in_idf() -> Idf:
    table, unknown = rarities()
    return Idf({word: rarity.idf for word, rarity in table.items()}, unknown.idf)


def read_idf(file: File, encoding: str = "utf-8") -> Idf:
    """A file of lines with a word and its IDF. A word that it lacks gets the median."""
    known = {}
    for number, line in enumerate(read_lines(file, encoding), start=1):
        if fields := line.strip().rsplit(None, 1):
            try:
                word, value = fields
                known[word] = float(value)
                if not math.isfinite(known[word]):
                    raise ValueError
            except ValueError:
                raise line_error(file, number, f"expected a word and its IDF; found {line[:40]!r}") from None
    if not known:
        raise ValueError(f"{file} is empty; each line should hold a word and its IDF.")
    return Idf(known, statistics.median_high(known.values()))


def tf_idf[Word: Hashable](words: Iterable[Word], idf: Idf, spell: Callable[[Word], str] = str) -> dict[Word, float]:
    """Each word's share of all the words, times the IDF of its spelling."""
    counts = Counter(words)
    total, find, unknown = counts.total(), idf.known.get, idf.unknown
    return {word: count * find(spell(word), unknown) / total for word, count in counts.items()}


def text_rank[Word: Hashable](words: Sequence[Word | None], window: int) -> dict[Word, float]:
    """PageRank over words that stand within one `window`, scaled so that the highest is 1.

    None stands for an unwanted word, which only takes up its place. A word with no neighbour is left out.
    """
    numbers: dict[Word, int] = {}
    nodes = np.array([-1 if word is None else numbers.setdefault(word, len(numbers)) for word in words], np.intp)
    pairs = [np.stack([nodes[:-distance], nodes[distance:]]) for distance in range(1, max(window, 2))]
    edges = np.concatenate([pair[:, pair.min(axis=0) >= 0] for pair in pairs], axis=1)
    if not edges.size:
        return {}
    sources, targets = edges.ravel(), edges[::-1].ravel()
    degrees = np.bincount(sources, minlength=len(numbers))
    ranks: np.ndarray = np.ones(len(numbers))
    shares = _DAMPING / np.maximum(degrees, 1)
    for _ in range(_ROUNDS):
        ranks = np.bincount(targets, (ranks * shares)[sources], len(numbers)) + (1 - _DAMPING)
    ranked = zip(numbers, (ranks / ranks.max()).tolist(), degrees.tolist(), strict=True)
    return {word: rank for word, rank, degree in ranked if degree}
