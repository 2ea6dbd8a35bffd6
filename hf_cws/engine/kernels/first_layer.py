"""From code points to the first block's output: look everything up, and add what each find contributes.

A list entry is written every time and kept by counting it, because a branch there would be a coin toss.
"""

from ...models.text_vocabulary import PADDING, SYMBOL_BITS
from ..layout import BIGRAM_STEP, WIDTH_STEP
from ..pair_slots import CLASS_MASK, third_bit
from .compiling import inlined_kernel, kernel
from .lexicon import pair_at, pair_stride
from .native import Pointer, Record, advance, as_int64s, int16s, int64s, prefetch, uint16s, wide
from .network import Sizes, apply_layer, layer_of
from .simd import add_saturating, at_least, load_chunk, store
from .tables import open_table, send_for, value_at

_PREFETCHED_PARTS = 3  # All of a narrow model's span. The processor follows a longer one by itself.
_third_bit = kernel(third_bit)


@kernel
def _find_symbols(model: Record, shape: Sizes, codes: Pointer, length: int, symbols: Pointer, slots: Pointer) -> None:
    """Also send for each character's span, and for the slot of the pair that it begins."""
    (width, bigram_width, reach), following = shape, PADDING
    symbol_table, pairs, spans = uint16s(model.symbols), open_table(model.pairs), int16s(model.unigram_spans)
    for index in range(reach + 2):
        symbols[-1 - index] = symbols[length + index] = PADDING
    for index in range(length - 1, -1, -1):
        symbols[index] = symbol = wide(symbol_table[codes[index]])
        slots[index] = send_for(pairs, pair_stride(bigram_width), symbol << SYMBOL_BITS | following)
        following = symbol
        for part in range(_PREFETCHED_PARTS):
            prefetch(advance(spans, symbol * (2 * reach + 1) * width + part * WIDTH_STEP))


@kernel
def _read_pairs(
    model: Record, width: int, symbols: Pointer, length: int, lists: Pointer, vectors: Pointer
) -> tuple[int, int]:
    """Copy each pair's vector, and turn `rows` from slots into 0, 1, 2, ...

    Lists the pairs that are words and the places where a longer word may start, and returns how many of each.
    """
    rows, starts, classes, prefixes = lists
    pairs, stride, word_count, prefix_count = open_table(model.pairs), pair_stride(width), 0, 0
    for index in range(length):
        pair = pair_at(pairs, stride, wide(rows[index]), symbols[index] << SYMBOL_BITS | symbols[index + 1])
        head, third = pair[0], wide(symbols[index + 2])
        for part in range(width // BIGRAM_STEP):
            as_int64s(vectors)[index * (width // BIGRAM_STEP) + part] = pair[1 + part]
        rows[index] = starts[word_count] = prefixes[prefix_count] = index
        classes[word_count] = head & CLASS_MASK
        word_count += head & CLASS_MASK != 0
        prefix_count += head >> _third_bit(third) & 1
    return word_count, prefix_count


@kernel
def _long_key(symbols: Pointer, start: int, size: int) -> int:
    key = (symbols[start] << SYMBOL_BITS | symbols[start + 1]) << SYMBOL_BITS | symbols[start + 2]
    return key if size == 3 else key << SYMBOL_BITS | symbols[start + 3]


@inlined_kernel
def add_spans(
    target: Pointer, width: int, reach: int, spans: Pointer, size: int, starts: Pointer, kinds: Pointer, count: int
) -> None:
    """Add span `kinds[n]` around the `size` characters from `starts[n]`, for each n."""
    total = (size + 2 * reach) * width
    for index in range(count):
        sums, span = advance(target, (starts[index] - reach) * width), advance(spans, kinds[index] * total)
        for part in range(0, total, WIDTH_STEP):
            store(sums, part, add_saturating(load_chunk(sums, part), load_chunk(span, part)))


@kernel
def begin_first_layer(
    model: Record, shape: Sizes, codes: Pointer, length: int, lists: Pointer, size: int, spare: Pointer, target: Pointer
) -> Pointer:
    """Fill `target` with what bigrams and words add, and the first list with 0, 1, 2, ... Returns the symbols."""
    width, bigram_width, reach = shape
    rows, starts, classes = lists, advance(lists, size), advance(lists, 2 * size)
    prefixes, slots, symbols = advance(lists, 3 * size), advance(lists, 4 * size), advance(lists, 6 * size + reach + 2)
    words, spans = open_table(model.long_words), int64s(model.lexicon_spans)
    _find_symbols(model, shape, codes, length, symbols, rows)
    count, prefix_count = _read_pairs(model, bigram_width, symbols, length, (rows, starts, classes, prefixes), spare)
    for index in range(prefix_count):
        for longer in range(2):
            slots[2 * index + longer] = send_for(words, 2, _long_key(symbols, wide(prefixes[index]), 3 + longer))
    apply_layer(layer_of(model, 0), (2 * reach + 2, bigram_width, width), spare, target, length, rows, length)
    add_spans(target, width, reach, int16s(spans[0]), 2, starts, classes, count)
    for longer in range(2):
        count = 0
        for index in range(prefix_count):
            start = wide(prefixes[index])
            found = value_at(words, wide(slots[2 * index + longer]), _long_key(symbols, start, 3 + longer))
            starts[count], classes[count] = start, found
            count += found != 0
        add_spans(target, width, reach, int16s(spans[1 + longer]), 3 + longer, starts, classes, count)
    return symbols


@inlined_kernel
def finish_chunk(spans: Pointer, shape: Sizes, symbols: Pointer, target: Pointer, index: int, part: int) -> Pointer:
    """Add the characters' spans to a part of one row, and apply ReLU. Returns it too, while it is in a register."""
    width, _, reach = shape
    taps, sums = 2 * reach + 1, load_chunk(target, index * width + part)
    for tap in range(taps):
        sums = add_saturating(sums, load_chunk(spans, (symbols[index + reach - tap] * taps + tap) * width + part))
    sums = at_least(sums, 0)
    store(target, index * width + part, sums)
    return sums
