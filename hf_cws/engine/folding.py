"""Fold the embeddings into the first block, which is linear in them."""

from dataclasses import dataclass

import numpy as np

from ..models.text_vocabulary import LEXICON_FREQUENCIES, LEXICON_LENGTHS, LEXICON_TAGS
from .checkpoint import Affine, Checkpoint
from .pair_slots import CLASS_MASK


@dataclass
class FirstLayer:
    """Its sum at a character is `bigram_layer` over the vectors nearby, plus the spans that cover it."""

    bigram_vectors: np.ndarray  # (bigrams, size)
    bigram_layer: Affine  # One tap more than a block has, on the left.
    unigram_spans: np.ndarray  # (characters, taps, width)
    lexicon_spans: list[np.ndarray]  # For each word length, (classes, length + taps - 1, width)


def spans_of(vectors: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """What each vector adds to the outputs around it, leftmost first; the last tap reaches furthest left."""
    width, taps, size = weight.shape
    return (vectors @ weight[:, ::-1].transpose(2, 1, 0).reshape(size, taps * width)).reshape(-1, taps, width)


def _lexicon_spans(checkpoint: Checkpoint, weight: np.ndarray) -> list[np.ndarray]:
    width, taps, size = weight.shape
    spans = [np.zeros((CLASS_MASK + 1, length + taps - 1, width), np.float32) for length in LEXICON_LENGTHS]
    if size:
        tags = checkpoint.tensor("embedding.lexicon.tags", sum(LEXICON_LENGTHS), LEXICON_TAGS, size)
        bands = checkpoint.tensor("embedding.lexicon.frequencies", sum(LEXICON_LENGTHS), LEXICON_FREQUENCIES, size)
        slots = iter((tags[:, :, None] + bands[:, None]).reshape(len(tags), -1, size))
        for index, length in enumerate(LEXICON_LENGTHS):
            for place in range(length):
                vectors = next(slots)
                spans[index][1 : 1 + len(vectors), place : place + taps] += spans_of(vectors, weight)
    return spans


def fold_first_layer(checkpoint: Checkpoint) -> FirstLayer:
    config = checkpoint.config
    rows, bigram_size, topics = config["vocab_size"], config["bigram_size"], config["topics"]
    characters = checkpoint.tensor("embedding.unigrams.weight", rows, config["unigram_size"])
    if topics:
        characters = np.hstack([characters, checkpoint.tensor("embedding.topics", rows, topics)])
    lexicon_start = characters.shape[1] + (config["bigram_output_size"] if bigram_size else 0)
    block = checkpoint.block(0, lexicon_start + config["lexicon_size"])
    for_characters, for_bigrams, for_lexicon = np.split(block.weight, [characters.shape[1], lexicon_start], axis=2)
    unigram_spans = spans_of(characters, for_characters)
    width, taps, _ = block.weight.shape
    vectors, weight = np.zeros((1, 0), np.float32), np.zeros((width, taps + 1, bigram_size), np.float32)
    if bigram_size:
        vectors = checkpoint.tensor("embedding.bigrams.weight", config["bigram_vocab_size"], bigram_size).copy()
        vectors[0] = 0
        convolution = checkpoint.affine("embedding.bigram_convolution", for_bigrams.shape[2], bigram_size, taps=2)
        for side in range(2):
            weight[:, side : side + taps] += for_bigrams @ convolution.weight[:, side]
        # This bias exists only where there is a character, so it goes with the characters.
        unigram_spans += spans_of(convolution.bias[None], for_bigrams)
    return FirstLayer(vectors, Affine(weight, block.bias), unigram_spans, _lexicon_spans(checkpoint, for_lexicon))
