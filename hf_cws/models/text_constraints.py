"""The text rules and a user's words as the `constraints` that a torch model takes.

From its lowest bit, a character's constraint holds: the verdict on the gap before it; that of words that came already
split; its shape; and a field for each user's entry that starts there. Field 0 is for a forced entry, and field n for a
suggested one of n characters. It holds 0, UNTAGGED_ENTRY, or that plus the number (from 1) of the entry's tag.
"""

from collections.abc import Mapping
from functools import cache
from itertools import product

import numpy as np

from .text_characters import OTHER, SPACE, character_kinds, code_points
from .text_rules import CUT, FREE, JOIN, VERDICT, mark_gaps
from .text_user_matching import CLAIMED, MAX_SUGGESTED_LENGTH, match_user_words
from .text_user_words import UserWords

GIVEN_SHIFT, SHAPE_SHIFT, ENTRY_SHIFT, ENTRY_BITS = 2, 4, 6, 8
UNTAGGED_ENTRY = 1
_PLAIN_SAMPLES = list(map(ord, "好。 "))  # Nearly all of Chinese text is of these three kinds.
_INTRICATE = 0xFF  # In place of a verdict, before a character that is not plain.
_BEFORE_A_TEXT = np.array([SPACE], np.uint8)


def _marked(codes: list[int]) -> list[int]:
    gaps = [FREE] * len(codes)
    mark_gaps(codes, len(codes), character_kinds().data, gaps)
    return gaps


@cache
def _plain_gaps() -> np.ndarray:
    """The verdict between two plain characters, by their kinds, which are all that it depends on."""
    table, kinds = np.full((256, 256), _INTRICATE, np.uint8), character_kinds()
    table[:, kinds[_PLAIN_SAMPLES]] = FREE
    for first, second in product(_PLAIN_SAMPLES, repeat=2):
        table[kinds[first], kinds[second]] = _marked([first, second])[1]
    return table


def rule_gaps(codes: np.ndarray) -> np.ndarray:
    """What `mark_gaps` gives, but quicker in Python.

    No rule reaches past a Han character, so it is shown only the runs between two that are not all plain.
    """
    kinds = np.concatenate([_BEFORE_A_TEXT, character_kinds()[codes]])
    gaps = _plain_gaps()[kinds[:-1], kinds[1:]]
    if (is_intricate := gaps == _INTRICATE).any():
        runs = (kinds[:-1] == OTHER).cumsum()  # Each ends with its Han character.
        is_ruled = np.zeros(runs[-1] + 1, bool)
        is_ruled[runs[is_intricate]] = True
        is_ruled = is_ruled[runs]
        is_shown = is_ruled | np.append(is_ruled[1:], False)
        gaps[is_ruled] = np.array(_marked(codes[is_shown].tolist()))[is_ruled[is_shown]]
    return gaps


def with_user_words(text: str, gaps: np.ndarray, user_words: UserWords, tag_ids: Mapping[str, int]) -> np.ndarray:
    """The constraints of one text, given its `rule_gaps`, which are overwritten. `tag_ids` count from 1."""
    (table, bits), (starts, sizes, masks) = user_words.trie(), ([0] * len(text) for _ in range(3))
    count = match_user_words(code_points(text).data, len(text), gaps.data, table.data, bits, starts, sizes, masks)
    constraints = (gaps & VERDICT).astype(np.int64)
    edges = [*np.flatnonzero(constraints != JOIN).tolist(), len(text)]
    forced = np.flatnonzero(gaps[edges[:-1]] == CUT | CLAIMED).tolist()
    entries = [(edges[index], edges[index + 1], 0) for index in forced]
    entries += [(start, start + 1, 1) for start, character in enumerate(text) if character in user_words.tags]
    for size in range(2, MAX_SUGGESTED_LENGTH + 1):
        entries += [
            (start, start + size, size) for start, mask in zip(starts[:count], masks, strict=False) if mask >> size & 1
        ]
    for start, end, field in entries:
        entry = UNTAGGED_ENTRY + tag_ids.get(user_words.tags.get(text[start:end], ""), 0)
        constraints[start] |= (UNTAGGED_ENTRY if entry >> ENTRY_BITS else entry) << ENTRY_SHIFT + ENTRY_BITS * field
    return constraints
