"""DCN's POS head. Most words have one sure tag, so the network runs only near the others."""

from ...models.checkpoint_format import LONGEST_TAGGED_WORD
from ...models.text_vocabulary import PADDING, SYMBOL_BITS
from ..layout import HAS_KIND, INT16_LIMIT, LONGEST_WORD, SURE_TAG_SHIFT, WIDTH_STEP, WINDOW
from ..pair_slots import CLASS_MASK
from .compiling import kernel
from .failures import is_interrupted
from .first_layer import add_spans
from .lexicon import word_class
from .native import (
    Pointer,
    Record,
    advance,
    as_int64s,
    int16s,
    int32s,
    job_at,
    model_at,
    prefetch,
    uint16s,
    uint32s,
    wide,
    word_tagger_at,
)
from .network import apply_sparse_layer, best_of, layer_of, list_nearby
from .scratch import give_back, take_scratch
from .simd import at_least, at_most, load_chunk, store
from .tables import open_table, send_for, value_at

_WORD_MASK = (1 << SURE_TAG_SHIFT) - 1


@kernel
def _key(table: Pointer, codes: Pointer, start: int, end: int) -> int:
    """What `table` has for each character, packed as `word_keys` does it: of a long word, the first and last two."""
    length, key = end - start, 0
    for index in (start, min(start + 1, end - 1), max(end - 2, min(start + 2, end - 1)), end - 1):
        key = key << SYMBOL_BITS | wide(table[codes[index]])  # Always four, because a length cannot be predicted.
    unused = SYMBOL_BITS * max(LONGEST_WORD - length, 0)
    return key >> unused & ~(-2 << 63 - unused)


@kernel
def _list_open_words(
    tagger: Record, keys: Pointer, size: int, first: int, stop: int, spans: Pointer, tags: Pointer, lists: Pointer
) -> int:
    """Find each word's row, give those in [first, stop) their sure tags, and list the others. Returns how many."""
    (words, open_words), table, count = lists, open_table(tagger.table), 0
    for index in range(size):
        value = value_at(table, wide(words[index]), keys[index])
        words[index] = value & _WORD_MASK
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
    count: int,
    lists: Pointer,
    target: Pointer,
) -> None:
    """Add to `target` the spans of the `count` words listed in `places`. The lists are used up."""
    (places, words, rows, kinds), rest = lists, 0
    symbols, character_rows = uint16s(model.symbols), uint16s(tagger.character_rows)
    word_spans, word_count, width = int16s(tagger.word_spans), tagger.word_count, layer_of(tagger, 0).input_width
    for number in range(count):
        index = wide(places[number])
        unknown = word_count + wide(character_rows[codes[spans[2 * index]]])
        rows[number] = row = words[index] & HAS_KIND - 1 if words[index] else unknown
        for part in range(0, 3 * width, WIDTH_STEP):
            prefetch(advance(word_spans, row * 3 * width + part))
    add_spans(target, width, 1, word_spans, 1, places, rows, count)
    for number in range(count):
        places[rest] = index = wide(places[number])
        rest += words[index] < HAS_KIND
    for number in range(rest):
        index = wide(places[number])
        start, end = wide(spans[2 * index]), wide(spans[2 * index + 1])
        found = word_class(model, _key(symbols, codes, start, end)) if 1 < end - start <= LONGEST_WORD else 0
        kinds[number] = (min(end - start, LONGEST_TAGGED_WORD) - 1) * (CLASS_MASK + 1) + found
        rows[number] = PADDING if words[index] else wide(character_rows[codes[end - 1]])
    add_spans(target, width, 1, int16s(tagger.kind_spans), 1, places, kinds, rest)
    add_spans(target, width, 1, int16s(tagger.last_spans), 1, places, rows, rest)


@kernel
def _rectify(values: Pointer, width: int, keys: Pointer, count: int) -> None:
    """Apply ReLU, and clear the rows of BREAKs."""
    for part in range(0, width, WIDTH_STEP):
        for index in range(count):
            at = index * width + part
            store(values, at, at_most(at_least(load_chunk(values, at), 0), INT16_LIMIT * (keys[index] != 0)))


def tag_words(job_address: int, codes_address: int, spans_address: int, count: int, tags_address: int) -> int:
    """Put the tag of each of `count` words at its start. Returns 0 on failure."""
    job, codes, tags = job_at(job_address), uint32s(codes_address), uint16s(tags_address)
    model, tagger = model_at(job.model), word_tagger_at(job.word_tagger)
    memory, list_size, places, source, target, spare = take_scratch(tagger, count)
    words, open_words, keys = advance(places, list_size), advance(places, 2 * list_size), as_int64s(spare)
    lists = places, words, advance(places, 3 * list_size), advance(places, 4 * list_size)
    table, character_rows = open_table(tagger.table), uint16s(tagger.character_rows)
    hidden, output, is_whole = layer_of(tagger, 0), layer_of(tagger, 1), memory != 0
    for first in range(0, count if memory else 0, WINDOW):
        if is_interrupted(first, model.signal_interval):
            is_whole = False
            break
        low, stop = max(0, first - tagger.halo), min(count, first + WINDOW)
        size, spans = min(count, stop + tagger.halo) - low, advance(int32s(spans_address), 2 * low)
        for index in range(size):
            start, end = wide(spans[2 * index]), wide(spans[2 * index + 1])
            keys[index] = _key(character_rows, codes, start, end)
            words[index] = send_for(table, 2, keys[index])
        open_count = _list_open_words(tagger, keys, size, first - low, stop - low, spans, tags, (words, open_words))
        for index in range(size * hidden.input_width):
            source[index] = 0
        nearby = list_nearby(open_words, open_count, tagger.halo, size, places)
        _first_convolution(model, tagger, codes, spans, nearby, lists, source)
        _rectify(source, hidden.input_width, keys, size)
        apply_sparse_layer(hidden, source, target, size, open_words, open_count)
        apply_sparse_layer(output, target, source, size, open_words, open_count)
        for index in range(open_count):
            scores = advance(source, open_words[index] * output.output_width)
            tags[spans[2 * open_words[index]]] = best_of(scores, output.output_count)
    give_back(tagger, count, memory)
    return int(is_whole)
