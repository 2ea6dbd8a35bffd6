"""Find the words that a corpus has and the model lacks."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm import tqdm

from ..models.text_files import check_text
from .scorer import load_scorer
from .stop_words import DATA
from .string_counts import StringCounts
from .word_candidates import candidates

if TYPE_CHECKING:
    from ..segmenter import Segmenter

SCORER_FILE = DATA / "new_word_scorer.safetensors"
BLOCK_LENGTH = 500_000
_SURE_ODDS = 3.0
# Models differ in how far their odds spread, so they are scaled to give this median at the cuts of plain prose.
_MEDIAN_ODDS = 14.0
_PLAIN_PROSE = (
    "今年春天我们学校组织学生参观了城市附近的一家工厂"
    "大家认真听取技术人员介绍产品的生产过程并且提出许多问题"
    "老师认为这样的活动可以帮助孩子了解社会也能培养他们对科学的兴趣"
    "回家的路上天气突然变冷有人已经开始讨论下个月的计划"
)


def _present(texts: Any) -> Iterable[str]:
    """A column's missing values are left out."""
    if isinstance(texts, str | bytes | os.PathLike) or not isinstance(texts, Iterable):
        raise TypeError(f"Expected texts, such as a list or an open file, not {type(texts).__name__}; wrap one in [].")
    if hasattr(texts, "columns"):
        raise TypeError("Expected one column of the table, such as frame['text'].")
    return texts.dropna() if hasattr(texts, "dropna") else texts


def _blocks(texts: Iterable[str]) -> Iterator[str]:
    """Short texts joined by line ends, and long ones in parts, which end at a line or a sentence if they can."""
    waiting: list[str] = []
    length = 0
    for text in texts:
        check_text(text)
        start = 0
        while len(text) - start > BLOCK_LENGTH:
            limit = start + BLOCK_LENGTH
            end = max(text.rfind(mark, limit - BLOCK_LENGTH // 2, limit) for mark in "\n。") + 1 or limit
            yield text[start:end]
            start = end
        waiting.append(text[start:])
        length += len(text) - start + 1
        if length >= BLOCK_LENGTH:
            yield "\n".join(waiting)
            waiting, length = [], 0
    yield "\n".join(waiting)


def count_strings(segmenter: Segmenter, texts: Iterable[str]) -> StringCounts:
    counts, odds = StringCounts(), segmenter.cut_odds([_PLAIN_PROSE])
    scale = _MEDIAN_ODDS / max(float(np.median(odds[odds > 0])), 1.0)
    for block in _blocks(texts):
        padded = f"\n{block}\n"
        counts.add(padded, segmenter.cut_odds([padded]), scale)
    return counts


def _is_phrase(segmenter: Segmenter, word: str) -> bool:
    """Whether it counts something, as 一次 does, or is surely several longer words, as a name with a title is."""
    odds, pieces = segmenter.cut_odds([word]), segmenter.cut(word)
    is_count = pieces[0].isnumeric() and (0, len(word)) in segmenter.lexicon_spans(word)
    return is_count or (odds[1:].max() > _SURE_ODDS and min(map(len, pieces)) > 1)


def find_words(
    segmenter: Segmenter, texts: Iterable[str], *, min_count: int = 3, progress: bool | None = None
) -> list[tuple[str, int]]:
    """The words of `texts` that the model lacks, such as names and terms, with their counts, the most frequent first.

    `texts` is read once, in bounded memory. A word must stand free `min_count` times. `progress` shows a bar, by
    default if standard error is a terminal.
    """
    if not (isinstance(min_count, int | np.integer) and min_count >= 2):
        raise ValueError(f"min_count must be 2 or more, since a word is known by its repetition; got {min_count!r}.")
    with tqdm(_present(texts), unit=" texts", disable=None if progress is None else not progress) as bar:
        counts = count_strings(segmenter, bar)
    words, totals, features = candidates(segmenter, counts, min_count)
    rows = np.flatnonzero(load_scorer(SCORER_FILE).log_odds(features) > 0)
    known = segmenter.user_words.entries
    return sorted(
        (
            (words[row], int(totals[row]))
            for row in rows
            if not (words[row] in known or _is_phrase(segmenter, words[row]))
        ),
        key=lambda pair: (-pair[1], pair[0]),
    )
