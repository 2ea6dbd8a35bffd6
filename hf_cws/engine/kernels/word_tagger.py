"""DCN's POS head. Most words have one sure tag, so the network runs only near the others."""

from ...models.checkpoint_format import LONGEST_TAGGED_WORD
from ...models.text_hash_table import expect_key
from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import CLASS_MASK, SURE_TAG_SHIFT, WIDTH_STEP, WINDOW
from .compiling import kernel
from .failures import is_interrupted
from .first_layer import add_spans, look_up
from .native import (
    Pointer,
    Record,
    advance,
    as_int64s,
    int16s,
    int32s,
    int64s,
    job_at,
    model_at,
    prefetch,
    release,
    uint16s,
    uint32s,
    wide,
    word_tagger_at,
)
from .network import allocate_scratch, apply_sparse_layer, best_of, layer_of, list_nearby

_ROW_MASK = (1 << SURE_TAG_SHIFT) - 1


@kernel
def _keys(model: Record, codes: Pointer, start: int, end: int) -> tuple[int, int]:
    """The word's key in the tagger's table, as `word_keys` makes it, and in the lexicon if it is short enough."""
    symbols, rows, by_row, by_symbol = uint16s(model.symbols), uint16s(model.unigram_rows), 0, 0
    for place in range(4):  # Always four turns, because a word's length cannot be predicted.
        symbol = wide(symbols[codes[min(start + place + (place >= 2) * max(end - start - 4, 0), end - 1)]])
        by_row, by_symbol = by_row << SYMBOL_BITS | wide(rows[symbol]), by_symbol << SYMBOL_BITS | symbol
    unused = SYMBOL_BITS * max(4 - (end - start), 0)
    mask = -1 if unused == 0 else (1 << 64 - unused) - 1
    return by_row >> unused & mask, by_symbol >> unused & mask


@kernel
def _list_open_words(
    tagger: Record, keys: Pointer, size: int, first: int, stop: int, spans: Pointer, tags: Pointer, lists: Pointer
) -> int:
    """Find each word's row, give those in [first, stop) their sure tags, and list the others. Returns how many."""
    (words, open_words), count = lists, 0
    for index in range(size):
        value = look_up(int64s(tagger.table), tagger.table_bits, keys[2 * index])
        words[index] = value & _ROW_MASK
        if first <= index < stop:
            tags[spans[2 * index]], open_words[count] = (value >> SURE_TAG_SHIFT) - 1, index
            count += value >> SURE_TAG_SHIFT == 0
    return count


@kernel
def _first_convolution(
    model: Record,
    tagger: Record,
    codes: Pointer,
    spans: Pointer,
    keys: Pointer,
    count: int,
    lists: Pointer,
    target: Pointer,
) -> None:
    """Add to `target` the spans of the `count` words listed in `places`. The lists are used up."""
    (places, words, rows, kinds), unknown_count = lists, 0
    symbols, unigram_rows = uint16s(model.symbols), uint16s(model.unigram_rows)
    word_spans, size = int16s(tagger.word_spans), 3 * layer_of(tagger, 0).output_width
    for number in range(count):
        index = wide(places[number])
        start, length = wide(spans[2 * index]), min(spans[2 * index + 1] - spans[2 * index], LONGEST_TAGGED_WORD)
        rows[number] = row = words[index] or tagger.word_count + wide(unigram_rows[symbols[codes[start]]])
        for part in range(0, size, WIDTH_STEP):
            prefetch(advance(word_spans, row * size + part))
        word_class = look_up(int64s(model.ngrams), model.ngram_bits, keys[2 * index + 1]) if 1 < length <= 4 else 0
        kinds[number] = (length - 1) * (CLASS_MASK + 1) + (word_class & CLASS_MASK)
    add_spans(tagger, target, int16s(tagger.kind_spans), 1, places, kinds, count)
    add_spans(tagger, target, word_spans, 1, places, rows, count)
    for number in range(count):
        index = wide(places[number])
        places[unknown_count], rows[unknown_count] = index, unigram_rows[symbols[codes[spans[2 * index + 1] - 1]]]
        unknown_count += words[index] == 0
    add_spans(tagger, target, int16s(tagger.last_spans), 1, places, rows, unknown_count)


def tag_words(job_address: int, codes_address: int, spans_address: int, count: int, tags_address: int) -> int:
    """Put the tag of each of `count` words at its start. Returns 0 on failure."""
    job, codes, tags = job_at(job_address), uint32s(codes_address), uint16s(tags_address)
    model, tagger = model_at(job.model), word_tagger_at(job.word_tagger)
    memory, list_size, places, source, target, spare = allocate_scratch(tagger, count)
    words, open_words, keys = advance(places, list_size), advance(places, 2 * list_size), as_int64s(spare)
    lists = places, words, advance(places, 3 * list_size), advance(places, 4 * list_size)
    hidden, output, is_whole = layer_of(tagger, 0), layer_of(tagger, 1), memory != 0
    for first in range(0, count if memory else 0, WINDOW):
        if is_interrupted(first, model.signal_interval):
            is_whole = False
            break
        low, stop = max(0, first - tagger.halo), min(count, first + WINDOW)
        size, spans = min(count, stop + tagger.halo) - low, advance(int32s(spans_address), 2 * low)
        for index in range(size):
            start, end = wide(spans[2 * index]), wide(spans[2 * index + 1])
            keys[2 * index], keys[2 * index + 1] = _keys(model, codes, start, end)
            expect_key(int64s(tagger.table), tagger.table_bits, keys[2 * index])
        open_count = _list_open_words(tagger, keys, size, first - low, stop - low, spans, tags, (words, open_words))
        for index in range(size * hidden.input_width):
            source[index] = 0
        nearby = list_nearby(open_words, open_count, tagger.halo, size, places)
        _first_convolution(model, tagger, codes, spans, keys, nearby, lists, source)
        for index in range(size * hidden.input_width):
            source[index] = max(source[index], 0)
        apply_sparse_layer(hidden, source, target, size, open_words, open_count)
        apply_sparse_layer(output, target, source, size, open_words, open_count)
        for index in range(open_count):
            scores = advance(source, open_words[index] * output.output_width)
            tags[spans[2 * open_words[index]]] = best_of(scores, output.output_count)
    release(memory)
    return int(is_whole)
