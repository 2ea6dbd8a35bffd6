"""Turn a checkpoint into the int16 tables that the kernels run on.

Each layer's output has one *step*, the real value of one int16 unit. It is set by running made-up input
through the float layers, with room to spare for real text, so a checkpoint needs no calibration data.
"""

from typing import Any

import numpy as np

from ..models.checkpoint_format import DCN_TYPE, damaged, head_index
from ..models.text_characters import character_kinds
from ..models.text_vocabulary import LEXICON_LENGTHS, SYMBOL_BITS, Vocabulary
from .checkpoint import Affine, Checkpoint
from .folding import FirstLayer, fold_first_layer
from .layout import (
    BIGRAM_STEP,
    INT16_LIMIT,
    LAYER,
    MAX_ACTIVATION,
    MODEL,
    ROW_MASK,
    ROW_SHIFT,
    THIRD_MASK,
    THIRD_SHIFT,
    WIDTH_STEP,
    WINDOW,
)
from .machine_code import LANES, address_of, call_kernel, kernel_address

_HEADROOM = 4
_PROBE_LENGTH = 512
_SUM_LIMIT = 2**30  # Half of int32's range, which leaves room for rounding and a bias.
_ALIGNMENT = 64
_PRODUCTS_BETWEEN_SIGNALS = 10**10  # A few tenths of a second.


def _padded(size: int, step: int) -> int:
    return -(-size // step) * step


def _pad(values: np.ndarray, step: int, axis: int = -1) -> np.ndarray:
    widths = [(0, 0)] * values.ndim
    widths[axis] = (0, -values.shape[axis] % step)
    return np.pad(values, widths)


def _step_for(values: np.ndarray, limit: float) -> float:
    return float(np.abs(values).max(initial=0) / limit) or 1.0


def _to_int16(values: np.ndarray, step: float | np.ndarray) -> np.ndarray:
    # Spans may wrap around: so does their sum, which comes out right if it is in range.
    return np.rint(values / step).astype(np.int32).astype(np.int16)


def _weight_steps(weight: np.ndarray) -> np.ndarray:
    """For each row, the finest step with which no input can overflow its sum."""
    sizes = np.abs(weight)
    steps = np.maximum(sizes.max(axis=1, initial=0) / INT16_LIMIT, sizes.sum(axis=1) * MAX_ACTIVATION / _SUM_LIMIT)
    return np.where(steps > 0, steps, 1)


def _run(layer: Affine, values: np.ndarray) -> np.ndarray:
    taps = range(layer.weight.shape[1])
    return sum((np.roll(values, -tap, axis=0) @ layer.weight[:, tap].T for tap in taps), start=layer.bias)


def _probe(first: FirstLayer, vocabulary: Vocabulary) -> np.ndarray:
    """The first block's sums for a made-up text. Rows are in order of frequency, and low ones are favoured."""
    spread = np.arange(1, _PROBE_LENGTH + 1) ** 2 * (5**0.5 - 1) / 2 % 1

    def sample(table: np.ndarray, seed: int) -> np.ndarray:
        return table[(len(table) ** np.roll(spread, 37 * seed)).astype(int) - 1]

    sums = _run(first.bigram_layer, sample(first.bigram_vectors, 0))
    spans = [sample(first.unigram_spans, 1)]
    if len(vocabulary.lexicon):
        classes = vocabulary.lexicon_classes[(spread * len(vocabulary.lexicon)).astype(int)]
        spans += [
            table[classes] * (np.roll(spread, 5 + n) < 0.5 / 3**n)[:, None, None]
            for n, table in enumerate(first.lexicon_spans)
        ]
    for span in spans:
        for place in range(span.shape[1]):
            sums = sums + np.roll(span[:, place], place, axis=0)
    return sums


class CompiledModel:
    """One head of a checkpoint, ready to run. `address` is that of its MODEL record. It never changes."""

    def __init__(self, checkpoint: Checkpoint, standard: str | None) -> None:
        self._arrays: list[np.ndarray] = []
        self._layers: list[tuple[int, ...]] = []
        self._fields: dict[str, int] = {}
        self._score_steps = np.zeros(2, np.float32)
        try:
            config = checkpoint.config
            self.standards: list[str] = config["standards"]
            self.pos_tags: list[str] = config["pos_tags"]
            self.head = head_index(self.standards, config.get("standard") if standard is None else standard)
            if f"blocks.{config['num_hidden_layers']}.convolution.bias" in checkpoint.tensors:
                raise damaged(checkpoint.name, "it has more blocks than config.json says")
            self._add_network(checkpoint)
        except (KeyError, TypeError) as error:
            raise damaged(checkpoint.name, f"config.json: missing or wrong {error}") from None
        self.tags_are_free = bool(self.pos_tags) and config["model_type"] != DCN_TYPE
        self.has_lexicon = len(checkpoint.vocabulary.lexicon) > 0
        self._add_lookups(checkpoint.vocabulary, config["bigram_size"] > 0)
        self.address = self._hold(np.array([self._fields.get(name, 0) for name in MODEL.names or ()], np.int64))

    def _hold(self, values: np.ndarray) -> int:
        """The address of a copy that starts on a cache line and lives as long as this model."""
        memory = np.empty(values.nbytes + _ALIGNMENT, np.uint8)
        copy = memory[-address_of(memory) % _ALIGNMENT :][: values.nbytes].view(values.dtype)
        copy[:] = values.ravel()
        return self._share(copy)

    def _share(self, values: np.ndarray) -> int:
        self._arrays.append(values)
        return address_of(values)

    def _add_layer(
        self, layer: Affine, input_step: float, step: float, relu: bool, input_padding: int = WIDTH_STEP
    ) -> None:
        weight = _pad(_pad(layer.weight, input_padding), WIDTH_STEP, axis=0)
        outputs, taps, inputs = weight.shape
        weight = weight.reshape(outputs, taps * inputs)
        steps = _weight_steps(weight)
        groups = _to_int16(weight, steps[:, None]).reshape(outputs // LANES, LANES, taps * inputs // 2, 2)
        scales = (steps * input_step / step).astype(np.float32)
        biases = (_pad(layer.bias, WIDTH_STEP) / step + 0.5).astype(np.float32)  # The kernel rounds down.
        limits = (0, MAX_ACTIVATION) if relu else (-INT16_LIMIT, INT16_LIMIT)
        addresses = map(self._hold, (groups.transpose(0, 2, 1, 3), scales, biases))
        self._layers.append((*addresses, *limits, taps, taps // 2, inputs, outputs, outputs))

    def _extend(self, layer: Affine, values: np.ndarray, step: float, relu: bool = True) -> tuple[np.ndarray, float]:
        """Add a layer that reads the probe's `values`, and return the probe's output and its step."""
        output = np.maximum(_run(layer, values), 0 if relu else -np.inf)
        output_step = _step_for(output, (MAX_ACTIVATION if relu else INT16_LIMIT / 2) / _HEADROOM)
        self._add_layer(layer, step, output_step, relu)
        return output, output_step

    def _add_first_layer(self, checkpoint: Checkpoint) -> tuple[np.ndarray, float]:
        first = fold_first_layer(checkpoint)
        sums = _probe(first, checkpoint.vocabulary)
        values = np.maximum(sums, 0)
        step = max(_step_for(values, MAX_ACTIVATION / _HEADROOM), _step_for(sums, INT16_LIMIT / 2 / _HEADROOM))
        bigram_step = _step_for(first.bigram_vectors, MAX_ACTIVATION)
        self._add_layer(first.bigram_layer, bigram_step, step, relu=False, input_padding=BIGRAM_STEP)
        lexicon_spans = [self._hold(_pad(_to_int16(spans, step), WIDTH_STEP)) for spans in first.lexicon_spans]
        self._fields.update(
            bigram_vectors=self._hold(_pad(_to_int16(first.bigram_vectors, bigram_step), BIGRAM_STEP)),
            unigram_spans=self._hold(_pad(_to_int16(first.unigram_spans, step), WIDTH_STEP)),
            lexicon_spans=self._hold(np.array(lexicon_spans, np.int64)),
        )
        return values, step

    def _add_network(self, checkpoint: Checkpoint) -> None:
        config = checkpoint.config
        blocks, reach, is_dcn = (
            config["num_hidden_layers"],
            config["kernel_size"] // 2,
            config["model_type"] == DCN_TYPE,
        )
        values, step = self._add_first_layer(checkpoint)
        if is_dcn:
            self._add_exit(checkpoint, step)
        for index in range(1, blocks):
            values, step = self._extend(checkpoint.block(index, config["hidden_size"]), values, step)
        (self._add_scorer if is_dcn else self._add_tagger)(checkpoint, values, step)
        layers = np.array(self._layers, LAYER)
        layers["output_count"][-1] = 4 * (len(self.pos_tags) or 1)
        products = int((layers["taps"] * layers["input_width"] * layers["output_width"]).sum())
        self.signal_interval = _padded(_PRODUCTS_BETWEEN_SIGNALS // products + 1, WINDOW)
        self._fields.update(
            signal_interval=self.signal_interval,
            score_step=self._share(self._score_steps),
            mark_gaps=kernel_address("spans.mark_gaps_stage"),
            decode=kernel_address("dcn.decode_dcn" if is_dcn else "tagger.decode_tagger"),
            layers=self._share(layers),
            layer_count=len(layers),
            block_count=blocks,
            reach=reach,
            halo=blocks * reach + self._fields.get("attention_window", 0) + max(LEXICON_LENGTHS) - 1,
            max_width=_padded(max(layers["input_width"].max(), layers["output_width"].max()), WIDTH_STEP),
        )

    def _add_exit(self, checkpoint: Checkpoint, step: float) -> None:
        """Without an exit, every early verdict is 0, which is never beyond the margin."""
        width, margin = checkpoint.config["hidden_size"], checkpoint.config["exit_margin"]
        layer = Affine(np.zeros((1, 1, width)), np.zeros(1))
        if margin:
            layer = checkpoint.affine(f"heads.{self.head}.exit", 1, width)
        weight_step = max(_weight_steps(layer.weight[0])[0], abs(layer.bias[0]) / step / (_SUM_LIMIT / 2))
        self._score_steps[1] = weight_step * step
        self._fields.update(
            exit_weights=self._hold(_pad(_to_int16(layer.weight[0, 0], weight_step), WIDTH_STEP)),
            exit_bias=round(layer.bias[0] / weight_step / step),
            exit_margin=round(min(margin / weight_step / step, 2 * _SUM_LIMIT)),
        )

    def _add_scorer(self, checkpoint: Checkpoint, values: np.ndarray, step: float) -> None:
        width = checkpoint.config["hidden_size"]
        values, step = self._extend(checkpoint.affine(f"heads.{self.head}.hidden", width, width), values, step)
        output = checkpoint.affine(f"heads.{self.head}.output", 4, width)
        _, self._score_steps[0] = self._extend(output, values, step, relu=False)

    def _add_attention(self, checkpoint: Checkpoint, values: np.ndarray, step: float) -> None:
        config = checkpoint.config
        size, window = config["attention_size"], config["attention_window"]
        projection = checkpoint.affine("attention.projection", 2 * size, config["hidden_size"])
        settings: list[Any] = [
            [self._extend(projection, values, step, relu=False)[1]],
            checkpoint.tensor("attention.energy.weight", 1, size)[0],
            checkpoint.tensor("attention.offset_bias", 2 * window + 1),
        ]
        address = self._hold(np.concatenate(settings).astype(np.float32))
        self._fields.update(attention=address, attention_size=size, attention_window=window)

    def _add_tagger(self, checkpoint: Checkpoint, values: np.ndarray, step: float) -> None:
        width, tags = checkpoint.config["hidden_size"], len(self.pos_tags) or 1
        parts = 2 if checkpoint.config["attention_window"] else 1
        layer6 = checkpoint.affine("layer6", width, width, taps=parts)
        if parts == 2:  # A context is a mean of rows, so it has their step, and the probe takes the row itself.
            self._add_attention(checkpoint, values, step)
            layer6.weight = _pad(layer6.weight, WIDTH_STEP).reshape(width, 1, -1)
            values = np.tile(_pad(values, WIDTH_STEP), 2)
        values, step = self._extend(layer6, values, step)
        values, step = self._extend(checkpoint.affine("layer7", width, width), values, step)
        layer8 = checkpoint.affine("layer8", 4 * tags, width)
        if self.head:
            corrections = checkpoint.tensor("corrections", len(self.standards) - 1, 4 * tags, width)
            layer8.weight = layer8.weight + corrections[self.head - 1, :, None]
        _, step = self._extend(layer8, values, step, relu=False)
        self._score_steps[0] = step
        across = np.rint(checkpoint.tensor("crf.across", 2 * tags, 2 * tags) / step).astype(np.int32)
        self._fields.update(
            tag_count=tags,
            across=self._hold(across),
            within=self._hold(np.rint(checkpoint.tensor("crf.within", 2, 2, tags) / step).astype(np.int32)),
            advantages=self._hold(np.array([(across - best).max(axis=1) for best in across])),
        )

    def _add_lookups(self, vocabulary: Vocabulary, has_bigrams: bool) -> None:
        bigrams = vocabulary.bigrams[: len(vocabulary.bigrams) * has_bigrams].astype(np.uint64)
        if len(bigrams) > ROW_MASK:
            raise ValueError(f"The engine takes at most {ROW_MASK:,} bigrams; lower vocabulary.max_bigrams.")
        long_words = vocabulary.lexicon[vocabulary.lexicon >> 2 * SYMBOL_BITS > 0]
        triples = np.where(long_words >> 3 * SYMBOL_BITS > 0, long_words >> SYMBOL_BITS, long_words)
        keys = np.concatenate([bigrams, vocabulary.lexicon, triples >> SYMBOL_BITS])
        rows = np.arange(1, len(bigrams) + 1, dtype=np.uint64) << ROW_SHIFT
        values = np.concatenate([rows, vocabulary.lexicon_classes, 1 << THIRD_SHIFT + (triples & THIRD_MASK)])
        bits = (len(keys) * 2 + 1).bit_length()
        table = np.zeros(2 << bits, np.int64)
        call_kernel(
            "first_layer.fill_ngrams", self._share(table), bits, address_of(keys), address_of(values), len(keys)
        )
        self._fields.update(
            kinds=self._share(character_kinds()),
            symbols=self._share(vocabulary.symbols),
            unigram_rows=self._share(vocabulary.unigram_rows),
            ngrams=address_of(table),
            ngram_bits=bits,
        )
