"""The matrix product that every layer is."""

from numba import int32

from ..layout import LAYER, WIDTH_STEP
from .compiling import inlined_kernel, kernel
from .native import Pointer, Record, advance, int16s, int32s, layer_at, wide
from .simd import (
    LANES,
    add,
    at_least,
    load_chunk,
    load_sums,
    load_weights,
    lowest_bit,
    multiply_pairs,
    nonzero_pairs,
    repeat_pair,
    rescale,
    store,
)

Sizes = tuple[int, int, int]

_LAYER_BYTES = LAYER.itemsize
_MASKED_INPUTS = 128  # As many as have a bit for each pair in one int64.
_SPARSE_GROUPS = min(64 // LANES, 4)  # The bundled POS heads have 64 outputs. LLVM drops sums that are not stored.


@kernel
def layer_of(model: Record, index: int) -> Record:
    return layer_at(model.layers + index * _LAYER_BYTES)


@kernel
def shape_of(model: Record) -> Sizes:
    first = layer_of(model, 0)
    return first.output_width, first.input_width, model.reach


@kernel
def sizes_of(layer: Record) -> Sizes:
    return layer.taps, layer.input_width, layer.output_width


@inlined_kernel
def list_nearby(centres: Pointer, centre_count: int, distance: int, length: int, rows: Pointer) -> int:
    """List, once each, the rows within `distance` of the ascending `centres`. Returns how many."""
    count = following = 0
    for index in range(centre_count):
        first, last = (
            max(centres[index] - distance, following),
            min(centres[index] + distance + 1, length),
        )
        for offset in range(2 * distance + 1):  # Always the same number of turns, so the branch is predictable.
            rows[count + offset] = first + offset
        count, following = count + last - first, last
    return count


@kernel
def peak_of(scores: Pointer, count: int) -> int:
    peak = scores[0]
    for index in range(count):
        peak = max(peak, scores[index])
    return peak


@kernel
def best_of(scores: Pointer, count: int) -> int:
    peak, best = peak_of(scores, count), int32(count)
    for index in range(count):  # Without a branch, since where it stops could not be predicted.
        best = min(best, int32(index if scores[index] == peak else count))
    return wide(best)


@inlined_kernel
def _padded_with_zeros(source: Pointer, length: int, taps: int, width: int) -> Pointer:
    """Clear the rows beyond both ends, and return where the first row's taps begin."""
    margin = (taps >> 1) * width
    source = advance(source, -margin)
    for index in range(margin):
        source[index] = 0
    for index in range(margin):
        source[margin + length * width + index] = 0
    return source


@inlined_kernel
def apply_layer(
    layer: Record, sizes: Sizes, source: Pointer, target: Pointer, length: int, rows: Pointer, count: int
) -> None:
    """Compute the listed rows of `target`, four at a time. Beyond `length` rows, the source counts as zeros."""
    (taps, width, stride), lowest = sizes, layer.lowest
    depth, scales, biases, all_weights = taps * width, int32s(layer.scales), int32s(layer.biases), layer.weights
    source = _padded_with_zeros(source, length, taps, width)
    for output in range(0, layer.output_count, LANES):  # Outermost, so that a group's weights stay in the cache.
        group = advance(int16s(all_weights), output * depth)
        scale, bias = load_sums(scales, output), load_sums(biases, output)
        for index in range(count & ~3, count):  # A short text often has only one row to compute.
            row, sums = advance(source, rows[index] * width), bias
            for pair in range(depth >> 1):
                sums = add(sums, multiply_pairs(load_weights(group, 2 * pair * LANES), repeat_pair(row, 2 * pair)))
            store(target, rows[index] * stride + output, at_least(rescale(sums, scale), lowest))
        for first in range(0, count - 3, 4):
            a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
            row_a, row_b = advance(source, a * width), advance(source, b * width)
            row_c, row_d = advance(source, c * width), advance(source, d * width)
            sum_a = sum_b = sum_c = sum_d = bias
            for pair in range(depth >> 1):
                weights = load_weights(group, 2 * pair * LANES)
                sum_a = add(sum_a, multiply_pairs(weights, repeat_pair(row_a, 2 * pair)))
                sum_b = add(sum_b, multiply_pairs(weights, repeat_pair(row_b, 2 * pair)))
                sum_c = add(sum_c, multiply_pairs(weights, repeat_pair(row_c, 2 * pair)))
                sum_d = add(sum_d, multiply_pairs(weights, repeat_pair(row_d, 2 * pair)))
            store(target, a * stride + output, at_least(rescale(sum_a, scale), lowest))
            store(target, b * stride + output, at_least(rescale(sum_b, scale), lowest))
            store(target, c * stride + output, at_least(rescale(sum_c, scale), lowest))
            store(target, d * stride + output, at_least(rescale(sum_d, scale), lowest))


@kernel
def apply_sparse_layer(layer: Record, source: Pointer, target: Pointer, length: int, rows: Pointer, count: int) -> None:
    """The same result as `apply_layer`, and quicker where most inputs are 0: a row at a time, skipping those."""
    width, stride, lowest, weights = layer.input_width, layer.output_width, layer.lowest, int16s(layer.weights)
    depth, source = layer.taps * width, _padded_with_zeros(source, length, layer.taps, width)
    scales, biases = int32s(layer.scales), int32s(layer.biases)
    for a in range(0, layer.output_count, _SPARSE_GROUPS * LANES):
        b, c, d = min(a + LANES, stride - LANES), min(a + 2 * LANES, stride - LANES), min(a + 3 * LANES, stride - LANES)
        group_a, group_b = advance(weights, a * depth), advance(weights, b * depth)
        group_c, group_d = advance(weights, c * depth), advance(weights, d * depth)
        for index in range(count):
            row, outputs = advance(source, rows[index] * width), advance(target, rows[index] * stride)
            sum_a, sum_b = load_sums(biases, a), load_sums(biases, b)
            sum_c, sum_d = load_sums(biases, c), load_sums(biases, d)
            for start in range(0, depth, _MASKED_INPUTS):
                mask = 0
                for part in range(0, min(_MASKED_INPUTS, depth - start), WIDTH_STEP):
                    mask |= nonzero_pairs(load_chunk(row, start + part)) << (part >> 1)
                while mask:
                    at, mask = start + 2 * lowest_bit(mask), mask & mask - 1
                    pair = repeat_pair(row, at)
                    sum_a = add(sum_a, multiply_pairs(load_weights(group_a, at * LANES), pair))
                    sum_b = add(sum_b, multiply_pairs(load_weights(group_b, at * LANES), pair))
                    sum_c = add(sum_c, multiply_pairs(load_weights(group_c, at * LANES), pair))
                    sum_d = add(sum_d, multiply_pairs(load_weights(group_d, at * LANES), pair))
            for output, sums in ((a, sum_a), (b, sum_b), (c, sum_c), (d, sum_d))[:_SPARSE_GROUPS]:
                store(outputs, output, at_least(rescale(sums, load_sums(scales, output)), lowest))
