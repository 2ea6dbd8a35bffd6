"""The rule that tags a word of letters, or of symbols, whatever the network thinks."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from .text_characters import DIGIT, LETTER, OTHER, character_kinds, code_points

HAN_SHAPE, DIGIT_SHAPE, LETTER_SHAPE, SYMBOL_SHAPE = range(4)
SHAPES = 4


@cache
def character_shapes() -> np.ndarray:
    """The shape of every code point."""
    by_kind = np.full(256, SYMBOL_SHAPE, np.uint8)
    by_kind[[OTHER, DIGIT, LETTER]] = HAN_SHAPE, DIGIT_SHAPE, LETTER_SHAPE
    shapes = by_kind[character_kinds()]
    shapes[code_points("·•‧・×")] = SYMBOL_SHAPE  # Part of a name only among Han characters.
    return shapes


def tags_by_shapes(tags: Sequence[str], letter_tag: str | None, symbol_tag: str | None) -> list[int]:
    """For each mask of the shapes in a word, the index of its tag, or -1 where the network decides."""
    masks = range(1 << SHAPES)
    fixed = {mask: letter_tag for mask in masks if mask >> LETTER_SHAPE & 1 and not mask >> HAN_SHAPE & 1}
    fixed[1 << SYMBOL_SHAPE] = symbol_tag
    return [tags.index(fixed[mask]) if fixed.get(mask) in tags else -1 for mask in masks]
