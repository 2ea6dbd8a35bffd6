"""The phrases that say what a text is about."""

from array import array
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..models.text_files import check_text
from .phrases import Phrases, flat_weights
from .scorer import load_scorer
from .stop_words import DATA

if TYPE_CHECKING:
    from ..segmenter import Segmenter

SCORER_FILE = DATA / "keyword_scorer.safetensors"


@cache
def _weights() -> array:
    return flat_weights(load_scorer(SCORER_FILE))


def keywords(
    segmenter: Segmenter, text: str, top: int | None = 10, *, stop_words: Iterable[str] = ()
) -> list[tuple[str, float]]:
    """The `top` key phrases of `text`, or all if it is None, each with a weight from 0 to 1, the highest first.

    A phrase is spelt as in the text. None holds a word of `stop_words`, or of the built-in stop list.
    """
    check_text(text)
    if top is not None and not (isinstance(top, int | np.integer) and top > 0):
        raise ValueError(f"top must be 1 or more, or None for every phrase; got {top!r}.")
    if isinstance(stop_words, str):
        raise TypeError("stop_words takes a collection of words, not one string.")
    return Phrases(segmenter, text, frozenset(stop_words)).best(_weights(), top and int(top))
