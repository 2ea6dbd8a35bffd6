"""Pretrained character and bigram vectors: word2vec, counted contexts, a file's or an encoder's."""

from functools import partial
from pathlib import Path

import numpy as np
from transformers import AutoModel, AutoTokenizer

from ...models.text_characters import OTHER, character_kinds
from ...models.text_vocabulary import UNKNOWN, Vocabulary
from ...models.text_vocabulary_building import character_folds, symbols_of
from ...requirements import needing_full_install
from ..recipe import VectorSettings, encoder_name
from .contexts import context_vectors
from .passes import RowSentences, cached, embedding_rows
from .vector_files import read_vectors

_ENTRY_LENGTHS = {"unigram_ids": 1, "bigram_ids": 2}
_DEVIATION = 0.3
_WINDOW = _NEGATIVE_SAMPLES = 5


def _train_word2vec(sentences: RowSentences, shape: tuple[int, int], settings: VectorSettings, seed: int) -> np.ndarray:
    def train() -> np.ndarray:
        with needing_full_install():
            from gensim.models import Word2Vec

        # CBOW with negative sampling. More than one worker would make the result irreproducible.
        model = Word2Vec(
            sentences,
            vector_size=shape[1],
            sg=0,
            negative=_NEGATIVE_SAMPLES,
            window=_WINDOW,
            epochs=settings.epochs,
            min_count=1,
            workers=1,
            seed=seed,
        )
        table = np.zeros(shape, np.float32)
        table[model.wv.index_to_key] = model.wv.vectors
        return table

    return cached(train, sentences.rows, "word2vec", shape, _NEGATIVE_SAMPLES, _WINDOW, settings.epochs, seed)


def _count_contexts(
    vocabulary: Vocabulary, texts: list[str], feature: str, shape: tuple[int, int], seed: int
) -> np.ndarray:
    rows = vocabulary.look_up(symbols_of(vocabulary, texts))
    entries, characters = rows[feature], rows["unigram_ids"]
    count = partial(context_vectors, entries, characters, _ENTRY_LENGTHS[feature], shape, seed)
    return cached(count, np.stack([entries, characters]), "contexts", feature, shape, seed)


def _read_word2vec(path: str, shape: tuple[int, int], vocabulary: Vocabulary, feature: str) -> np.ndarray:
    length = _ENTRY_LENGTHS[feature]
    vectors = read_vectors(Path(path).expanduser(), length)
    keys = list(reversed(vectors))  # So that of two spellings with one row, the one listed first is kept.
    if keys and (size := len(vectors[keys[0]])) != shape[1]:
        raise ValueError(f"{path} has {size} dimensions; set model.{feature.replace('_ids', '_size')} to that.")
    rows = embedding_rows(vocabulary, keys, feature).rows[:: length + 1]
    if not rows.any():
        raise ValueError(f"{path} has no vector for any {length}-character entry of the vocabulary.")
    table = np.zeros(shape, np.float32)
    table[rows] = [vectors[key] for key in keys]
    table[0] = 0
    return table


def _read_encoder(name: str, shape: tuple[int, int], vocabulary: Vocabulary, feature: str) -> np.ndarray:
    """The leading principal components of an encoder's embeddings of Chinese characters."""
    if feature != "unigram_ids":
        raise ValueError("An encoder has no bigram vectors; name it in vectors.characters only.")
    tokens = AutoTokenizer.from_pretrained(name).get_vocab()
    # Only the spelling that the others fold to, so that each row has one vector.
    characters = sorted(
        token
        for token in tokens
        if len(token) == 1 and character_kinds()[ord(token)] == OTHER and character_folds()[ord(token)] == ord(token)
    )
    weight = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach().float().numpy()
    vectors = weight[[tokens[character] for character in characters]]
    if min(vectors.shape) < shape[1]:
        raise ValueError(f"{name} has too few Chinese characters or dimensions; lower model.unigram_size.")
    vectors -= vectors.mean(axis=0)
    components = np.linalg.svd(vectors, full_matrices=False)[2][: shape[1]]
    table = np.zeros(shape, np.float32)
    table[embedding_rows(vocabulary, characters, feature).rows[::2]] = vectors @ components.T
    table[UNKNOWN] = 0
    return table


def _with_equal_lengths(vectors: np.ndarray) -> np.ndarray:
    """word2vec makes a frequent bigram's vector a hundred times as long as a rare one's, which drowns the rare."""
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    directions -= directions.mean(axis=0)
    return _DEVIATION * directions / directions.std(axis=1, keepdims=True).clip(min=1e-6)


def pretrained_vectors(
    origin: str,
    feature: str,
    shape: tuple[int, int],
    vocabulary: Vocabulary,
    texts: list[str],
    settings: VectorSettings,
    seed: int,
) -> np.ndarray:
    """A table for "unigram_ids" or "bigram_ids", with zeros where there is no vector."""
    if origin in ("word2vec", "contexts") and shape[0] == 1:  # Only the unknown entry has a row to learn.
        return np.zeros(shape, np.float32)
    if origin == "word2vec":
        table = _train_word2vec(embedding_rows(vocabulary, texts, feature), shape, settings, seed)
    elif origin == "contexts":
        table = _count_contexts(vocabulary, texts, feature, shape, seed)
    elif encoder := encoder_name(origin):
        table = _read_encoder(encoder, shape, vocabulary, feature)
    else:
        table = _read_word2vec(origin, shape, vocabulary, feature)
    if not (found := table.any(axis=1)).any():
        return table
    if settings.equal_lengths:
        table[found] = _with_equal_lengths(table[found])
        return table
    return table * (_DEVIATION / table[found].std())
