"""From code points to the first block's sums: look everything up, and add what each find contributes.

A list entry is written every time and kept by counting it, because a branch there would be a coin toss.
"""

from ...models.text_hash_table import expect_key, find_slot
from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import BIGRAM_STEP, CLASS_MASK, ROW_MASK, ROW_SHIFT, THIRD_MASK, THIRD_SHIFT, WIDTH_STEP
from .compiling import kernel
from .native import Pointer, Record, advance, int16s, int64s, prefetch, uint16s, wide
from .network import apply_layer, layer_of
from .simd import add_saturating, load_bigram_part, load_chunk, store

_PREFETCHED_PARTS = 3  # All of a narrow model's span. The processor follows a longer one by itself.


@kernel
def look_up(table: Pointer, bits: int, key: int) -> int:
    return table[2 * find_slot(table, bits, key) + 1]


@kernel
def _find_symbols(model: Record, codes: Pointer, length: int, symbols: Pointer) -> None:
    symbol_table, table, bits, previous = uint16s(model.symbols), int64s(model.ngrams), model.ngram_bits, 0
    for index in range(length):
        symbols[index] = symbol = wide(symbol_table[codes[index]])
        expect_key(table, bits, previous << SYMBOL_BITS | symbol)
        previous = symbol
    symbols[length] = symbols[length + 1] = 0


@kernel
def _find_unigrams(model: Record, symbols: Pointer, length: int, rows: Pointer) -> None:
    """Find each character's embedding row, and send for its span."""
    unigram_rows, spans = uint16s(model.unigram_rows), int16s(model.unigram_spans)
    size = (1 + 2 * model.reach) * layer_of(model, 0).output_width
    for index in range(length):
        rows[index] = row = wide(unigram_rows[symbols[index]])
        for part in range(_PREFETCHED_PARTS):
            prefetch(advance(spans, row * size + part * WIDTH_STEP))


@kernel
def _find_pairs(
    model: Record, symbols: Pointer, length: int, bigram_rows: Pointer, classes: Pointer, prefixes: Pointer
) -> int:
    """Find each pair's embedding row and word class. List where a longer word may start, and return how many."""
    table, bits, vectors = int64s(model.ngrams), model.ngram_bits, int16s(model.bigram_vectors)
    width, count = layer_of(model, 0).input_width, 0
    for index in range(length):
        value = look_up(table, bits, symbols[index] << SYMBOL_BITS | symbols[index + 1])
        bigram_rows[index] = row = value >> ROW_SHIFT & ROW_MASK
        prefetch(advance(vectors, row * width))
        classes[index] = value & CLASS_MASK
        prefixes[count] = index
        count += value >> THIRD_SHIFT + (symbols[index + 2] & THIRD_MASK) & 1
    return count


@kernel
def _long_key(symbols: Pointer, start: int, size: int) -> int:
    key = (symbols[start] << SYMBOL_BITS | symbols[start + 1]) << SYMBOL_BITS | symbols[start + 2]
    return key if size == 3 else key << SYMBOL_BITS | symbols[start + 3]


@kernel
def _apply_bigrams(model: Record, rows: Pointer, length: int, spare: Pointer, target: Pointer) -> None:
    """Turns `rows` from embedding rows into 0, 1, 2, ..."""
    layer, vectors = layer_of(model, 0), int16s(model.bigram_vectors)
    width = layer.input_width
    for part in range(0, width, BIGRAM_STEP):
        for index in range(length):
            store(spare, index * width + part, load_bigram_part(vectors, rows[index] * width + part))
    for index in range(length):
        rows[index] = index
    apply_layer(layer, spare, target, length, rows, length)


@kernel
def add_spans(
    model: Record, target: Pointer, spans: Pointer, size: int, starts: Pointer, kinds: Pointer, count: int
) -> None:
    """Add span `kinds[n]` around the `size` characters from `starts[n]`, for each n.

    The loop over the list is the inner one, because a loop of a few turns costs more than its work.
    """
    width, rows = layer_of(model, 0).output_width, size + 2 * model.reach
    for part in range(0, rows * width, WIDTH_STEP):
        sums, additions = advance(target, part - model.reach * width), advance(spans, part)
        for index in range(count):
            at = starts[index] * width
            store(sums, at, add_saturating(load_chunk(sums, at), load_chunk(additions, kinds[index] * rows * width)))


@kernel
def _add_words(
    model: Record, target: Pointer, size: int, places: Pointer, classes: Pointer, count: int, starts: Pointer
) -> None:
    """Add the lexicon words of one size: those of `places` that have a class."""
    found = 0
    for index in range(count):
        word_class = classes[index]
        starts[found], classes[found] = places[index], word_class
        found += word_class != 0
    add_spans(model, target, int16s(int64s(model.lexicon_spans)[size - 2]), size, starts, classes, found)


@kernel
def first_layer(
    model: Record, codes: Pointer, length: int, lists: Pointer, list_size: int, spare: Pointer, target: Pointer
) -> None:
    """Fill `target` with the first block's sums before ReLU, and the first list with 0, 1, 2, ..."""
    rows, symbols, classes = lists, advance(lists, list_size), advance(lists, 2 * list_size)
    prefixes, work = advance(lists, 3 * list_size), advance(lists, 4 * list_size)
    table, bits = int64s(model.ngrams), model.ngram_bits
    _find_symbols(model, codes, length, symbols)
    _find_unigrams(model, symbols, length, work)
    prefix_count = _find_pairs(model, symbols, length, rows, classes, prefixes)
    for index in range(prefix_count):
        for size in range(3, 5):
            expect_key(table, bits, _long_key(symbols, wide(prefixes[index]), size))
    _apply_bigrams(model, rows, length, spare, target)
    add_spans(model, target, int16s(model.unigram_spans), 1, rows, work, length)
    for size in range(2, 5):
        places, count = (rows, length) if size == 2 else (prefixes, prefix_count)
        for index in range(count if size > 2 else 0):
            classes[index] = look_up(table, bits, _long_key(symbols, wide(prefixes[index]), size)) & CLASS_MASK
        _add_words(model, target, size, places, classes, count, work)


def fill_ngrams(table_address: int, bits: int, keys_address: int, values_address: int, count: int) -> int:
    """Build the n-gram table. Values of the same key are merged, and earlier keys are the quickest to find."""
    table, keys, values = int64s(table_address), int64s(keys_address), int64s(values_address)
    for index in range(count):
        expect_key(table, bits, keys[min(index + 16, count - 1)])
        slot = find_slot(table, bits, keys[index])
        table[2 * slot] = keys[index]
        table[2 * slot + 1] |= values[index]
    return 0
