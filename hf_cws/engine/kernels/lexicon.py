"""Read a model's two tables: that of pairs of characters, and that of the lexicon's longer words."""

from ...models.text_vocabulary import SYMBOL_BITS
from ..layout import BIGRAM_STEP
from ..pair_slots import CLASS_MASK, PAIR_SHIFT
from .compiling import kernel
from .native import Pointer, Record, advance
from .network import layer_of
from .tables import Table, open_table, send_for, value_at


@kernel
def pair_stride(bigram_width: int) -> int:
    return 1 + bigram_width // BIGRAM_STEP


@kernel
def pair_at(pairs: Table, stride: int, slot: int, key: int) -> Pointer:
    """The pair's slot or, if the table lacks it, the empty one after the last."""
    _, _, slots, slot_count = pairs
    is_there = slots[slot * stride] >> PAIR_SHIFT & 0xFFFFFFFF == key
    return advance(slots, (slot if is_there else slot_count) * stride)


@kernel
def word_class(model: Record, key: int) -> int:
    """The lexicon class of the two to four packed symbols, or 0."""
    if key >> 2 * SYMBOL_BITS:
        words = open_table(model.long_words)
        return value_at(words, send_for(words, 2, key), key)
    pairs, stride = open_table(model.pairs), pair_stride(layer_of(model, 0).input_width)
    return pair_at(pairs, stride, send_for(pairs, stride, key), key)[0] & CLASS_MASK
