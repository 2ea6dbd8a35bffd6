"""The topics of each character, by LDA."""

from collections import Counter

import numpy as np

from ...models.text_vocabulary import Vocabulary
from ...requirements import needing_full_install
from .passes import cached, embedding_rows

_SHORTEST_DOCUMENT = 50
_MOST_DOCUMENTS = 20_000


def character_topics(vocabulary: Vocabulary, texts: list[str], topics: int, seed: int) -> np.ndarray:
    """P(topic | character) for each embedding row, from LDA with a line of text as a document."""
    texts = [text for text in texts if len(text) >= _SHORTEST_DOCUMENT] or texts
    documents = embedding_rows(vocabulary, texts[:: -(-len(texts) // _MOST_DOCUMENTS)], "unigram_ids")
    size = vocabulary.sizes["vocab_size"]

    def train() -> np.ndarray:
        with needing_full_install():
            from gensim.models import LdaModel

        corpus = [list(Counter(document).items()) for document in documents]
        model = LdaModel(corpus, topics, {row: str(row) for row in range(size)}, random_state=seed, eval_every=None)
        counts = model.state.get_lambda().T
        return (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)

    return cached(train, documents.rows, "lda", size, topics, seed)
