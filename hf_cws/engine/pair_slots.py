"""What the engine stores for a pair of characters: an int64 *head*, and then the bigram's vector.

From its lowest bit, the head holds the pair's class if it is a word, the `third_bit` of each symbol with which a
longer word goes on, and the pair's packed symbols.
"""

from typing import Any

CLASS_MASK, PAIR_SHIFT = 0xFF, 32


def third_bit(symbol: Any) -> Any:
    return 8 + ((symbol & 31) * 3 >> 2)
