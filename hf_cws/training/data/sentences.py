"""Turn a recipe's corpora into the sentences that a model trains on."""

import random
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...corpora import Sentence
from ...corpora.catalogue import Loaded
from ..lexicon import listed_words
from ..recipe import Recipe
from .swapping import swapped_sentences

_SENTENCE_ENDS = frozenset("。！？!?")
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset("，,；;：:")
_UNIT = re.compile(r"[A-Za-z0-9]{1,30}(?:[.,:][0-9]{1,9}){0,3}|\S")
_SENTENCE = re.compile(r"[^。！？!?]+[。！？!?]?|[。！？!?]")


def _comparable(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def _runs(text: str, length: int) -> Iterator[str]:
    return (text[start : start + length] for start in range(len(text) - length + 1))


class HeldOutText:
    """Recognises the sentences of dev and test sets, whatever their character width."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [_comparable(text) for text in texts]
        self._sentences = {sentence for text in self._texts for sentence in _SENTENCE.findall(text)}

    def _contains(self, text: str) -> bool:
        # A lone closing quote or a one-word reply after a full stop gives nothing away.
        return any(len(part) > 3 and part in self._sentences for part in _SENTENCE.findall(_comparable(text)))

    def remove_from(self, sentences: list[Sentence], shared_run: int = 0) -> list[Sentence]:
        """Drop held-out sentences, and those that share `shared_run` characters in a row with one."""
        if shared_run:
            runs = {run for text in self._texts for run in _runs(text, shared_run)}
            sentences = [row for row in sentences if runs.isdisjoint(_runs(_comparable(row.text), shared_run))]
        kept = []
        for row in sentences:
            if self._contains(row.text):
                stops = [index + 1 for index, word in enumerate(row.words) if word in _SENTENCE_ENDS]
                kept += [piece for piece in _cut_at(row, stops) if not self._contains(piece.text)]
            else:
                kept.append(row)
        return kept

    def remove_from_raw(self, lines: Iterable[str]) -> list[str]:
        return [line for line in lines if not self._contains(line)]


def _cut_at(sentence: Sentence, stops: list[int]) -> list[Sentence]:
    edges = sorted({0, *stops, len(sentence.words)})
    if len(edges) == 2:
        return [sentence]
    pieces, start = [], 0
    for first, last in pairwise(edges):
        words = sentence.words[first:last]
        characters = "".join(words)
        end = start + len(characters)
        if not sentence.text.startswith(characters, start):  # The text has spaces of its own.
            end = start
            for character in "".join(characters.split()):
                end = sentence.text.index(character, end) + 1
        pieces.append(Sentence(sentence.text[start:end].strip(), words, sentence.pos[first:last]))
        start = end
    return pieces


def shorten(sentence: Sentence, max_length: int) -> list[Sentence]:
    """Cut into pieces of at most `max_length` characters (or one word), after punctuation if there is any."""
    if len(sentence.text) <= max_length:
        return [sentence]
    stops: list[int] = []
    length = clause_stop = clause_length = 0
    for index, word in enumerate(sentence.words):
        if length + len(word) > max_length and clause_length:
            stops.append(clause_stop)
            length, clause_length = length - clause_length, 0
        if length + len(word) > max_length and length:
            stops.append(index)
            length = 0
        length += len(word)
        if word in _CLAUSE_ENDS:
            clause_stop, clause_length = index + 1, length
    return _cut_at(sentence, stops)


def pieces_of(text: str, max_length: int) -> Iterator[str]:
    """Cut raw text likewise, without splitting a Latin word or a number."""
    units = _UNIT.findall(text)
    return (piece.text for piece in shorten(Sentence(text, units, []), max_length))


def with_spaces(sentence: Sentence, generator: random.Random) -> Sentence:
    """Space a sentence as people do: around Latin words and numbers, and here and there between words."""
    pieces = sentence.words[:1]
    for previous, word in pairwise(sentence.words):
        at_latin = any(edge.isdecimal() or edge.islower() or edge.isupper() for edge in (previous[-1], word[0]))
        pieces.append(" " + word if at_latin or generator.random() < 0.15 else word)
    return sentence._replace(text="".join(pieces))


def keep_novel(sentences: list[Sentence], novelty: float, generator: random.Random) -> list[Sentence]:
    """Keep a sentence if at least the share `novelty` of its words is new: more variety for less text."""
    seen: set[str] = set()
    kept = []
    for sentence in generator.sample(sentences, len(sentences)):
        if len(set(sentence.words) - seen) >= novelty * len(sentence.words):
            seen.update(sentence.words)
            kept.append(sentence)
    return kept


def training_sentences(recipe: Recipe, held_out: HeldOutText, seed: int, loaded: Loaded) -> dict[str, list[Sentence]]:
    """The training sentences of each standard."""
    settings, generator = recipe.data, random.Random(seed)
    by_standard: dict[str, list[Sentence]] = {standard: [] for standard in recipe.standards}
    for source in recipe.train:
        with_tags = source.model_copy(update={"keep_tags": True}) if source.swaps else source
        sentences = held_out.remove_from(with_tags.sentences(loaded), source.shared_run)
        if not sentences:
            raise ValueError(f"Every sentence of {source.title} is also in a dev or test set; hold out others.")
        if source.swaps:
            terms = (word for word_list in recipe.swap_terms for word in listed_words(word_list))
            sentences = source.as_asked(sentences + swapped_sentences(sentences, terms, source.swaps, generator))
        if settings.max_length:
            sentences = [piece for row in sentences for piece in shorten(row, settings.max_length)]
        by_standard[source.standard] += sentences * source.repeat
    for standard, sentences in by_standard.items():
        if settings.novelty:
            sentences = keep_novel(sentences, settings.novelty, generator)
        sentences *= max(1, -(-settings.min_sentences // len(sentences)))
        by_standard[standard] = [
            with_spaces(row, generator) if generator.random() < settings.space_rate else row for row in sentences
        ]
    return by_standard
