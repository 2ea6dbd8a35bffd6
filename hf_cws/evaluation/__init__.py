"""Scoring against gold corpora."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..corpora import Sentence
from ..segmenter import Segmenter
from .metric import WordSegmentation


def load_metric() -> WordSegmentation:
    """The `evaluate` metric. It needs no network."""
    return WordSegmentation(keep_in_memory=True)


def score_sentences(
    predicted: Sequence[Sentence], gold: Sequence[Sentence], vocabulary: Collection[str] | None = None
) -> dict[str, Any]:
    """Word scores, and joint ones too if both sides are tagged."""
    if len(predicted) != len(gold):
        raise ValueError(f"There are {len(predicted)} predicted sentences but {len(gold)} gold ones.")
    tags = {}
    if all(sentence.pos for sentence in (*predicted, *gold)):
        tags = {"predicted_tags": [row.pos for row in predicted], "reference_tags": [row.pos for row in gold]}
    return load_metric().compute(
        predictions=[row.words for row in predicted],
        references=[row.words for row in gold],
        vocabulary=vocabulary,
        **tags,
    )


def percentages(scores: Mapping[str, Any]) -> dict[str, float]:
    return {name: round(100 * score, 2) for name, score in scores.items() if isinstance(score, float)}


def head_for(standard: str, heads: Collection[str]) -> str | None:
    """The head that scores a gold set: its own standard's if the model has it, or None for the default."""
    return standard if standard in heads else None


def run_segmenter(segmenter: Segmenter, texts: Sequence[str]) -> list[Sentence]:
    if not segmenter.pos_tags:
        return [Sentence(text, words, []) for text, words in zip(texts, segmenter.cut_batch(texts), strict=True)]
    return [
        Sentence(text, [word for word, _ in pairs], [tag for _, tag in pairs])
        for text, pairs in zip(texts, segmenter.tag_batch(texts), strict=True)
    ]
