"""Five keywords against the authors' own, beside jieba's. check_tasks.py runs this."""

from collections.abc import Callable, Sequence
from typing import Any

import jieba.analyse
from task_data import keyphrase_halves

from hf_cws import Segmenter
from hf_cws.jieba import Tokenizer, analyse

TOP = 5


def keyword_f1(extract: Callable[[str], Sequence[str]], rows: Sequence[dict[str, Any]]) -> float:
    pairs = [(set(extract(row["text"])), set(row["keywords"])) for row in rows]
    return 200 * sum(len(found & gold) for found, gold in pairs) / sum(len(found) + len(gold) for found, gold in pairs)


def check_keywords(segmenter: Segmenter, data_dir: str) -> dict[str, Any]:
    _, held_out = keyphrase_halves(data_dir)
    tokenizer = Tokenizer(segmenter=segmenter)
    tfidf, textrank = analyse.TFIDF(tokenizer=tokenizer), analyse.TextRank(tokenizer=tokenizer)
    systems: dict[str, Callable[[str], Sequence[str]]] = {
        "keywords": lambda text: [phrase for phrase, _ in segmenter.keywords(text, TOP)],
        "extract_tags": lambda text: tfidf.extract_tags(text, TOP),
        "textrank": lambda text: textrank.textrank(text, TOP),
        "jieba_extract_tags": lambda text: jieba.analyse.extract_tags(text, TOP),
        "jieba_textrank": lambda text: jieba.analyse.textrank(text, TOP),
    }
    return {"abstracts": len(held_out)} | {name: keyword_f1(extract, held_out) for name, extract in systems.items()}
