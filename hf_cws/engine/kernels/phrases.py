"""Count a text's runs of words, score each as a keyword, and list the best. The words lie between two barriers."""

import math

from ...analysis.phrase_layout import (
    ANYWHERE,
    BARRIER,
    FACT_COUNT,
    FARTHEST,
    FEATURE_COUNT,
    FIRST_FACT,
    FULL_WEIGHT,
    MOST_COUNTED,
    MOST_WORDS,
    ROLE,
    UNITS,
    USE_COUNT,
    WORD_WIDTH,
)
from ...models.text_hash_table import find_slot
from .compiling import kernel
from .native import Pointer, advance, allocate, float32s, int32s, int64s, release

# A phrase is a row of int32s. It has the numbers of the first and last word of its first occurrence, its count, the
# last word of its last occurrence, and how many occurrences could go on to the left and to the right.
FIRST, LAST, COUNT, FINAL, OPEN_LEFT, OPEN_RIGHT = range(6)
PHRASE_WIDTH = 6

_HALF = 32
_LOW_HALF = (1 << _HALF) - 1


@kernel
def _role(words: int, index: int) -> float:
    return float32s(words)[index * WORD_WIDTH + ROLE]


@kernel
def _key(words: int, first: int, last: int) -> int:
    key = 1
    for index in range(first, last + 1):
        word = advance(int64s(words), index * WORD_WIDTH // 2)
        key = key * word[1] + word[0]
    return 2 * key + 1


@kernel
def _count_of(words: int, table: Pointer, bits: int, first: int, last: int) -> int:
    return table[2 * find_slot(table, bits, _key(words, first, last)) + 1] & _LOW_HALF


@kernel
def _count_runs(words: int, size: int, table: Pointer, bits: int, rows: Pointer) -> int:
    """A value in the table is a run's count, with its row plus 1 in the upper half if it may be a phrase."""
    found = 0
    for first in range(1, size - 1):
        for last in range(first, first + MOST_WORDS):
            if _role(words, last) == BARRIER:
                break
            key = _key(words, first, last)
            slot = find_slot(table, bits, key)
            table[2 * slot] = key
            table[2 * slot + 1] += 1
            if table[2 * slot + 1] <= _LOW_HALF and _role(words, last) == ANYWHERE:
                row = advance(rows, found * PHRASE_WIDTH)
                row[FIRST], row[LAST], row[COUNT], row[OPEN_LEFT], row[OPEN_RIGHT] = first, last, 0, 0, 0
                found += 1
                table[2 * slot + 1] += found << _HALF
            if table[2 * slot + 1] > _LOW_HALF:
                row = advance(rows, ((table[2 * slot + 1] >> _HALF) - 1) * PHRASE_WIDTH)
                row[FINAL] = last
                row[COUNT] += 1
                row[OPEN_LEFT] += _role(words, first - 1) != BARRIER
                row[OPEN_RIGHT] += _role(words, last + 1) != BARRIER
    return found


@kernel
def _describe(words: int, size: int, table: Pointer, bits: int, row: Pointer, features: Pointer) -> None:
    first, last, count = row[FIRST] + 0, row[LAST] + 0, row[COUNT] + 0
    features[0] = math.log(min(count, MOST_COUNTED))
    features[1] = math.log(last - first + 1)
    features[2] = math.log(min(_count_of(words, table, bits, first, first), 2 * MOST_COUNTED))
    features[3] = math.log(min(_count_of(words, table, bits, last, last), 2 * MOST_COUNTED))
    features[4] = math.log(min(first, size - 1 - row[FINAL], FARTHEST))  # Titles and summaries lie at the ends.
    features[5] = row[OPEN_LEFT] / count
    features[6] = row[OPEN_RIGHT] / count
    features[7] = min(_count_of(words, table, bits, first - 1, last) / count, 1.0)
    features[8] = min(_count_of(words, table, bits, first, last + 1) / count, 1.0)
    facts = advance(float32s(words), FIRST_FACT)
    for fact in range(FACT_COUNT):
        total = 0.0
        for index in range(first, last + 1):
            total += facts[index * WORD_WIDTH + fact]
        features[USE_COUNT + fact] = facts[first * WORD_WIDTH + fact]
        features[USE_COUNT + FACT_COUNT + fact] = facts[last * WORD_WIDTH + fact]
        features[USE_COUNT + 2 * FACT_COUNT + fact] = total


@kernel
def _log_odds(features: Pointer, weights: Pointer) -> float:
    """`Scorer.log_odds`, with the scorer's arrays one after another in `weights`."""
    biases, total = advance(weights, FEATURE_COUNT * UNITS), weights[(FEATURE_COUNT + 2) * UNITS] + 0.0
    for part in range(0, UNITS, 4):  # Four sums at a time stay in one register.
        a, b, c, d = biases[part], biases[part + 1], biases[part + 2], biases[part + 3]
        for feature in range(FEATURE_COUNT):
            value, row = features[feature], advance(weights, feature * UNITS + part)
            a, b, c, d = a + value * row[0], b + value * row[1], c + value * row[2], d + value * row[3]
        outputs = advance(biases, UNITS + part)
        total += max(a, 0) * outputs[0] + max(b, 0) * outputs[1] + max(c, 0) * outputs[2] + max(d, 0) * outputs[3]
    return total


@kernel
def _sift_down(heap: Pointer, size: int, node: int) -> None:
    while 2 * node + 1 < size:
        child = 2 * node + 1
        child += child + 1 < size and heap[child + 1] > heap[child]
        if heap[child] <= heap[node]:
            break
        heap[node], heap[child], node = heap[child], heap[node], child


@kernel
def _list_best(rows: Pointer, heap: Pointer, found: int, taken: Pointer, top: int, best: Pointer) -> int:
    """Phrases that overlap and occur equally often are one mention cut in two ways, so only the better is listed."""
    for node in range(found // 2 - 1, -1, -1):
        _sift_down(heap, found, node)
    listed = 0
    while found > 0 and listed < top:
        row, weight = advance(rows, (_LOW_HALF - (heap[0] & _LOW_HALF)) * PHRASE_WIDTH), heap[0] >> _HALF
        found -= 1
        heap[0] = heap[found]
        _sift_down(heap, found, 0)
        count_bit, counts_here = 1 << (row[COUNT] & 63), 0
        for word in range(row[FIRST], row[LAST] + 1):
            counts_here |= taken[word]
        if not counts_here & count_bit:
            for word in range(row[FIRST], row[LAST] + 1):
                taken[word] |= count_bit
            best[3 * listed], best[3 * listed + 1], best[3 * listed + 2] = row[FIRST], row[LAST], weight
            listed += 1
    return listed


def rank_phrases(words: int, size: int, weights: int, top: int, output: int, kept_features: int) -> int:
    """Write the first word, last word and weight (of FULL_WEIGHT) of the `top` best phrases as int32s.

    Returns how many, or -1 if memory ran out. To fit a scorer, give `kept_features`: then all phrases are written,
    unranked, with their features there.
    """
    most, bits = size * MOST_WORDS, 1
    while 1 << bits < most + size:
        bits += 1
    cleared = (2 << bits) + size
    memory = allocate(8 * (cleared + most) + 4 * (most * PHRASE_WIDTH + FEATURE_COUNT))
    if not memory:
        return -1
    table, best = int64s(memory), int32s(output)
    taken, heap, rows = advance(table, 2 << bits), advance(table, cleared), int32s(memory + 8 * (cleared + most))
    scratch = memory + 8 * (cleared + most) + 4 * most * PHRASE_WIDTH
    for index in range(cleared):
        table[index] = 0
    found = _count_runs(words, size, table, bits, rows)
    for number in range(found):
        row = advance(rows, number * PHRASE_WIDTH)
        features = float32s(kept_features + 4 * number * FEATURE_COUNT if kept_features else scratch)
        _describe(words, size, table, bits, row, features)
        if kept_features:
            best[3 * number], best[3 * number + 1] = row[FIRST], row[LAST]
        else:  # Beyond the counts that the scorer sees, the odds grow in step with the count.
            against = math.exp(-_log_odds(features, float32s(weights))) * min(MOST_COUNTED / row[COUNT], 1.0)
            heap[number] = int(FULL_WEIGHT / (1 + against)) << _HALF | _LOW_HALF - number
    listed = found if kept_features else _list_best(rows, heap, found, taken, top, best)
    release(memory)
    return listed
