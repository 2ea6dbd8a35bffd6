"""Time keywords, new words and the jieba layer beside jieba. benchmark.py runs this as its group `analysis`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jieba
import jieba.analyse
import jieba.posseg
from racing import loop, race, slices

import hf_cws.jieba as layer
from hf_cws import Segmenter
from hf_cws.analysis.stop_words import STOP_WORDS

DOCUMENT_LENGTH, PASSES = 500, 3

Call = Callable[[str], object]


def _calls(module: Any) -> dict[str, Call]:
    return {
        "lcut": module.lcut,
        "lcut(cut_all=True)": partial(module.lcut, cut_all=True),
        "lcut_for_search": module.lcut_for_search,
        "tokenize": lambda text: list(module.tokenize(text)),
        "posseg.lcut": module.posseg.lcut,
        "analyse.extract_tags": module.analyse.extract_tags,
        "analyse.textrank": module.analyse.textrank,
    }


def analysis(sentences: list[str]) -> Iterator[dict[str, Any]]:
    segmenter, some = Segmenter.from_pretrained(), sentences[::8]
    documents = slices("".join(sentences), DOCUMENT_LENGTH)[::8]

    def against(name: str, texts: list[str], ours: Call, peer_name: str, peer: Call) -> dict[str, Any]:
        kind = "sentences" if texts is some else f"documents of {DOCUMENT_LENGTH} characters"
        return race(f"{name}, {kind}", texts, loop(ours, texts), peer_name, loop(peer, texts), PASSES)

    def without_stop_words(text: str) -> list[str]:
        return [word for word in jieba.cut(text) if word not in STOP_WORDS]

    yield against("keywords", documents, segmenter.keywords, "jieba.analyse.extract_tags", jieba.analyse.extract_tags)
    drop = partial(segmenter.cut, drop_stop_words=True)
    yield against("cut with drop_stop_words", some, drop, "jieba.cut and a stop list", without_stop_words)
    # jieba finds no words in a corpus. Any tool built on it must at least cut the corpus once.
    find = partial(segmenter.find_words, sentences, progress=False)
    yield race("find_words", sentences, find, "jieba.lcut", loop(jieba.lcut, sentences), 2)
    for (name, ours), peer in zip(_calls(layer).items(), _calls(jieba).values(), strict=True):
        texts = documents if name.startswith("analyse") else some
        yield against(f"hf_cws.jieba.{name}", texts, ours, f"jieba.{name}", peer)
