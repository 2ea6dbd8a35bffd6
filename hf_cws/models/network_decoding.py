"""What the user's words and the rules do to a model's decoded result, given the tokenizer's `constraints`.

Texts lie end to end without their whitespace. A choice is a label less one: twice the tag, plus 1 inside a word.
"""

import numpy as np
import torch
from torch.nn.functional import one_hot

from .text_constraints import ENTRY_BITS, ENTRY_SHIFT, SHAPE_SHIFT, UNTAGGED_ENTRY
from .text_rules import CUT, JOIN, VERDICT
from .text_shapes import SHAPES
from .text_user_matching import MAX_SUGGESTED_LENGTH, accept_suggestions
from .text_vocabulary import LEXICON_CLASS_BITS, LEXICON_LENGTHS


def _entries(constraints: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    return constraints >> ENTRY_SHIFT + ENTRY_BITS * sizes & (1 << ENTRY_BITS) - 1


def has_suggestions(constraints: torch.Tensor) -> bool:
    return bool((constraints >> ENTRY_SHIFT + 2 * ENTRY_BITS).any())


def _mask(is_set: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    return (is_set.long() << places).sum(dim=1)


def with_suggestions(
    constraints: torch.Tensor, lexicon_ids: torch.Tensor, rows: torch.Tensor, chosen: torch.Tensor, odds: torch.Tensor
) -> torch.Tensor:
    """The verdicts, with those of the suggested entries that the model's `chosen` labels and log-odds allow."""
    sizes, lengths = map(constraints.new_tensor, (range(2, MAX_SUGGESTED_LENGTH + 1), LEXICON_LENGTHS))
    suggested = _mask(_entries(constraints[:, None], sizes) > 0, sizes)
    classes = lexicon_ids[:, None] >> (lengths - lengths[0]) * LEXICON_CLASS_BITS & (1 << LEXICON_CLASS_BITS) - 1
    columns = (
        constraints & VERDICT,
        torch.where(chosen % 2 == 0, CUT, JOIN),
        odds,
        suggested,
        _mask(classes > 0, lengths),
    )
    edges = np.flatnonzero(np.diff(rows.cpu().numpy())) + 1
    verdicts = []
    for parts in zip(*(np.split(column.detach().cpu().numpy(), edges) for column in columns), strict=True):
        (gaps, decided, leads), starts = (part.tolist() for part in parts[:3]), np.flatnonzero(parts[3])
        masks = (part[starts].tolist() for part in parts[3:])
        accept_suggestions(len(gaps), gaps, decided, leads, len(starts), starts.tolist(), *masks)
        verdicts += gaps
    return constraints.new_tensor(verdicts)


def with_fixed_tags(chosen: torch.Tensor, constraints: torch.Tensor, tags_by_shapes: list[int]) -> torch.Tensor:
    """Give a word the user's tag for it, or else the one that its shape demands."""
    is_start = chosen % 2 == 0
    is_start[:1] = True
    words, firsts = is_start.cumsum(0) - 1, constraints[is_start]
    shapes = one_hot(constraints >> SHAPE_SHIFT & SHAPES - 1, SHAPES)
    counts = shapes.new_zeros(len(firsts), SHAPES).index_add(0, words, shapes)
    masks = _mask(counts > 0, torch.arange(SHAPES, device=chosen.device))
    sizes = counts.sum(dim=1)
    entries = _entries(firsts, sizes * (sizes <= MAX_SUGGESTED_LENGTH))
    entries = torch.where(entries > 0, entries, _entries(firsts, sizes * 0))
    tags = torch.where(entries > UNTAGGED_ENTRY, entries - UNTAGGED_ENTRY - 1, masks.new_tensor(tags_by_shapes)[masks])
    return torch.where(tags[words] < 0, chosen, 2 * tags[words] + chosen % 2)
