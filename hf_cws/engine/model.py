"""One head of a checkpoint, as the tables and the MODEL record that kernels run on."""

from functools import cached_property
from typing import Any

import numpy as np

from ..models.checkpoint_format import DCN_TYPE, damaged, head_index, known_tags
from ..models.text_characters import character_kinds
from ..models.text_shapes import character_shapes, tags_by_shapes
from ..models.text_vocabulary import LEXICON_LENGTHS, PADDING, SYMBOL_BITS, Vocabulary
from .checkpoint import Affine, Checkpoint
from .folding import FirstLayer, fold_first_layer
from .layout import BIGRAM_STEP, INT16_LIMIT, MODEL, NARROW_SHAPE, WIDTH_STEP, WINDOW
from .machine_code import kernel_address, prepare_kernels
from .pair_slots import PAIR_SHIFT, third_bit
from .quantising import (
    SUM_LIMIT,
    Network,
    Probe,
    largest_by_channel,
    pad,
    padded,
    run,
    sample_rows,
    spread,
    step_for,
    to_int16,
    weight_steps,
)
from .tables import KERNELS, Table
from .word_tagger import CompiledWordTagger, WordTaggerWeights

_FIRST_HEADROOM = 2  # The first block adds up several rounded rows, so it needs the finest steps.
_PRODUCTS_BETWEEN_SIGNALS = 10**10  # A few tenths of a second.


def _span_sums(first: FirstLayer, vocabulary: Vocabulary) -> np.ndarray:
    """What characters and lexicon words add to the first block's sums, for a made-up text."""
    spans = [sample_rows(first.unigram_spans, 1)]
    if len(vocabulary.lexicon):
        classes = vocabulary.lexicon_classes[(spread(0) * len(vocabulary.lexicon)).astype(int)]
        spans += [
            table[classes] * (spread(2 + n) < 0.5 / 3**n)[:, None, None] for n, table in enumerate(first.lexicon_spans)
        ]
    return np.sum([np.roll(span[:, place], place, axis=0) for span in spans for place in range(span.shape[1])], axis=0)


class CompiledModel(Network):
    """One head of a checkpoint, ready to run. `address` is that of its MODEL record."""

    def __init__(self, checkpoint: Checkpoint, standard: str | None) -> None:
        super().__init__()
        self._score_steps = np.zeros(2, np.float32)
        try:
            config = checkpoint.config
            self.standards: list[str] = config["standards"]
            self.pos_tags: list[str] = known_tags(config)
            self.head = head_index(self.standards, config.get("standard") if standard is None else standard)
            self._add_network(checkpoint)
            self.tagger_weights = WordTaggerWeights(checkpoint) if config.get("word_tags") else None
        except (KeyError, TypeError) as error:
            raise damaged(checkpoint.name, f"config.json: missing or wrong {error}") from None
        fixed_tags = tags_by_shapes(self.pos_tags, config.get("letter_tag"), config.get("symbol_tag"))
        self._fields.update(
            shapes=self._share_by_code(character_shapes()),
            tags_by_shapes=self._share(np.array(fixed_tags, np.int32)),
        )
        self.has_lexicon = len(checkpoint.vocabulary.lexicon) > 0
        self.address = self._hold_record(MODEL, 4 * self._fields.get("tag_count", 1))

    @cached_property
    def word_tagger(self) -> CompiledWordTagger | None:
        return CompiledWordTagger(self.tagger_weights) if self.tagger_weights else None

    def _add_first_layer(self, checkpoint: Checkpoint) -> Probe:
        first = fold_first_layer(checkpoint)
        bigrams = Probe(sample_rows(first.bigram_vectors, 0), step_for(first.bigram_vectors))
        bigram_sums = run(first.bigram_layer, bigrams.values)
        sums = bigram_sums + _span_sums(first, checkpoint.vocabulary)
        step = largest_by_channel(sums) * _FIRST_HEADROOM / INT16_LIMIT
        self._add_layer(first.bigram_layer, bigrams, sums, step, relu=False, input_padding=BIGRAM_STEP)
        lexicon_spans = [self._hold(pad(to_int16(spans, step))) for spans in first.lexicon_spans]
        unigram_spans = pad(to_int16(first.unigram_spans, step))[checkpoint.vocabulary.unigram_rows]
        unigram_spans[PADDING] = 0
        self._fields.update(
            unigram_spans=self._hold(unigram_spans),
            lexicon_spans=self._hold(np.array(lexicon_spans, np.int64)),
        )
        self._add_lookups(checkpoint.vocabulary, pad(to_int16(first.bigram_vectors[1:], bigrams.step), BIGRAM_STEP))
        return Probe(np.maximum(sums, 0), step)

    def _add_network(self, checkpoint: Checkpoint) -> None:
        config = checkpoint.config
        blocks, reach, width = config["num_hidden_layers"], config["kernel_size"] // 2, config["hidden_size"]
        is_dcn = config["model_type"] == DCN_TYPE
        shape = padded(width, WIDTH_STEP), padded(config["bigram_size"], BIGRAM_STEP), reach
        decoder = "dcn.decode_narrow_dcn" if shape == NARROW_SHAPE else "dcn.decode_dcn"
        decoder = decoder if is_dcn else "tagger.decode_tagger"
        prepare_kernels(decoder, "spans.mark_gaps_stage", "strings.segment_strings", *KERNELS)
        probe = self._add_first_layer(checkpoint)
        if is_dcn:
            self._add_exit(checkpoint, probe)
        for index in range(1, blocks):
            probe = self._extend(checkpoint.block(index, width), probe)
        self._score_steps[0] = (self._add_scorer if is_dcn else self._add_tagger)(checkpoint, probe)
        products = (blocks * config["kernel_size"] + 2) * width * width
        self.signal_interval = padded(_PRODUCTS_BETWEEN_SIGNALS // products + 1, WINDOW)
        self._fields.update(
            mark_gaps=kernel_address("spans.mark_gaps_stage"),
            decode=kernel_address(decoder),
            block_count=blocks,
            reach=reach,
            spacing=max(reach, 1) if is_dcn else 0,
            halo=blocks * reach + self._fields.get("attention_window", 0) + max(LEXICON_LENGTHS) - 1,
            signal_interval=self.signal_interval,
            score_step=self._share(self._score_steps),
        )

    def _add_exit(self, checkpoint: Checkpoint, probe: Probe) -> None:
        """Without an exit, every early verdict is 0, which is never beyond the margin."""
        width, margin = checkpoint.config["hidden_size"], checkpoint.config["exit_margin"]
        layer = Affine(np.zeros((1, 1, width)), np.zeros(1))
        if margin:
            layer = checkpoint.affine(f"heads.{self.head}.exit", 1, width)
        weight = layer.weight[0] * probe.step
        self._score_steps[1] = step = weight_steps(weight, layer.bias, run(layer, probe.values))[0]
        self._fields.update(
            exit_weights=self._hold(pad(to_int16(weight[0], step))),
            exit_bias=round(layer.bias[0] / step),
            exit_margin=round(min(margin / step, 2 * SUM_LIMIT)),
        )

    def _add_scorer(self, checkpoint: Checkpoint, probe: Probe) -> float:
        """Returns the step of the scores."""
        width = checkpoint.config["hidden_size"]
        probe = self._extend(checkpoint.affine(f"heads.{self.head}.hidden", width, width), probe)
        return self._add_scores(checkpoint.affine(f"heads.{self.head}.output", 4, width), probe)

    def _add_attention(self, checkpoint: Checkpoint, probe: Probe) -> None:
        config = checkpoint.config
        size, window = config["attention_size"], config["attention_window"]
        projection = checkpoint.affine("attention.projection", 2 * size, config["hidden_size"])
        settings: list[Any] = [
            [self._extend(projection, probe, relu=False).step],
            checkpoint.tensor("attention.energy.weight", 1, size)[0],
            checkpoint.tensor("attention.offset_bias", 2 * window + 1),
        ]
        address = self._hold(np.concatenate(settings).astype(np.float32))
        self._fields.update(attention=address, attention_size=size, attention_window=window)

    def _add_tagger(self, checkpoint: Checkpoint, probe: Probe) -> float:
        """Returns the step of the scores."""
        width, tags = checkpoint.config["hidden_size"], len(self.pos_tags) or 1
        parts = 2 if checkpoint.config["attention_window"] else 1
        layer6 = checkpoint.affine("layer6", width, width, taps=parts)
        if parts == 2:  # A context is a mean of rows, so it has their step, and the probe takes the row itself.
            self._add_attention(checkpoint, probe)
            layer6.weight = pad(layer6.weight).reshape(width, 1, -1)
            probe = Probe(np.tile(pad(probe.values), 2), np.tile(pad(np.broadcast_to(probe.step, width)), 2))
        probe = self._extend(checkpoint.affine("layer7", width, width), self._extend(layer6, probe))
        layer8 = checkpoint.affine("layer8", 4 * tags, width)
        if self.head:
            corrections = checkpoint.tensor("corrections", len(self.standards) - 1, 4 * tags, width)
            layer8.weight = layer8.weight + corrections[self.head - 1, :, None]
        step = self._add_scores(layer8, probe)
        across = np.rint(checkpoint.tensor("crf.across", 2 * tags, 2 * tags) / step).astype(np.int32)
        advantages = np.array([(across - best).max(axis=1) for best in across])
        np.fill_diagonal(advantages, 1)  # The best end itself is always followed.
        self._fields.update(
            tag_count=tags,
            across=self._hold(across),
            within=self._hold(np.rint(checkpoint.tensor("crf.within", 2, 2, tags) / step).astype(np.int32)),
            advantages=self._hold(np.pad(advantages.ravel(), (0, WIDTH_STEP))),  # A vector may read on.
        )
        return step

    def _add_lookups(self, vocabulary: Vocabulary, vectors: np.ndarray) -> None:
        """`vectors` are the int16 rows of the bigrams, if the model reads any."""
        bigrams, is_long = vocabulary.bigrams[: len(vectors)].astype(np.uint64), vocabulary.lexicon >> PAIR_SHIFT > 0
        long_words, classes = vocabulary.lexicon[is_long], vocabulary.lexicon_classes
        triples = np.where(long_words >> 3 * SYMBOL_BITS > 0, long_words >> SYMBOL_BITS, long_words)
        keys = np.concatenate([bigrams, vocabulary.lexicon[~is_long], triples >> SYMBOL_BITS])
        marks = np.concatenate([np.zeros_like(bigrams), classes[~is_long], 1 << third_bit(triples)])
        pairs = Table(keys, 1 + vectors.shape[1] // BIGRAM_STEP)
        pairs.fill(keys, (keys << PAIR_SHIFT | marks)[:, None])
        pairs.fill(bigrams, vectors[: len(bigrams)].view(np.int64), column=1)
        self._fields.update(
            pairs=self._hold_table(pairs),
            long_words=self._hold_table(Table.of_values(long_words, classes[is_long])),
            kinds=self._share(character_kinds()),
            symbols=self._share_by_code(vocabulary.symbols),
        )
