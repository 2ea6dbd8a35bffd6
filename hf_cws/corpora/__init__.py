"""Segmented and tagged corpora as `datasets` objects with the columns text, words and pos."""

from .ctb import load_ctb
from .loading import load_corpus, select_parts
from .schema import FEATURES, Sentence, to_dataset, to_sentences
from .sighan import load_sighan, load_sighan_words

__all__ = [
    "FEATURES",
    "Sentence",
    "load_corpus",
    "load_ctb",
    "load_sighan",
    "load_sighan_words",
    "select_parts",
    "to_dataset",
    "to_sentences",
]
