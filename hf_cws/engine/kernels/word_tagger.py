"""DCN's POS head. Most words have one sure tag, so the network runs only near the others."""

from ...models.checkpoint_format import LONGEST_TAGGED_WORD
from ...models.text_hash_table import expect_key
from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import CLASS_MASK, SURE_TAG_SHIFT, WIDTH_STEP, WINDOW
from .compiling import kernel
from .failures import is_interrupted
from .first_layer import look_up
from .native import (
    Pointer,
    Record,
    advance,
    as_int64s,
    int16s,
    int32s,
    int64s,
    model_at,
    prefetch,
    release,
    uint16s,
    uint32s,
    wide,
    word_tagger_at,
)
from .network import allocate_scratch, apply_layer, best_of, layer_of, list_nearby
from .simd import add, load_chunk, store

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
def _look_up_words(tagger: Record, keys: Pointer, count: int, words: Pointer, sure_tags: Pointer) -> None:
    width = layer_of(tagger, 0).input_width
    for index in range(count):
        value = look_up(int64s(tagger.table), tagger.table_bits, keys[2 * index])
        words[index], sure_tags[index] = value & _ROW_MASK, value >> SURE_TAG_SHIFT
        prefetch(advance(int16s(tagger.words), (value & _ROW_MASK) * width))


@kernel
def _embed(model: Record, codes: Pointer, start: int, end: int, word: int, lexicon_key: int, target: Pointer) -> None:
    tagger, symbols, rows = word_tagger_at(model.word_tagger), uint16s(model.symbols), uint16s(model.unigram_rows)
    width, size = layer_of(tagger, 0).input_width, min(end - start, LONGEST_TAGGED_WORD)
    first, last = wide(rows[symbols[codes[start]]]), wide(rows[symbols[codes[end - 1]]])
    word_class = look_up(int64s(model.ngrams), model.ngram_bits, lexicon_key) & CLASS_MASK if 1 < size <= 4 else 0
    for part in range(0, width, WIDTH_STEP):
        ends = add(
            load_chunk(int16s(tagger.firsts), first * width + part),
            load_chunk(int16s(tagger.lasts), last * width + part),
        )
        kind = add(
            load_chunk(int16s(tagger.lengths), (size - 1) * width + part),
            load_chunk(int16s(tagger.classes), word_class * width + part),
        )
        store(target, part, add(add(ends, kind), load_chunk(int16s(tagger.words), word * width + part)))


def tag_words(model_address: int, codes_address: int, spans_address: int, count: int, tags_address: int) -> int:
    """Put the tag of each of `count` words at its start. Returns 0 on failure."""
    model, codes, tags = model_at(model_address), uint32s(codes_address), uint16s(tags_address)
    tagger = word_tagger_at(model.word_tagger)
    memory, list_size, rows, source, target, spare = allocate_scratch(tagger, count)
    words, sure_tags, open_words = advance(rows, list_size), advance(rows, 2 * list_size), advance(rows, 3 * list_size)
    is_whole = memory != 0
    for first in range(0, count if memory else 0, WINDOW):
        if is_interrupted(first, model.signal_interval):
            is_whole = False
            break
        low, stop = max(0, first - tagger.halo), min(count, first + WINDOW)
        size, spans, keys = (
            min(count, stop + tagger.halo) - low,
            advance(int32s(spans_address), 2 * low),
            as_int64s(spare),
        )
        for index in range(size):
            keys[2 * index], keys[2 * index + 1] = _keys(
                model, codes, wide(spans[2 * index]), wide(spans[2 * index + 1])
            )
            expect_key(int64s(tagger.table), tagger.table_bits, keys[2 * index])
        _look_up_words(tagger, keys, size, words, sure_tags)
        open_count = 0
        for index in range(first - low, stop - low):
            tags[spans[2 * index]], open_words[open_count] = sure_tags[index] - 1, index
            open_count += sure_tags[index] == 0
        width = layer_of(tagger, 0).input_width
        for nearby in range(list_nearby(open_words, open_count, 2, size, rows)):
            index = wide(rows[nearby])
            start, end = wide(spans[2 * index]), wide(spans[2 * index + 1])
            _embed(model, codes, start, end, wide(words[index]), keys[2 * index + 1], advance(source, index * width))
        apply_layer(layer_of(tagger, 0), source, target, size, rows, list_nearby(open_words, open_count, 1, size, rows))
        apply_layer(layer_of(tagger, 1), target, source, size, open_words, open_count)
        output = layer_of(tagger, 2)
        apply_layer(output, source, target, size, open_words, open_count)
        for index in range(open_count):
            scores = advance(target, open_words[index] * output.output_width)
            tags[spans[2 * open_words[index]]] = best_of(scores, output.output_count)
    release(memory)
    return int(is_whole)
