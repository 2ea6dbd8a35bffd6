"""DCN's decoder. Each gap is decided on its own, so deep layers run only where a gap is still open."""

from ...models.text_rules import CUT, FREE, JOIN, VERDICT
from ..layout import WIDTH_STEP, WINDOW
from .compiling import kernel
from .failures import is_interrupted
from .first_layer import first_layer
from .native import Pointer, Record, advance, float32s, int16s, model_at, release, uint8s, uint32s
from .network import allocate_scratch, apply_layer, layer_of, list_nearby
from .simd import at_least, load_chunk, multiply_pairs, store, total


@kernel
def _exit_early(model: Record, values: Pointer, length: int, odds: Pointer) -> None:
    """Apply the first block's ReLU, and take each row's early verdict while it is in a register."""
    width, weights = layer_of(model, 0).output_width, int16s(model.exit_weights)
    for index in range(length):
        odds[index] = model.exit_bias
    for part in range(0, width, WIDTH_STEP):
        factors = load_chunk(weights, part)
        for index in range(length):
            chunk = at_least(load_chunk(values, index * width + part), 0)
            store(values, index * width + part, chunk)
            odds[index] += total(multiply_pairs(chunk, factors))


@kernel
def _list_open_gaps(model: Record, gaps: Pointer, first: int, last: int, odds: Pointer, open_gaps: Pointer) -> int:
    """Give every free gap its early verdict, and list those where that is too close to call."""
    count, margin = 0, model.exit_margin
    for index in range(first, last):
        is_free = gaps[index] & VERDICT == FREE
        gaps[index] |= is_free * (CUT + (JOIN - CUT) * (odds[index] < 0))
        open_gaps[count] = index
        count += is_free & (abs(odds[index]) <= margin)
    return count


def decode_dcn(
    model_address: int, codes_address: int, length: int, gaps_address: int, tags_address: int, odds_address: int
) -> int:
    """Settle every FREE gap of one text, and if asked write the float32 log-odds of each. Returns 0 on failure."""
    model = model_at(model_address)
    memory, list_size, rows, source, target, _ = allocate_scratch(model, length)
    if not memory:
        return 0
    early, open_gaps = advance(rows, list_size), advance(rows, 2 * list_size)
    for start in range(0, length, WINDOW):
        if is_interrupted(start, model.signal_interval):
            release(memory)
            return 0
        low, stop = max(0, start - model.halo), min(length, start + WINDOW)
        size, gaps = min(length, start + WINDOW + model.halo) - low, advance(uint8s(gaps_address), low)
        first_layer(model, advance(uint32s(codes_address), low), size, rows, list_size, target, source)
        _exit_early(model, source, size, early)
        open_count = _list_open_gaps(model, gaps, start - low, stop - low, early, open_gaps)
        odds, steps = advance(float32s(odds_address), low), float32s(model.score_step)
        for index in range(start - low, stop - low if odds_address else 0):
            odds[index] = early[index] * steps[1]
        for index in range(1, model.layer_count if open_count else 0):
            distance = (model.block_count - 1 - index) * model.reach
            listed, count = open_gaps, open_count
            if distance > 0:
                listed, count = rows, list_nearby(open_gaps, open_count, distance, size, rows)
            apply_layer(layer_of(model, index), source, target, size, listed, count)
            source, target = target, source
        stride = layer_of(model, model.layer_count - 1).output_width
        for index in range(open_count):
            scores = advance(source, open_gaps[index] * stride)  # B, M, E, S.
            lead = max(scores[0], scores[3]) - max(scores[1], scores[2])
            gaps[open_gaps[index]] = CUT + (JOIN - CUT) * (lead < 0)
            if odds_address:
                odds[open_gaps[index]] = lead * steps[0]
    release(memory)
    return 1
