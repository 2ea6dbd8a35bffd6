"""A batch of texts, and its tokens as arrays."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..analysis.stop_words import is_content
from .string_arrays import Column, Strings, Taken, join, offsets_of

if TYPE_CHECKING:
    from ..segmenter import Mode, Segmenter, Tagset


@dataclass(frozen=True)
class TokenArrays:
    """Text `i` has the tokens from `rows[i]` to `rows[i + 1]`. `spans` holds each one's start and end."""

    words: Strings
    rows: np.ndarray
    spans: np.ndarray
    tags: Taken | None

    def listed(self, separator: str, *columns: Column, ending: Callable[[str | None], str]) -> Strings:
        """For each text, the columns of each token and the `ending` for its tag, with `separator` between tokens."""
        names = self.tags.strings.to_list() if self.tags else [None]
        endings = Strings.of(ending(name) + after for name in names for after in ("", separator))
        has_next = np.ones(len(self.words) + 1, np.int64)
        has_next[self.rows] = 0
        choices = has_next[1:] + 2 * self.tags.indices if self.tags else has_next[1:]
        return join(len(self.words), *columns, endings.take(choices)).merged(self.rows)

    def without_stop_words(self) -> TokenArrays:
        kept = np.flatnonzero(list(map(is_content, self.words.to_list())))
        tags = self.tags and self.tags.strings.take(self.tags.indices[kept])
        words = join(len(kept), self.words.take(kept))
        return replace(self, words=words, rows=kept.searchsorted(self.rows), spans=self.spans[kept], tags=tags)


class Batch(NamedTuple):
    """`with_tokens` gives the records that the texts came from, with their tokens added."""

    texts: Strings
    with_tokens: Callable[[TokenArrays], Any] | None = None


def _chained(runs: list[np.ndarray]) -> np.ndarray:
    """One array of offsets from several that each start at 0."""
    starts = offsets_of(run[-1] for run in runs)
    return np.concatenate([starts[:1], *(run[1:] + start for run, start in zip(runs, starts, strict=False))])


def tokenize(
    segmenter: Segmenter, texts: Strings, mode: Mode, with_tags: bool, tagset: Tagset, threads: int
) -> TokenArrays:
    runs, names = segmenter._flat_tokens(texts.data, texts.offsets, mode, with_tags, tagset, threads)
    if not runs:
        none = np.zeros(0, np.int64)
        return TokenArrays(texts, texts.offsets, none.reshape(0, 2), texts.take(none) if with_tags else None)
    data, word_offsets, rows, spans, tags = map(list, zip(*runs, strict=True))
    taken = Strings.of(names).take(np.concatenate(tags)) if with_tags else None
    return TokenArrays(
        Strings(np.concatenate(data), _chained(word_offsets)), _chained(rows), np.concatenate(spans), taken
    )
