"""The runs of words that could be a text's keywords, and the features by which they are judged."""

import re
import struct
import sys
from array import array
from collections.abc import Collection
from functools import reduce
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from ..engine.machine_code import address_of, call_kernel
from ..tagsets import to_upos
from .memo import Memo
from .phrase_layout import ANYWHERE, FACT_COUNT, FEATURE_COUNT, FULL_WEIGHT, MOST_WORDS, NOT_LAST, UNITS
from .rarity import rarity_of
from .scorer import Scorer
from .stop_words import is_content, is_listed, is_number_or_date

if TYPE_CHECKING:
    from ..segmenter import Segmenter

_NEVER_INSIDE = frozenset({"AUX", "CCONJ", "DET", "INTJ", "PRON", "PUNCT", "SCONJ"})
_MEASURE_WORDS = frozenset({"q", "NNB", "M"})  # Their universal tag is NOUN.
_NEVER_LAST = frozenset({"ADP", "ADV", "NUM"})
_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ", "PART", "NUM")
_WORD = struct.Struct(f"=2Q{1 + FACT_COUNT}f")
_BASE, _MODULUS = 0x9E3779B97F4A7C15, 1 << 64
_BARRIER = bytes(_WORD.size)
_ADDRESS = re.compile(r"://|@|^www\.|.{30}")
# Only a lone space beside Latin text may lie inside a phrase, as in "machine learning" or "Python 语言".
_BREAKING_SPACE = re.compile(r"\s(?:(?<! )|(?= )|(?<![!-~] )(?![!-~]))")
_TEXT_AND_TAG = itemgetter(0, 3)


@Memo
def _packed(tagged: tuple[str, str | None]) -> bytes:
    word, tag = tagged
    upos = to_upos(tag or "")
    if upos in _NEVER_INSIDE or tag in _MEASURE_WORDS:
        return _BARRIER
    if not is_content(word) or is_number_or_date(word) or _ADDRESS.search(word):
        return _BARRIER
    is_latin, is_single = word.isascii(), len(word) == 1
    upos = "X" if is_latin else upos  # Tag sets disagree about Latin words.
    role = NOT_LAST if upos in _NEVER_LAST or (is_single and upos in ("ADJ", "VERB")) else ANYWHERE
    length = min(len(word), 3 if is_latin else 8)
    facts = (length, is_single, is_latin, *rarity_of(word), *(upos == name for name in _CLASSES))
    key = reduce(lambda key, character: (key * _BASE + ord(character)) % _MODULUS, word, 0)
    return _WORD.pack(key, pow(_BASE, len(word), _MODULUS), role, *facts)


class Phrases:
    """A text's words, packed for the kernel that counts and scores their runs."""

    def __init__(self, segmenter: Segmenter, text: str, stop_words: Collection[str] = (), *, tags: bool = True) -> None:
        # A comma for each whitespace character that ends a phrase leaves the offsets as they are.
        tokens = segmenter.tokenize(_BREAKING_SPACE.sub("，", text), tags=tags and bool(segmenter.pos_tags))
        packed = [_BARRIER, *map(_packed.__getitem__, map(_TEXT_AND_TAG, tokens)), _BARRIER]
        for first, token in enumerate(tokens if stop_words else ()):
            # The model may cut a stop word into several.
            for size, last in enumerate(tokens[first : first + MOST_WORDS], start=1):
                if is_listed(text[token.start : last.end], stop_words):
                    packed[first + 1 : first + 1 + size] = [_BARRIER] * size
        self._text, self._tokens, self._words = text, tokens, array("q", b"".join(packed))

    def best(self, weights: array, top: int | None) -> list[tuple[str, float]]:
        """`weights` are those of `flat_weights`."""
        return self._run(weights.buffer_info()[0], top, 0)

    def described(self) -> tuple[list[str], np.ndarray]:
        """Every phrase and its features, to fit a scorer on."""
        features = np.empty((len(self._tokens) * MOST_WORDS + 1, FEATURE_COUNT), np.float32)
        phrases = [phrase for phrase, _ in self._run(0, None, address_of(features))]
        return phrases, features[: len(phrases)]

    def _run(self, weights: int, top: int | None, features: int) -> list[tuple[str, float]]:
        text, tokens = self._text, self._tokens
        room = min(top or sys.maxsize, len(tokens) * MOST_WORDS)
        output = array("i", bytes(12 * room))
        words = self._words.buffer_info()[0], len(tokens) + 2
        found = call_kernel("phrases.rank_phrases", *words, weights, room, output.buffer_info()[0], features)
        if found < 0:
            raise MemoryError
        values = iter(output[: 3 * found])
        return [
            (text[tokens[first - 1][1] : tokens[last - 1][2]], weight / FULL_WEIGHT)
            for first, last, weight in zip(values, values, values, strict=True)
        ]


def flat_weights(scorer: Scorer) -> array:
    """The kernel trusts their shapes, so they are checked here."""
    if [part.shape for part in scorer] != [(FEATURE_COUNT, UNITS), (UNITS,), (UNITS,), (1,)]:
        raise ValueError("The keyword scorer does not fit its features; run scripts/fit_keywords.py.")
    return array("f", np.concatenate([part.ravel() for part in scorer]))
