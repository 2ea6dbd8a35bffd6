"""Word segmentation and POS scores. This file stands alone, so `evaluate.load` can take its path."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any

import datasets
import evaluate

_INPUTS = """
Args:
    predictions, references: for each sentence, a list of words. Whitespace is ignored.
    vocabulary: the training words; adds oov_rate, oov_recall and iv_recall.
    predicted_tags, reference_tags: for each sentence, a tag for each word; adds joint_precision,
        joint_recall, joint_f1 (micro), joint_macro_f1 and by_tag.
Returns:
    precision, recall and f1, each from 0 to 1. A word is right if both its ends are.
    crossing_rate, also from 0 to 1: the share of predicted words that take part of one gold word and some of
        another. Unlike a finer or coarser cut, such a word is wrong under any standard.
"""


def _spans(words: Sequence[str]) -> dict[tuple[int, int], int]:
    """The index of the word at each (start, end)."""
    edges = [0, *accumulate(len("".join(word.split())) for word in words)]
    return {(edges[i], edges[i + 1]): i for i in range(len(words)) if edges[i] < edges[i + 1]}


def _count_crossing(predicted: Collection[tuple[int, int]], gold: Collection[tuple[int, int]]) -> int:
    cuts = {edge for span in gold for edge in span}
    return sum(not cuts.issuperset(span) and not cuts.isdisjoint(range(span[0] + 1, span[1])) for span in predicted)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _scores(correct: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": _ratio(correct, predicted),
        "recall": _ratio(correct, gold),
        "f1": _ratio(2 * correct, predicted + gold),
    }


def _tag_scores(correct: Counter[str], predicted: Counter[str], gold: Counter[str]) -> dict[str, Any]:
    tags = sorted(gold | predicted, key=lambda tag: (-gold[tag], tag))
    by_tag = {tag: _scores(correct[tag], predicted[tag], gold[tag]) | {"support": gold[tag]} for tag in tags}
    micro = _scores(correct.total(), predicted.total(), gold.total())
    # The joint paper's macro-F1: the harmonic mean of the mean precision and the mean recall.
    precision, recall = (_ratio(sum(row[name] for row in by_tag.values()), len(tags)) for name in list(micro)[:2])
    macro = _ratio(2 * precision * recall, precision + recall)
    return {f"joint_{name}": score for name, score in micro.items()} | {
        "joint_macro_f1": macro,
        "by_tag": by_tag,
    }


class WordSegmentation(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        words = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="Word precision, recall and F1 as in the SIGHAN bakeoffs, and joint POS scores.",
            citation="Emerson (2005). The Second International Chinese Word Segmentation Bakeoff.",
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": words, "references": words}),
        )

    def _compute(
        self,
        predictions: Sequence[Sequence[str]],
        references: Sequence[Sequence[str]],
        vocabulary: Collection[str] | None = None,
        predicted_tags: Sequence[Sequence[str]] | None = None,
        reference_tags: Sequence[Sequence[str]] | None = None,
    ) -> dict[str, Any]:
        if (predicted_tags is None) != (reference_tags is None):
            raise ValueError("Give both predicted_tags and reference_tags, or neither.")
        known = set(vocabulary or ())
        words: Counter[str] = Counter()
        tags: dict[str, Counter[str]] = {"correct": Counter(), "predicted": Counter(), "gold": Counter()}
        for row, (predicted, gold) in enumerate(zip(predictions, references, strict=True)):
            if "".join("".join(predicted).split()) != "".join("".join(gold).split()):
                raise ValueError(
                    f"Sentence {row + 1} has other characters in the predictions than in the gold text "
                    f"({''.join(gold)[:20]}…); segment the gold file's own text."
                )
            predicted_spans, gold_spans = _spans(predicted), _spans(gold)
            matches = [(predicted_spans[span], i) for span, i in gold_spans.items() if span in predicted_spans]
            words.update(correct=len(matches), predicted=len(predicted_spans), gold=len(gold_spans))
            words["crossing"] += _count_crossing(predicted_spans, gold_spans)
            words["oov"] += sum(gold[index] not in known for index in gold_spans.values())
            words["oov_correct"] += sum(gold[index] not in known for _, index in matches)
            if predicted_tags is not None and reference_tags is not None:
                ours, theirs = predicted_tags[row], reference_tags[row]
                if len(ours) != len(predicted) or len(theirs) != len(gold):
                    raise ValueError(f"Sentence {row + 1} does not have one tag for each word.")
                tags["correct"].update(theirs[j] for i, j in matches if ours[i] == theirs[j])
                tags["predicted"].update(ours[index] for index in predicted_spans.values())
                tags["gold"].update(theirs[index] for index in gold_spans.values())
        scores: dict[str, Any] = _scores(words["correct"], words["predicted"], words["gold"])
        scores["crossing_rate"] = _ratio(words["crossing"], words["predicted"])
        if vocabulary is not None:
            scores["oov_rate"] = _ratio(words["oov"], words["gold"])
            scores["oov_recall"] = _ratio(words["oov_correct"], words["oov"])
            scores["iv_recall"] = _ratio(words["correct"] - words["oov_correct"], words["gold"] - words["oov"])
        return scores if predicted_tags is None else scores | _tag_scores(**tags)
