"""DCN's POS head, as the tables and the WORD_TAGGER record that its kernel runs on.

As in the segmenter, the first convolution is linear in the vectors, so each is turned into its span beforehand.
"""

import numpy as np

from ..models.checkpoint_format import LONGEST_TAGGED_WORD, damaged
from ..models.text_vocabulary import LEXICON_FREQUENCIES, LEXICON_TAGS, SYMBOL_BITS, Vocabulary
from .checkpoint import Affine, Checkpoint
from .folding import spans_of
from .layout import HAS_KIND, INT16_LIMIT, LONGEST_WORD, SURE_TAG_SHIFT, WORD_TAGGER
from .machine_code import aligned_zeros
from .pair_slots import CLASS_MASK
from .quantising import HEADROOM, Network, Probe, largest_by_channel, pad, run, sample_rows, to_int16
from .tables import Table

_ROWS_AT_ONCE = 2048  # So that the floats stay in the cache.


def _characters(keys: np.ndarray) -> np.ndarray:
    """The four embedding rows in each key. Those of a shorter word come last."""
    return keys.astype(">u8").view(f">u{SYMBOL_BITS // 8}").reshape(len(keys), -1)


def _settled_kinds(characters: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """Each word's row among the kinds, or -1 where words of other lengths or classes share its key."""
    symbols = np.zeros(max(characters.max(), vocabulary.unigram_rows.max()) + 1, np.int64)
    symbols[vocabulary.unigram_rows] = np.arange(len(vocabulary.unigram_rows))
    is_one_symbol = np.bincount(vocabulary.unigram_rows, minlength=len(symbols)) == 1
    lengths, keys = (characters > 0).sum(axis=1), symbols[characters].astype(characters.dtype).view(">u8")[:, 0]
    kinds = (lengths - 1) * (CLASS_MASK + 1) + vocabulary.classes_of(keys.astype(np.uint64))
    return np.where(is_one_symbol[characters].all(axis=1) & (lengths > 0) & (lengths < LONGEST_WORD), kinds, -1)


class WordTaggerWeights:
    """Read and checked when a model loads, but turned into tables only if it is asked for tags."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        config = checkpoint.config
        size, width, tags = config["word_size"], config["word_hidden_size"], len(config["word_tags"])
        counts = config["word_vocab_size"], config["vocab_size"], config["vocab_size"], LONGEST_TAGGED_WORD
        self.words, self.firsts, self.lasts, self.lengths = (
            checkpoint.tensor(f"tagger.{name}.weight", count, size)
            for name, count in zip(("words", "firsts", "lasts", "lengths"), counts, strict=True)
        )
        self.classes = checkpoint.tensor("tagger.classes.weight", 1 + LEXICON_TAGS * LEXICON_FREQUENCIES, size)
        self.first, self.second = (
            checkpoint.affine(f"tagger.convolutions.{index}", width, inputs, taps=3)
            for index, inputs in enumerate((size, width))
        )
        self.output, self.exit = (
            checkpoint.affine("tagger.output", tags, width),
            checkpoint.affine("tagger.exit", tags, size),
        )
        self.vocabulary = checkpoint.vocabulary
        self.margin = config["word_exit_margin"]
        keys, rows = (checkpoint.tensor(f"tagger.{name}", counts[0]).astype(np.int64) for name in ("keys", "rows"))
        if rows.min() < 0 or rows.max() >= counts[0] or _characters(keys).max() >= counts[1]:
            raise damaged(checkpoint.name, "the POS head's words lead outside its tables")
        self.keys = np.zeros_like(keys)  # By row, and so the commonest first. Row 0 has none.
        self.keys[rows] = keys


class CompiledWordTagger(Network):
    def __init__(self, weights: WordTaggerWeights) -> None:
        super().__init__()
        first, characters = weights.first, _characters(weights.keys)
        first_rows = characters[np.arange(len(characters)), (characters > 0).argmax(axis=1)]
        words = weights.words + weights.firsts[first_rows] + weights.lasts[characters[:, -1]]
        has_kind = (own_kinds := _settled_kinds(characters, weights.vocabulary)) >= 0
        self._add_words(weights, has_kind)
        kinds = (weights.lengths[:, None] + pad(weights.classes, CLASS_MASK + 1, axis=0)).reshape(-1, words.shape[1])
        sums = run(first, sample_rows(words, 0) + sample_rows(weights.lengths, 1) + sample_rows(weights.classes, 2))
        step = largest_by_channel(sums) * HEADROOM / INT16_LIMIT
        scaled = Affine((first.weight / step[:, None, None]).astype(np.float32), first.bias / step)
        words += kinds[own_kinds] * has_kind[:, None]
        words[0] = 0
        lasts = np.concatenate([np.zeros_like(weights.lasts[:1]), weights.lasts[1:]])
        self._fields.update(
            word_spans=self._hold_spans(
                np.concatenate([words, weights.words[0] + weights.firsts]), scaled.weight, scaled.bias
            ),
            last_spans=self._hold_spans(lasts, scaled.weight),
            kind_spans=self._hold_spans(kinds, scaled.weight),
            character_rows=self._share_by_code(weights.vocabulary.unigram_rows[weights.vocabulary.symbols]),
            word_count=len(words),
            reach=1,
            halo=2,
        )
        self._add_scores(weights.output, self._extend(weights.second, Probe(np.maximum(sums, 0), step)))
        self.address = self._hold_record(WORD_TAGGER, len(weights.output.bias))

    def _hold_spans(self, vectors: np.ndarray, weight: np.ndarray, bias: np.ndarray | float = 0) -> int:
        weight, biases = pad(weight, axis=0), pad(np.broadcast_to(bias, len(weight)))
        table = aligned_zeros((len(vectors), 3, len(weight)), np.int16)
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            spans = spans_of(vectors[start : start + _ROWS_AT_ONCE], weight)
            spans[:, 1] += biases
            table[start : start + _ROWS_AT_ONCE] = to_int16(spans, 1)
        return self._share(table)

    def _add_words(self, weights: WordTaggerWeights, has_kind: np.ndarray) -> None:
        """Work out once which words leave no doubt by themselves."""
        scores = weights.exit.weight[:, 0] @ weights.words.T + weights.exit.bias[:, None]
        rivals = scores >= scores.max(axis=0) - weights.margin
        sure_tags = (np.arange(1, len(scores) + 1, dtype=np.float32) @ rivals).astype(np.int64) * (
            rivals.sum(axis=0) == 1
        )
        sure_tags[0] = has_kind[0] = 1  # Row 0, whose key is 0, is that of a BREAK.
        (rows,) = np.append(1, weights.keys[1:]).nonzero()
        values = rows | has_kind[rows] * HAS_KIND | sure_tags[rows] << SURE_TAG_SHIFT
        self._fields["table"] = self._hold_table(Table.of_values(weights.keys[rows], values))
