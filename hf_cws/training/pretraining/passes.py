"""What every pass over raw text shares: the text as embedding rows, and a cache of results."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...locating import cache_folder
from ...models.text_vocabulary import Vocabulary
from ...models.text_vocabulary_building import symbols_of
from ...output_files import write_atomically

_LONGEST_SENTENCE = 10_000  # gensim ignores the rest of a longer one.


def cached(compute: Callable[[], np.ndarray], rows: np.ndarray, *settings: object) -> np.ndarray:
    """Ablations and resumed runs share their pretraining."""
    key = hashlib.sha256(rows.tobytes() + repr(settings).encode()).hexdigest()[:24]
    path = cache_folder() / "vectors" / f"{key}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        result = compute()
        with write_atomically(path) as file:
            np.save(file, result)
    return np.load(path)


@dataclass
class RowSentences:
    rows: np.ndarray
    ends: np.ndarray

    def __iter__(self) -> Iterator[list[int]]:
        for sentence in np.split(self.rows, self.ends):
            known = sentence[sentence > 0].tolist()
            for start in range(0, len(known), _LONGEST_SENTENCE):
                yield known[start : start + _LONGEST_SENTENCE]


def embedding_rows(vocabulary: Vocabulary, texts: list[str], feature: str) -> RowSentences:
    rows = vocabulary.look_up(symbols_of(vocabulary, texts))[feature]
    return RowSentences(rows, np.cumsum([len(text) + 1 for text in texts]))
