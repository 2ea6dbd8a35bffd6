"""The stages that both models share: look the text up, build the first layer, apply a layer."""

from ..models.hash_table import find_slot, home_slot
from ..models.vocabulary import LEXICON_CLASS_BITS, SYMBOL_BITS
from .compiling import kernel
from .layout import (
    BIGRAM_STEP,
    CLASS_MASK,
    LAYER,
    ROW_MASK,
    ROW_SHIFT,
    THIRD_MASK,
    THIRD_SHIFT,
    WIDTH_STEP,
    WINDOW,
)
from .native import Pointer, Record, advance, allocate, int16s, int32s, int64s, layer_at, prefetch, uint16s
from .native import float32s as floats
from .vectors import (
    LANES,
    add,
    clamp,
    load_16_bytes,
    load_chunk,
    load_weights,
    multiply_pairs,
    repeat_pair,
    rescale,
    store,
    zero_sums,
)

_LAYER_BYTES = LAYER.itemsize
_CACHE_LINE = 64
_LISTS = 4
_BUFFERS = 3


@kernel
def layer_of(model: Record, index: int) -> Record:
    return layer_at(model.layers + index * _LAYER_BYTES)


@kernel
def allocate_scratch(model: Record, length: int) -> tuple[int, int, Pointer, Pointer, Pointer, Pointer]:
    """The memory to release, a row count, room for four lists that long, and three activation buffers.

    Each buffer has spare rows before and after it, for padding.
    """
    rows = min(length, WINDOW) + 4 * model.halo
    margin = (model.reach + 1) * model.max_width
    size = rows * model.max_width + 2 * margin
    memory = allocate(_CACHE_LINE + 2 * _BUFFERS * size + 4 * _LISTS * rows)
    start = (memory + _CACHE_LINE - 1) & -_CACHE_LINE
    first = advance(int16s(start), margin)
    return (
        memory,
        rows,
        int32s(start + 2 * _BUFFERS * size),
        first,
        advance(first, size),
        advance(first, 2 * size),
    )


@kernel
def apply_layer(
    layer: Record, source: Pointer, target: Pointer, length: int, rows: Pointer, count: int
) -> None:
    """Compute the listed rows of `target`, four at a time. Beyond `length` rows, the source counts as zeros."""
    width, stride, lowest, highest = layer.input_width, layer.output_width, layer.lowest, layer.highest
    depth, scales, biases, all_weights = (
        layer.taps * width,
        floats(layer.scales),
        floats(layer.biases),
        layer.weights,
    )
    for index in range(layer.left * width):
        source[-1 - index] = 0
        source[length * width + index] = 0
    source = advance(source, -layer.left * width)
    for first in range(0, count, 4):
        a, b = rows[first], rows[min(first + 1, count - 1)]
        c, d = rows[min(first + 2, count - 1)], rows[min(first + 3, count - 1)]
        row_a, row_b = advance(source, a * width), advance(source, b * width)
        row_c, row_d = advance(source, c * width), advance(source, d * width)
        for output in range(0, stride, LANES):
            group = advance(int16s(all_weights), output * depth)
            sum_a = sum_b = sum_c = sum_d = zero_sums()
            for pair in range(depth >> 1):
                weights = load_weights(group, 2 * pair * LANES)
                sum_a = add(sum_a, multiply_pairs(weights, repeat_pair(row_a, 2 * pair)))
                sum_b = add(sum_b, multiply_pairs(weights, repeat_pair(row_b, 2 * pair)))
                sum_c = add(sum_c, multiply_pairs(weights, repeat_pair(row_c, 2 * pair)))
                sum_d = add(sum_d, multiply_pairs(weights, repeat_pair(row_d, 2 * pair)))
            scale, bias = advance(scales, output), advance(biases, output)
            store(target, a * stride + output, clamp(rescale(sum_a, scale, bias), lowest, highest))
            store(target, b * stride + output, clamp(rescale(sum_b, scale, bias), lowest, highest))
            store(target, c * stride + output, clamp(rescale(sum_c, scale, bias), lowest, highest))
            store(target, d * stride + output, clamp(rescale(sum_d, scale, bias), lowest, highest))


@kernel
def look_up(table: Pointer, bits: int, key: int) -> int:
    return table[2 * find_slot(table, bits, key) + 1]  # type: ignore[no-any-return]


@kernel
def _find_pairs(
    model: Record, symbols: Pointer, length: int, bigram_rows: Pointer, words: Pointer, prefixes: Pointer
) -> tuple[int, int]:
    """Find each bigram's row, list the two-character words, and list where a longer word may start.

    A list entry is written every time and kept by counting it, because a branch would be a coin toss.
    """
    table, bits, vectors = int64s(model.ngrams), model.ngram_bits, int16s(model.bigram_vectors)
    width = layer_of(model, 0).input_width
    word_count = prefix_count = 0
    for index in range(length - 1):
        value = look_up(table, bits, symbols[index] << SYMBOL_BITS | symbols[index + 1])
        bigram_rows[index] = row = value >> ROW_SHIFT & ROW_MASK
        prefetch(advance(vectors, row * width))
        words[word_count] = index << LEXICON_CLASS_BITS | value & CLASS_MASK
        word_count += value & CLASS_MASK != 0
        prefixes[prefix_count] = index
        prefix_count += value >> THIRD_SHIFT + (symbols[index + 2] & THIRD_MASK) & 1
    bigram_rows[length - 1] = 0
    return word_count, prefix_count


@kernel
def _triple_key(symbols: Pointer, index: int) -> int:
    return (symbols[index] << SYMBOL_BITS | symbols[index + 1]) << SYMBOL_BITS | symbols[index + 2]  # type: ignore[no-any-return]


@kernel
def _add_span(target: Pointer, span: Pointer, size: int) -> None:
    index = 0
    while index < size:
        store(target, index, add(load_chunk(target, index), load_chunk(span, index)))
        index += WIDTH_STEP


@kernel
def _add_words(model: Record, target: Pointer, size: int, words: Pointer, count: int) -> None:
    width, edges = layer_of(model, 0).output_width, 2 * model.reach
    longest = (4 + edges) * width
    spans = advance(int16s(model.lexicon_spans), (size - 2) * (CLASS_MASK + 1) * longest)
    for index in range(count):
        start, word_class = words[index] >> LEXICON_CLASS_BITS, words[index] & CLASS_MASK
        _add_span(
            advance(target, start * width), advance(spans, word_class * longest), (size + edges) * width
        )


@kernel
def first_layer(
    model: Record,
    codes: Pointer,
    length: int,
    lists: Pointer,
    list_size: int,
    spare: Pointer,
    target: Pointer,
) -> None:
    """Fill `target` with the first block's sums before ReLU, and the first list with 0, 1, 2, ..."""
    rows, symbols = lists, advance(lists, list_size)
    words, prefixes = advance(lists, 2 * list_size), advance(lists, 3 * list_size)
    layer, table, bits = layer_of(model, 0), int64s(model.ngrams), model.ngram_bits
    symbol_table, previous = uint16s(model.symbols), 0
    for index in range(length):
        symbols[index] = symbol = symbol_table[codes[index]] + 0
        prefetch(advance(table, 2 * home_slot(bits, previous << SYMBOL_BITS | symbol)))
        previous = symbol
    symbols[length] = symbols[length + 1] = 0
    word_count, prefix_count = _find_pairs(model, symbols, length, rows, words, prefixes)
    for index in range(prefix_count):
        key = _triple_key(symbols, prefixes[index])
        prefetch(advance(table, 2 * home_slot(bits, key)))
        prefetch(advance(table, 2 * home_slot(bits, key << SYMBOL_BITS | symbols[prefixes[index] + 3])))

    vectors, size = int16s(model.bigram_vectors), layer.input_width
    for part in range(0, size, BIGRAM_STEP):
        for index in range(length):
            store(spare, index * size + part, load_16_bytes(vectors, rows[index] * size + part))
    for index in range(length):
        rows[index] = index
    apply_layer(layer, spare, target, length, rows, length)

    width, span_size = layer.output_width, (1 + 2 * model.reach) * layer.output_width
    spans, unigram_rows = int16s(model.unigram_spans), uint16s(model.unigram_rows)
    target = advance(target, -model.reach * width)
    for index in range(length):
        _add_span(
            advance(target, index * width),
            advance(spans, unigram_rows[symbols[index]] * span_size),
            span_size,
        )
    for size in range(2, 5):
        if size > 2:
            word_count = 0
            for index in range(prefix_count):
                start = prefixes[index]
                key = _triple_key(symbols, start)
                word_class = (
                    look_up(table, bits, key if size == 3 else key << SYMBOL_BITS | symbols[start + 3])
                    & CLASS_MASK
                )
                words[word_count] = start << LEXICON_CLASS_BITS | word_class
                word_count += word_class != 0
        _add_words(model, target, size, words, word_count)


def fill_ngrams(table_address: int, bits: int, keys_address: int, values_address: int, count: int) -> int:
    """Build the n-gram table. Values of the same key are merged, and earlier keys are the quickest to find."""
    table, keys, values = int64s(table_address), int64s(keys_address), int64s(values_address)
    for index in range(count):
        prefetch(advance(table, 2 * home_slot(bits, keys[min(index + 16, count - 1)])))
        slot = find_slot(table, bits, keys[index])
        table[2 * slot] = keys[index]
        table[2 * slot + 1] |= values[index]
    return 0
