"""How a user's entries act on a text. As with `text_rules`, the engine compiles this source.

A forced entry overrides the rules before the model runs. Any other is only *suggested*, and is weighed afterwards.
Entries live in a trie laid out as one hash table of (edge, value) pairs. A value is 0, or a kind plus a payload
<< KIND_BITS. After the slots comes a Bloom filter of how entries begin, small enough for the processor's cache, which
spares most places a walk through the trie.
"""

from .text_hash_table import expect_key, find_slot, home_slot
from .text_rules import BLANK, CUT, FREE, JOIN, SEALED, VERDICT, Buffer

FORCED, SUGGESTED = 1, 2  # The payload is the number of the word's tag, from 1, or 0.
SPLIT = 3  # Bit n of the payload is a cut before character n. Bit 0 cuts at both ends too.
KIND_BITS, KIND_MASK = 2, 3
MAX_SPLIT_LENGTH = 60
MAX_SUGGESTED_LENGTH = 6  # A longer entry would outweigh any doubt.
CLAIMED = 8  # Set on the gap before each character of a forced entry's match.
ROOT = 0
# How far the log-odds of a cut at an entry's end may fall below 0, for each of its characters after the first.
# A word of the model's own lexicon is no news to it: it has weighed that word already.
_DOUBT_OF_NEW, _DOUBT_OF_KNOWN = 3.5, 0.75
_CODE_BITS = 21
_DEEP_NODES = 0x180000 << _CODE_BITS  # Above the edge of any two characters.
_LOOK_AHEAD = 8
FILTER_SHRINK = 4  # The filter has 2**(bits - this) words.


def edge_key(node: int, code: int) -> int:
    return node << _CODE_BITS | code + 1


def node_after(edge: int, slot: int) -> int:
    """Near the root a node is the text that leads to it, so that its edges can be fetched without a walk."""
    return edge if edge >> 2 * _CODE_BITS == 0 else _DEEP_NODES + slot


def filter_bits(bits: int, first: int, second: int, third: int) -> tuple[int, int, int]:
    """Where a pair's word of the filter is, and its bits for that pair alone and for longer entries with `third`."""
    place = home_slot(bits - FILTER_SHRINK + 10, first << _CODE_BITS | second)
    return (2 << bits) + (place >> 10), _two_bits(place), _two_bits(place + third)


def _two_bits(number: int) -> int:
    return 1 << (number & 31) | 1 << 30 + (number >> 5 & 31)


def single_filter_bit(bits: int, code: int) -> tuple[int, int]:
    return (2 << bits) + (code & (1 << bits - FILTER_SHRINK) - 1), 1 << 62


def is_word_entry(value: int) -> bool:
    return value & KIND_MASK == FORCED or value & KIND_MASK == SUGGESTED


def follow(table: Buffer, bits: int, node: int, code: int) -> tuple[int, int]:
    """The node after one more character, or ROOT if no entry goes on so, and its value."""
    edge = edge_key(node, code)
    slot = find_slot(table, bits, edge)
    return node_after(edge, slot) if table[2 * slot] else ROOT, table[2 * slot + 1]


def find_entry(codes: Buffer, start: int, end: int, table: Buffer, bits: int) -> int:
    """The value of exactly this string, or 0."""
    node, value = ROOT, 0
    for index in range(start, end):
        node, value = follow(table, bits, node, codes[index] + 0)
        if node == ROOT:
            break
    return value


def _entries_at(codes: Buffer, length: int, gaps: Buffer, table: Buffer, bits: int, start: int) -> tuple[int, int, int]:
    """The size and value of the longest forced entry here that cuts nothing sealed and overlaps no match.

    Then the suggested entries here, as a mask with bit n for one of n characters.
    """
    size = value = suggested = 0
    node, index = ROOT, start
    while index < length and not gaps[index] & CLAIMED:
        node, found = follow(table, bits, node, codes[index] + 0)
        if node == ROOT:
            break
        index += 1
        suggested |= (found & KIND_MASK == SUGGESTED) << min(index - start, MAX_SUGGESTED_LENGTH)
        if found & 1 and (index == length or gaps[index] != SEALED):  # FORCED or SPLIT.
            size, value = index - start, found
    return size, value, suggested


def _list_starts(codes: Buffer, length: int, table: Buffer, bits: int, starts: Buffer) -> int:
    """List the places where the filter says that an entry may start, and return how many."""
    count, second, third = 0, codes[0] + 0 if length else 0, codes[1] + 0 if length > 1 else 0
    for start in range(length):
        first, second, third = second, third, codes[min(start + 2, length - 1)] + 0
        index, pair, longer = filter_bits(bits, first, second, third)
        single_index, single = single_filter_bit(bits, first)
        starts[count] = start
        count += (table[index] & pair == pair) | (table[index] & longer == longer) | (table[single_index] & single != 0)
    return count


def _expect_entry(codes: Buffer, length: int, table: Buffer, bits: int, start: int) -> None:
    """A large table is not in the cache, so announce the first lookups."""
    edge = ROOT
    for offset in range(3):
        edge = edge_key(edge, codes[min(start + offset, length - 1)] + 0)
        expect_key(table, bits, edge)


def _claim(length: int, gaps: Buffer, start: int, size: int, value: int) -> None:
    end, cuts = start + size, value >> KIND_BITS if value & KIND_MASK == SPLIT else 1
    for offset in range(1, size):
        gap = gaps[start + offset] + 0
        if gap != SEALED and offset < MAX_SPLIT_LENGTH and cuts >> offset & 1:
            gap = BLANK if gap == BLANK else CUT
        elif gap != SEALED:
            gap = JOIN
        gaps[start + offset] = gap | CLAIMED
    gaps[start] = (CUT if cuts & 1 else gaps[start] + 0) | CLAIMED
    if cuts & 1 and end < length and gaps[end] != BLANK:
        gaps[end] = gaps[end] & CLAIMED | CUT


def match_user_words(
    codes: Buffer, length: int, gaps: Buffer, table: Buffer, bits: int, starts: Buffer, sizes: Buffer, suggested: Buffer
) -> int:
    """Rewrite `gaps` so that each forced entry is a word: the longest first, then the leftmost.

    List where suggested entries start in `starts`, and their masks in `suggested`, and return how many.
    `sizes` is scratch space. Each of the three has room for `length` numbers.
    """
    count, first, reach, longest, kept = _list_starts(codes, length, table, bits, starts), 0, 0, 0, 0
    for number in range(min(_LOOK_AHEAD, count)):
        _expect_entry(codes, length, table, bits, starts[number] + 0)
    for index in range(length):
        sizes[index] = 0
    for number in range(count):
        if number + _LOOK_AHEAD < count:
            _expect_entry(codes, length, table, bits, starts[number + _LOOK_AHEAD] + 0)
        start = starts[number] + 0
        size, _, mask = (0, 0, 0) if gaps[start] == SEALED else _entries_at(codes, length, gaps, table, bits, start)
        sizes[start], starts[kept], suggested[kept] = size, start, mask
        kept += mask > 2
        first = start if start >= reach else first
        reach, longest = max(reach, start + size), max(longest, size)
        # Once no later match can overlap those in [first, reach), they can be settled.
        while longest and (number + 1 == count or starts[number + 1] >= reach):
            wanted, longest = longest, 0
            for index in range(first, reach):
                if (
                    sizes[index] == wanted
                ):  # If a longer match overlaps it, the longest that still fits takes its place.
                    size, value, _ = _entries_at(codes, length, gaps, table, bits, index)
                    sizes[index] = size if size < wanted else 0
                    if size == wanted:
                        _claim(length, gaps, index, size, value)
                longest = max(longest, sizes[index] + 0)
    return kept


def _may_cut(length: int, gaps: Buffer, decided: Buffer, odds: Buffer, index: int, doubt: float) -> bool:
    if index >= length:
        return index == length
    verdict = gaps[index] & VERDICT
    is_plausible = (decided[index] & VERDICT == CUT) | (odds[index] > -doubt)
    return (verdict != JOIN) & ((verdict != FREE) | is_plausible)


def accept_suggestions(
    length: int,
    gaps: Buffer,
    decided: Buffer,
    odds: Buffer,
    count: int,
    starts: Buffer,
    suggested: Buffer,
    known: Buffer,
) -> bool:
    """Make a word of each suggested entry at whose two ends the model cuts, or is in doubt: the longest first.

    `decided` is what the model made of `gaps`, and `odds` are its log-odds of a cut. `known` is like `suggested`,
    for the lexicon's words. The verdicts are added to `gaps`, where they keep out the entries that overlap.
    Returns whether any of them contradicts `decided`.
    """
    differs = False
    for size in range(MAX_SUGGESTED_LENGTH, 1, -1):
        for number in range(count):
            if not suggested[number] >> size & 1:
                continue
            start = starts[number] + 0
            doubt = (size - 1) * (_DOUBT_OF_KNOWN if known[number] >> size & 1 else _DOUBT_OF_NEW)
            may_start = _may_cut(length, gaps, decided, odds, start, doubt)
            if may_start & _may_cut(length, gaps, decided, odds, start + size, doubt):
                for index in range(start, min(start + size + 1, length)):
                    if gaps[index] != BLANK:
                        gaps[index] = CUT if index == start or index == start + size else JOIN
                        differs |= gaps[index] != decided[index] & VERDICT
    return differs
