"""DCN's decoder. Each gap is decided on its own, so deep layers run only where a gap is still open."""

from ...models.text_rules import CUT, FREE, JOIN, VERDICT
from ...models.text_vocabulary import PADDING
from ..layout import NARROW_SHAPE, WIDTH_STEP, WINDOW
from .compiling import kernel
from .failures import is_interrupted
from .first_layer import begin_first_layer, finish_chunk
from .native import Pointer, Record, advance, float32s, int16s, model_at, uint8s, uint32s
from .network import Sizes, apply_layer, layer_of, list_nearby, shape_of
from .scratch import give_back, take_scratch
from .simd import add, load_chunk, multiply_pairs, total


@kernel
def _exit_early(model: Record, shape: Sizes, symbols: Pointer, values: Pointer, length: int, odds: Pointer) -> None:
    """Finish the first block, and take each row's early verdict."""
    spans, weights, bias = int16s(model.unigram_spans), int16s(model.exit_weights), model.exit_bias
    for index in range(length):
        sums = multiply_pairs(finish_chunk(spans, shape, symbols, values, index, 0), load_chunk(weights, 0))
        for part in range(WIDTH_STEP, shape[0], WIDTH_STEP):
            chunk = finish_chunk(spans, shape, symbols, values, index, part)
            sums = add(sums, multiply_pairs(chunk, load_chunk(weights, part)))
        odds[index] = total(sums) + bias


@kernel
def _list_open_gaps(model: Record, gaps: Pointer, first: int, last: int, odds: Pointer, open_gaps: Pointer) -> int:
    """Give every free gap its early verdict, and list those where that is too close to call."""
    count, margin = 0, model.exit_margin
    for index in range(first, last):
        gap, lead = gaps[index], odds[index]
        gaps[index] = gap | (gap & VERDICT == FREE) * (CUT + (JOIN - CUT) * (lead < 0))
        open_gaps[count] = index
        count += (abs(lead) <= margin) & (gap & VERDICT == FREE)
    return count


@kernel
def _clear_breaks(shape: Sizes, symbols: Pointer, values: Pointer, rows: Pointer, count: int) -> None:
    """Clear those rows that a convolution at the listed ones would read from beyond their texts."""
    width, _, reach = shape
    for index in range(count):
        for row in range(rows[index] - reach, rows[index] + reach + 1):
            for unit in range(width if symbols[row] == PADDING else 0):
                values[row * width + unit] = 0


@kernel
def _decode(model: Record, shape: Sizes, codes_address: int, length: int, gaps_address: int, odds_address: int) -> int:
    width, _, reach = shape
    memory, list_size, rows, source, target, _ = take_scratch(model, length)
    if not memory:
        return 0
    early, open_gaps = advance(rows, list_size), advance(rows, 2 * list_size)
    for start in range(0, length, WINDOW):
        if is_interrupted(start, model.signal_interval):
            give_back(model, length, memory)
            return 0
        low, stop = max(0, start - model.halo), min(length, start + WINDOW)
        size, gaps = min(length, start + WINDOW + model.halo) - low, advance(uint8s(gaps_address), low)
        symbols = begin_first_layer(
            model, shape, advance(uint32s(codes_address), low), size, rows, list_size, target, source
        )
        _exit_early(model, shape, symbols, source, size, early)
        open_count = _list_open_gaps(model, gaps, start - low, stop - low, early, open_gaps)
        odds, steps = advance(float32s(odds_address), low), float32s(model.score_step)
        for index in range(start - low, stop - low if odds_address else 0):
            odds[index] = early[index] * steps[1]
        if not open_count:
            continue
        blocks = model.block_count
        for index in range(1, blocks):
            distance, listed, count = (blocks - 1 - index) * reach, open_gaps, open_count
            if distance:
                listed, count = rows, list_nearby(open_gaps, open_count, distance, size, rows)
            _clear_breaks(shape, symbols, source, listed, count)
            apply_layer(layer_of(model, index), (2 * reach + 1, width, width), source, target, size, listed, count)
            source, target = target, source
        apply_layer(layer_of(model, blocks), (1, width, width), source, target, size, open_gaps, open_count)
        apply_layer(layer_of(model, blocks + 1), (1, width, WIDTH_STEP), target, source, size, open_gaps, open_count)
        for index in range(open_count):
            scores = advance(source, open_gaps[index] * WIDTH_STEP)  # B, M, E, S.
            lead = max(scores[0], scores[3]) - max(scores[1], scores[2])
            gaps[open_gaps[index]] = CUT + (JOIN - CUT) * (lead < 0)
            if odds_address:
                odds[open_gaps[index]] = lead * steps[0]
    give_back(model, length, memory)
    return 1


def decode_dcn(model: int, codes: int, length: int, gaps: int, tags: int, odds: int) -> int:
    """Settle every FREE gap of one text, and if asked write the float32 log-odds of each. Returns 0 on failure."""
    return _decode(model_at(model), shape_of(model_at(model)), codes, length, gaps, odds)


def decode_narrow_dcn(model: int, codes: int, length: int, gaps: int, tags: int, odds: int) -> int:
    return _decode(model_at(model), NARROW_SHAPE, codes, length, gaps, odds)
