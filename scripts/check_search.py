"""How well search mode serves a BM25 index, beside jieba's. check_tasks.py runs this."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import jieba
import numpy as np
from scipy import sparse
from task_data import dev_sets, read_task

from hf_cws import Segmenter

K1, B = 1.5, 0.75
SHORTEST_LONE_WORD = 3

Cut = Callable[[str], list[str]]


def terms(cut: Cut, text: str) -> list[str]:
    return [word.lower() for word in cut(text) if any(map(str.isalnum, word))]


class Index:
    def __init__(self, cut: Cut, passages: Sequence[str]) -> None:
        self.cut, rows = cut, [terms(cut, text) for text in passages]
        self.columns = {term: column for column, term in enumerate({term: 0 for row in rows for term in row})}
        self.weights = counts = self._count(rows)
        lengths, holders = counts.sum(axis=1), np.bincount(counts.col)
        rarity = np.log(1 + (len(rows) - holders + 0.5) / (holders + 0.5))
        damping = K1 * (1 - B + B * lengths / lengths.mean())
        self.weights.data = rarity[counts.col] * counts.data * (K1 + 1) / (counts.data + damping[counts.row])

    def _count(self, rows: Sequence[list[str]]) -> sparse.coo_array:
        cells = Counter((i, self.columns[term]) for i, row in enumerate(rows) for term in row if term in self.columns)
        return sparse.coo_array((list(cells.values()), np.array(list(cells)).T), (len(rows), len(self.columns)))

    def recall_at_1(self, queries: Sequence[str], answers: Iterable[int]) -> float:
        scores = (self._count([terms(self.cut, query) for query in queries]) @ self.weights.T).toarray()
        return 100 * np.mean((scores.argmax(axis=1) == list(answers)) & (scores.max(axis=1) > 0))


def lone_word_misses(cut: Cut, rows: Sequence[tuple[str, Iterable[str]]]) -> float:
    """Of the words given with each text, the percentage that, cut alone, give a term that the text does not."""
    cut_alone, misses = cache(lambda word: set(terms(cut, word))), []
    for text, words in rows:
        indexed = set(terms(cut, text))
        typed = (word for word in set(words) if len(word) >= SHORTEST_LONE_WORD and word in text)
        misses += [not cut_alone(word) <= indexed for word in typed if cut_alone(word)]
    return 100 * float(np.mean(misses))


def search(segmenter: Segmenter, data_dir: str) -> dict[str, Any]:
    passages, questions = (read_task(data_dir, f"cmrc2018-dev.{part}") for part in ("passages", "questions"))
    texts, numbers = [row["text"] for row in passages], {row["id"]: i for i, row in enumerate(passages)}
    sentences = [sentence for text in texts for sentence in text.replace("。", "。\n").splitlines()]
    lone_words = {
        "gold_words": [(row.text, row.words) for rows in dev_sets(data_dir).values() for row in rows],
        "passage_words": [(text, segmenter.cut(text) + jieba.lcut(text)) for text in sentences],
        "titles_and_keyphrases": [(row["text"], [row["title"]]) for row in passages]
        + [(row["text"], row["keywords"]) for row in read_task(data_dir, "csl-keyphrases-dev")],
    }
    results = {}
    for name, cut in (("ours", segmenter.cut_for_search), ("jieba", jieba.lcut_for_search)):
        index, answers = Index(cut, texts), (numbers[row["passage_id"]] for row in questions)
        results[name] = {
            "questions": index.recall_at_1([row["question"] for row in questions], answers),
            "titles": index.recall_at_1([row["title"] for row in passages], range(len(passages))),
        } | {f"missed_{kind}": lone_word_misses(cut, rows) for kind, rows in lone_words.items()}
    return results
