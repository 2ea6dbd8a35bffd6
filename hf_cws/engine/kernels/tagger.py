"""The joint tagger's decoder: the network a window at a time, and one exact Viterbi search over the text.

A word keeps one tag, so a state need only remember how its word began. That is a *node*: the word's start,
the tag of the word before, and that word's node. Only word ends that could win get one, which keeps memory
to a few nodes for each character instead of a pointer for every state.
"""

import math

from numba import int32

from ...models.text_rules import BLANK, CUT, FREE, JOIN, VERDICT
from ..layout import WIDTH_STEP, WINDOW
from .compiling import kernel
from .failures import is_interrupted
from .first_layer import begin_first_layer, finish_chunk
from .native import (
    Pointer,
    Record,
    advance,
    allocate,
    float32s,
    int16s,
    int32s,
    model_at,
    reallocate,
    release,
    uint8s,
    uint16s,
    uint32s,
    wide,
)
from .network import apply_layer, best_of, layer_of, peak_of, shape_of, sizes_of
from .scratch import give_back, take_scratch
from .simd import LANES, add, exceeding, load_sums, lowest_bit

_IMPOSSIBLE = -(1 << 29)
_NODE_SIZE = 3
_NO_NODE = -1


@kernel
def _attend(
    model: Record, values: Pointer, projections: Pointer, target: Pointer, length: int, weights: Pointer
) -> None:
    """Write each row of `values` to `target`, followed by its context."""
    projection, size, window = (
        layer_of(model, model.block_count),
        model.attention_size,
        model.attention_window,
    )
    width, stride, settings = projection.input_width, projection.output_width, float32s(model.attention)
    step, energies, offset_biases = settings[0], advance(settings, 1), advance(settings, 1 + size + window)
    for index in range(length):
        first, last = max(0, index - window), min(length, index + window + 1)
        peak, weight_sum = -math.inf, 0.0
        for other in range(first, last):
            energy = float(offset_biases[other - index])
            for unit in range(size):
                mixed = projections[index * stride + unit] + projections[other * stride + size + unit]
                energy += energies[unit] * (1 - 2 / (math.exp(2 * step * mixed) + 1))  # tanh, but quicker.
            weights[other - first], peak = energy, max(peak, energy)
        for other in range(last - first):
            weights[other] = math.exp(weights[other] - peak)
            weight_sum += weights[other]
        for unit in range(width):
            context = 0.0
            for other in range(first, last):
                context += weights[other - first] * values[other * width + unit]
            target[2 * index * width + unit] = values[index * width + unit]
            target[(2 * index + 1) * width + unit] = context / weight_sum + 0.5


@kernel
def _score_window(
    model: Record,
    codes: Pointer,
    length: int,
    rows: Pointer,
    list_size: int,
    buffers: Pointer,
    weights: Pointer,
) -> Pointer:
    source, target, spare = buffers
    shape, spans = shape_of(model), int16s(model.unigram_spans)
    symbols = begin_first_layer(model, shape, codes, length, rows, list_size, target, source)
    for index in range(length):
        for part in range(0, shape[0], WIDTH_STEP):
            finish_chunk(spans, shape, symbols, source, index, part)
    for index in range(1, model.layer_count):
        is_projection = index == model.block_count and model.attention_window > 0
        layer = layer_of(model, index)
        apply_layer(layer, sizes_of(layer), source, spare if is_projection else target, length, rows, length)
        if is_projection:
            _attend(model, source, spare, target, length, weights)
        source, target = target, source
    return source


@kernel
def _move_on(model: Record, new: Pointer, end: int, base: int, node: int) -> None:
    """Raise the B and S states that are best reached from this word end."""
    tags = model.tag_count
    for half in range(2):
        moves = advance(int32s(model.across), (2 * end + half) * tags)
        scores, origins = advance(new, 3 * half * tags), advance(new, (4 + 3 * half) * tags)
        for tag in range(tags):
            score, known, origin = int32(base + moves[tag]), scores[tag], origins[tag]
            scores[tag], origins[tag] = max(score, known), int32(node) if score > known else origin


@kernel
def _start_words(model: Record, old: Pointer, new: Pointer, position: int, nodes: Pointer, node_count: int) -> int:
    """Reach the B and S states from the best word ends. Returns the new number of nodes.

    `old` and `new` hold the scores of B, M, E and S, then their nodes in the same order.
    """
    tags = model.tag_count
    ends, links = advance(old, 2 * tags), advance(old, 6 * tags)
    best = best_of(ends, 2 * tags)
    advantages = advance(int32s(model.advantages), best * 2 * tags)
    for first in range(0, 2 * tags, LANES):
        contenders = exceeding(add(load_sums(ends, first), load_sums(advantages, first)), wide(ends[best]))
        contenders &= (1 << min(2 * tags - first, LANES)) - 1
        while contenders:
            end, contenders = first + lowest_bit(contenders), contenders & contenders - 1
            node = advance(nodes, node_count * _NODE_SIZE)
            node[0], node[1], node[2] = position, end - tags * (end >= tags), links[end]
            _move_on(model, new, end, wide(ends[end]), node_count)
            node_count += 1
    return node_count


@kernel
def _continue_words(model: Record, old: Pointer, new: Pointer) -> None:
    """Reach the M and E states from B or M of the same tag."""
    tags, within = model.tag_count, int32s(model.within)
    for half in range(2):
        for tag in range(tags):
            # Sums stay int32, and both nodes are read, so that this becomes vector code.
            begun = int32(old[tag] + within[half * tags + tag])
            continued = int32(old[tags + tag] + within[(2 + half) * tags + tag])
            begun_at, continued_at = old[4 * tags + tag], old[5 * tags + tag]
            new[(1 + half) * tags + tag] = max(begun, continued)
            new[(5 + half) * tags + tag] = begun_at if begun >= continued else continued_at


@kernel
def _step(
    model: Record, old: Pointer, new: Pointer, verdict: int, position: int, nodes: Pointer, node_count: int
) -> int:
    tags = model.tag_count
    for state in range(4 * tags):
        new[state] = _IMPOSSIBLE
    if node_count == 0:
        nodes[0], nodes[1], nodes[2] = position, 0, _NO_NODE
        for tag in range(tags):
            new[tag] = new[3 * tags + tag] = new[4 * tags + tag] = new[7 * tags + tag] = 0
        return 1
    if verdict != CUT:
        _continue_words(model, old, new)
    return node_count if verdict == JOIN else _start_words(model, old, new, position, nodes, node_count)


@kernel
def _add_emissions(states: Pointer, emissions: Pointer, count: int) -> None:
    peak = peak_of(states, count)  # Taken off, so that no text is long enough to overflow.
    for state in range(count):
        states[state] = max(int32(states[state] - peak + emissions[state]), int32(_IMPOSSIBLE))


@kernel
def _trace_back(model: Record, states: Pointer, nodes: Pointer, length: int, gaps: Pointer, tags: Pointer) -> None:
    end = best_of(advance(states, 2 * model.tag_count), 2 * model.tag_count)
    tag, node = end % model.tag_count, wide(states[6 * model.tag_count + end])
    while node != _NO_NODE:
        start = nodes[node * _NODE_SIZE]
        tags[start], gaps[start] = tag, gaps[start] | CUT
        tag, node = wide(nodes[node * _NODE_SIZE + 1]), wide(nodes[node * _NODE_SIZE + 2])
    for index in range(length):
        gaps[index] |= JOIN * (gaps[index] & VERDICT == FREE)


@kernel
def _opinions(emissions: Pointer, tags: int) -> tuple[int, int]:
    """How far a character's own scores favour that it starts a word, and that it ends one."""
    begin = middle = end = single = _IMPOSSIBLE
    for tag in range(tags):
        begin, middle = max(begin, emissions[tag]), max(middle, emissions[tags + tag])
        end, single = max(end, emissions[2 * tags + tag]), max(single, emissions[3 * tags + tag])
    return max(begin, single) - max(middle, end), max(end, single) - max(begin, middle)


def decode_tagger(
    model_address: int, codes_address: int, length: int, gaps_address: int, tags_address: int, odds_address: int
) -> int:
    """As `decode_dcn`, and put each word's tag at its start. A gap's odds are the opinions of its two characters."""
    model, gaps = model_at(model_address), uint8s(gaps_address)
    states, stride = 4 * model.tag_count, layer_of(model, model.layer_count - 1).output_width
    memory, list_size, rows, first, second, third = take_scratch(model, length)
    lattice = allocate(4 * (4 * states + 2 * model.attention_window + 1 + LANES))  # A vector may read on.
    old, new, weights = int32s(lattice), int32s(lattice + 8 * states), float32s(lattice + 16 * states)
    nodes = node_count = node_room = previous_ends = 0
    is_whole = memory != 0 and lattice != 0
    for start in range(0, length, WINDOW):
        low, stop = max(0, start - model.halo), min(length, start + WINDOW)
        if node_room < node_count + (stop - start) * states:
            node_room = node_count * 3 // 2 + (stop - start) * states
            grown = reallocate(nodes, 4 * _NODE_SIZE * node_room)
            nodes, is_whole = grown or nodes, is_whole and grown != 0
        is_whole = is_whole and not is_interrupted(start, model.signal_interval)
        if not is_whole:
            break
        codes, size = advance(uint32s(codes_address), low), min(length, stop + model.halo) - low
        scores = _score_window(model, codes, size, rows, list_size, (first, second, third), weights)
        for position in range(start, stop):
            verdict = gaps[position] & VERDICT
            if verdict != BLANK:
                node_count = _step(model, old, new, verdict, position, int32s(nodes), node_count)
                emissions = advance(scores, (position - low) * stride)
                _add_emissions(new, emissions, states)
                if odds_address:
                    starts, ends = _opinions(emissions, model.tag_count)
                    float32s(odds_address)[position] = (starts + previous_ends) * float32s(model.score_step)[0]
                    previous_ends = ends
                old, new = new, old
    if is_whole and node_count:
        _trace_back(model, old, int32s(nodes), length, gaps, uint16s(tags_address))
    give_back(model, length, memory)
    release(lattice)
    release(nodes)
    return int(is_whole)
