"""What found words and users' dictionaries do to the dev sets. check_tasks.py runs this."""

import copy
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import jieba
import regex
from task_data import NOVEL, dev_sets

from hf_cws import Segmenter
from hf_cws.corpora import Sentence
from hf_cws.evaluation import load_metric
from hf_cws.models.text_files import read_lines

COMMON_COUNT = 50
_HAN_WORD = regex.compile(r"\p{Han}{2,}")


def with_words(segmenter: Segmenter, words: Iterable[str]) -> Segmenter:
    loaded = copy.copy(segmenter)
    loaded.load_user_words(words)
    return loaded


def cut(segmenter: Segmenter, rows: Sequence[Sentence]) -> list[list[str]]:
    return segmenter.cut_batch([row.text for row in rows])


def scores(segmenter: Segmenter, rows: Sequence[Sentence]) -> dict[str, float]:
    return load_metric()._compute(cut(segmenter, rows), [row.words for row in rows])


def check_new_words(segmenter: Segmenter, data_dir: str) -> dict[str, Any]:
    sets = dev_sets(data_dir)
    found = {
        name: dict(segmenter.find_words([row.text for row in rows], progress=False)) for name, rows in sets.items()
    }
    with_novel, results = with_words(segmenter, list(found[NOVEL])), {}
    for name, rows in sets.items():
        models = (segmenter, with_words(segmenter, list(found[name])), with_novel)
        before, own, novel = (100 * scores(model, rows)["f1"] for model in models)
        results[name] = {"f1": before, "words": len(found[name]), "own": own - before, "novel": novel - before}
    return {"sets": results}


def spans(words: Sequence[str]) -> set[tuple[tuple[int, int], str]]:
    return set(zip(pairwise([0, *accumulate(len("".join(word.split())) for word in words)]), words, strict=True))


def found_share(segmenter: Segmenter, rows: Sequence[Sentence], terms: set[str]) -> float:
    verdicts: list[bool] = []
    for row, found in zip(rows, map(spans, cut(segmenter, rows)), strict=True):
        verdicts += [span in found for span in spans(row.words) if span[1] in terms]
    return 100 * sum(verdicts) / len(verdicts)


def check_user_words(segmenter: Segmenter, data_dir: str) -> dict[str, Any]:
    entries = map(str.split, read_lines(Path(jieba.__file__).with_name("dict.txt")))
    counts = {word: int(count) for word, count, _ in entries}
    common = [word for word, count in counts.items() if len(word) in (2, 3) and count >= COMMON_COUNT]
    with_common, results = with_words(segmenter, common), {}
    for name, rows in dev_sets(data_dir).items():
        before, after = (1000 * scores(model, rows)["crossing_rate"] for model in (segmenter, with_common))
        terms = {word for row in rows for word in row.words if word not in counts and _HAN_WORD.fullmatch(word)}
        results[name] = {
            "crossing": before,
            "added_crossing": after - before,
            "terms": len(terms),
            "found_without": found_share(segmenter, rows, terms),
            "found": found_share(with_words(segmenter, terms), rows, terms),
        }
    return {"common_words": len(common), "sets": results}
