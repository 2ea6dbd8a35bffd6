"""The text rules and a user's words as the `constraints` that a torch model takes."""

from collections.abc import Mapping

import numpy as np

from .text_characters import OTHER, character_kinds, code_points
from .text_rules import CUT, FREE, JOIN, TAG_SHIFT, VERDICT, mark_gaps
from .text_user_words import CLAIMED, UserWords, apply_user_words


def rule_gaps(codes: np.ndarray) -> np.ndarray:
    """What `mark_gaps` gives. No rule reaches past the ends of a run of Han characters, so it is shown only those."""
    is_ruled = character_kinds()[codes] != OTHER
    is_shown = is_ruled.copy()
    is_shown[1:] |= is_ruled[:-1]
    is_shown[:-1] |= is_ruled[1:]
    is_shown[:1] = True
    shown = codes[is_shown].tolist()
    marked, gaps = [FREE] * len(shown), np.full(len(codes), FREE, np.uint8)
    mark_gaps(shown, len(shown), character_kinds().data, marked)
    gaps[is_shown] = marked
    return gaps


def with_user_words(text: str, gaps: np.ndarray, user_words: UserWords, tag_ids: Mapping[str, int]) -> np.ndarray:
    """The constraints of one text, given its `rule_gaps`, which are overwritten. `tag_ids` count from 1."""
    table, bits = user_words.trie()
    apply_user_words(
        code_points(text).data, len(text), gaps.data, table.data, bits, np.empty(len(text), np.uint16).data
    )
    constraints = (gaps & VERDICT).astype(np.int32)
    if user_words.tags and tag_ids:
        edges = [*np.flatnonzero(constraints != JOIN).tolist(), len(text)]
        for index in np.flatnonzero(gaps[edges[:-1]] == CUT | CLAIMED):
            start, end = edges[index : index + 2]
            constraints[start:end] |= tag_ids.get(user_words.tags.get(text[start:end], ""), 0) << TAG_SHIFT
    return constraints
