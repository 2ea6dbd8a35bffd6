"""Training sentences that a small model labels, or that the everyday standard regroups."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from ...corpora import Sentence
from ...corpora.catalogue import Source
from ...evaluation import run_segmenter
from ...models.text_vocabulary_building import character_folds
from ...segmenter import Segmenter
from ..lexicon import JIEBA, listed_words, read_lexicon
from .everyday import EverydayRules, Word

_HAN = range(0x3400, 0xA000)


def segmented(source: Source, model: str) -> list[Sentence]:
    """The lines of a raw text, with the model's words and tags."""
    return run_segmenter(Segmenter.from_pretrained(model), source.raw_lines())


@cache
def _everyday_rules(word_list_path: str) -> EverydayRules:
    folds = dict(zip(_HAN, character_folds()[_HAN].tolist(), strict=True))
    by_count = sorted(read_lexicon(JIEBA).items(), key=lambda item: item[1])  # Of two spellings, the commoner wins.
    return EverydayRules(
        {word.translate(folds): entry for word, entry in by_count},
        {word.translate(folds) for word in listed_words(Source(path=word_list_path))},
        lambda text: text.translate(folds),
    )


def _runs_without_spaces(sentence: Sentence) -> Iterator[list[Word]]:
    edges, end = [0], 0
    for index, word in enumerate(sentence.words):
        if index and not sentence.text.startswith(word, end):
            edges.append(index)
        end = max(sentence.text.find(word, end), end) + len(word)
    words = list(map(Word, sentence.words, sentence.pos, strict=True))
    return (words[first:last] for first, last in pairwise([*edges, len(words)]))


def with_everyday_words(sentence: Sentence, rules: EverydayRules) -> Sentence:
    words = [word for run in _runs_without_spaces(sentence) for word in rules.regroup(run)]
    return Sentence(sentence.text, [word.text for word in words], [word.tag for word in words])


def regrouped(sentences: list[Sentence], word_list: Source, title: str) -> list[Sentence]:
    """Sentences with GSD's words and tags, in the everyday standard."""
    if not all(sentence.pos for sentence in sentences):
        raise ValueError(f"everyday_with needs GSD's XPOS tags, which {title} lacks; add tag_with: tagger-gsd.")
    rules = _everyday_rules(word_list.path)
    return [with_everyday_words(sentence, rules) for sentence in sentences]
