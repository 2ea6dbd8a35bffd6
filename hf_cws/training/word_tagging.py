"""Which words DCN's POS head has a vector for."""

from collections import Counter

import numpy as np
import torch

from ..corpora import Sentence
from ..models.network_word_tagger import word_keys
from ..models.text_characters import code_points
from ..models.text_vocabulary import Vocabulary

_LEAST_COUNT = 2


def frequent_words(by_standard: dict[str, list[Sentence]], vocabulary: Vocabulary, limit: int) -> torch.Tensor:
    """The keys of at most `limit` words of the tagged sentences, the commonest first."""
    counts = Counter(word for rows in by_standard.values() for row in rows if row.pos for word in row.words)
    lengths = torch.tensor([len(word) for word in counts], dtype=torch.int64)
    characters = vocabulary.unigram_rows[vocabulary.symbols[code_points("".join(counts))]].astype(np.int64)
    keys, owners = word_keys(torch.from_numpy(characters), lengths.cumsum(0) - lengths, lengths).unique(
        return_inverse=True
    )
    totals = torch.zeros_like(keys).index_add(0, owners, torch.tensor(list(counts.values()), dtype=torch.int64))
    order = totals.argsort(descending=True, stable=True)[:limit]
    return keys[order[totals[order] >= _LEAST_COUNT]]
