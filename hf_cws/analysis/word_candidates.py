"""The counted strings that could be new words, and the features by which they are judged."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..models.text_characters import from_code_points
from .rarity import rarity_of
from .stop_words import STOP_WORDS
from .string_counts import AS_ONE_WORD, FREE, LEFT_EDGE, OCCURRENCES, SAME_LEFT, StringCounts, Strings

if TYPE_CHECKING:
    from ..segmenter import Segmenter

# The model lacks a word of its lexicon too, if that is rare elsewhere and often split here.
_RARE_IDF, _USUALLY_WHOLE = 8.3, 0.9
# The scorer learns from small corpora, so its inputs are kept to the range that it knows.
_MOST_COUNTED = 30
# A string that mostly lies inside longer words, as 克兰 in 乌克兰, is a fragment.
_LEAST_FREE_SHARE = 0.4


class Candidates(NamedTuple):
    words: list[str]
    counts: np.ndarray
    features: np.ndarray


def _idf(word: str) -> float:
    return 0 if word in STOP_WORDS else rarity_of(word).idf


def _spell(codes: np.ndarray) -> list[str]:
    text, length = from_code_points(codes), codes.shape[1]
    return [text[start : start + length] for start in range(0, len(text), length)]


def _lexicon_cover(segmenter: Segmenter, words: list[str], length: int) -> np.ndarray:
    """For each word: whether the lexicon has it, and the share of it that its longest known prefix and suffix take."""
    spans = np.array(segmenter.lexicon_spans("\n".join(words)), np.intp).reshape(-1, 2)
    rows, starts = np.divmod(spans[:, 0], length + 1)
    sizes, cover = spans[:, 1] - spans[:, 0], np.zeros((len(words), 3))
    is_part = sizes < length
    for column, fits in enumerate((~is_part, is_part & (starts == 0), is_part & (starts + sizes == length))):
        np.maximum.at(cover[:, column], rows[fits], sizes[fits] / length)
    return cover


def _describe(segmenter: Segmenter, counts: StringCounts, strings: Strings, min_count: int) -> Candidates:
    # An occurrence inside another word does not count, and a nearly sure one does.
    least_free = np.maximum(min_count - 0.6, _LEAST_FREE_SHARE * strings.sums[:, OCCURRENCES])
    strings = strings.take(np.flatnonzero(strings.sums[:, FREE] > least_free))
    words, length = _spell(strings.codes), strings.codes.shape[1]
    cover, idf = _lexicon_cover(segmenter, words, length), np.array(list(map(_idf, words)))
    is_often_split = strings.sums[:, AS_ONE_WORD] < _USUALLY_WHOLE * strings.sums[:, FREE]
    rows = np.flatnonzero(np.where(cover[:, 0], is_often_split & (idf > _RARE_IDF), idf > 0))
    words, (_, codes, sums, _) = [words[row] for row in rows], strings.take(rows)

    total, free = sums[:, OCCURRENCES], sums[:, FREE]
    ends = (codes[:, :1], codes[:, -1:], codes[:, :2], codes[:, -2:])
    sameness = sums[:, SAME_LEFT:] / (total[:, None] - 1)
    alone = [
        (len(pieces) == 1, len(pieces), _idf(pieces[0]), _idf(pieces[-1]), _idf(word[0]), _idf(word[-1]))
        for word, pieces in zip(words, segmenter.cut_batch(words), strict=True)
    ]
    features = (
        np.tile([length == 2, length == 3, np.log(length)], (len(words), 1)),
        cover[rows],
        idf[rows],
        np.log(np.minimum(free, _MOST_COUNTED)),
        free / total,
        sums[:, AS_ONE_WORD:LEFT_EDGE] / free[:, None],
        sums[:, LEFT_EDGE:SAME_LEFT] / total[:, None],
        *(np.log(total / np.maximum(total, counts.short_counts(end))) for end in ends),
        sameness,
        sameness.max(axis=1),
        np.reshape(alone, (len(words), 6)),
    )
    return Candidates(words, total.astype(np.int64), np.column_stack(features).astype(np.float32))


def candidates(segmenter: Segmenter, counts: StringCounts, min_count: int) -> Candidates:
    words, totals, features = zip(
        *(_describe(segmenter, counts, strings, min_count) for strings in counts.by_length.values()), strict=True
    )
    return Candidates([word for group in words for word in group], np.concatenate(totals), np.vstack(features))
