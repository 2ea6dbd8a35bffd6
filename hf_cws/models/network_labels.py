"""What a user's B/I labels say about the B/M/E/S states that the networks score.

Here labels are in the models' own order: "O", then B-x and I-x for each tag x. A state is `position * tags + tag`.
"""

import torch

from .text_rules import FREE, JOIN

BEGIN, MIDDLE, END, SINGLE = range(4)
OUTSIDE = 0  # The label "O". Tag x has the labels 1 + 2x (B) and 2 + 2x (I).
IGNORED = -100


def first_of_texts(rows: torch.Tensor) -> torch.Tensor:
    is_first = rows != rows.roll(1)
    is_first[:1] = True
    return is_first


def _marks_first_tokens(labels: torch.Tensor, follows: torch.Tensor) -> bool:
    """Whether no label of the batch continues a word, though several are followed by ignored characters."""
    is_labelled = labels > OUTSIDE
    gaps = is_labelled.roll(1) & (labels == IGNORED) & follows
    return not (is_labelled & (labels % 2 == 0)).any() and int(gaps.sum()) > 1


def complete_labels(
    labels: torch.Tensor, is_space: torch.Tensor, given: torch.Tensor, rows: torch.Tensor
) -> torch.Tensor:
    """Label the rest of each word of which only the first token is labelled, as transformers' guide does it.

    `given` holds the verdicts of words that came already split, and FREE for plain text.
    """
    if ((labels == OUTSIDE) & ~is_space).any():
        raise ValueError('"O" is for whitespace alone; label other characters B-x or I-x, or -100 to ignore them.')
    follows, is_ignored = ~first_of_texts(rows), labels == IGNORED
    continues = follows & (given == JOIN)
    if _marks_first_tokens(labels, in_plain_text := follows & (given == FREE) & ~is_space & ~is_space.roll(1)):
        continues = continues | in_plain_text
    is_source = ~(is_ignored & continues)
    sources = labels[is_source][is_source.cumsum(0) - 1]
    labels = torch.where(~is_source & (sources > OUTSIDE), sources + sources % 2, labels)
    return labels.masked_fill(is_ignored & is_space, OUTSIDE)


def forbidden_positions(starts: torch.Tensor, continues: torch.Tensor) -> torch.Tensor:
    """Which of B, M, E and S contradict the characters that must start a word, or must continue one."""
    ends, goes_on = starts.roll(-1), continues.roll(-1)
    return torch.stack([continues | ends, starts | ends, starts | goes_on, continues | goes_on], dim=1)


def forbidden_states(labels: torch.Tensor, rows: torch.Tensor, tags: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The characters that are in words of labelled texts, and for each the states that the labels rule out.

    One state is left, except in and just before an ignored span. With `tags` 1, the labels' tags are not looked at.
    """
    (kept,) = ((labels != OUTSIDE) & torch.isin(rows, rows[labels > OUTSIDE])).nonzero(as_tuple=True)
    labels, is_first = labels[kept], first_of_texts(rows[kept])
    is_known, label_tags = labels > OUTSIDE, (labels - 1) // 2
    continues = is_known & (labels % 2 == 0) & ~is_first
    if (continues & is_known.roll(1) & (label_tags != label_tags.roll(1))).any():
        raise ValueError("The labels hold an illegal sequence: I-x must follow B-x or I-x of the same tag.")
    positions = forbidden_positions(is_first | is_known & ~continues, continues)
    other_tags = is_known[:, None] & (label_tags[:, None] % tags != torch.arange(tags, device=labels.device))
    return kept, (positions[:, :, None] | other_tags[:, None]).flatten(1)


def state_loss(scores: torch.Tensor, labels: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """The cross entropy of each labelled character's permitted states, summed."""
    kept, forbidden = forbidden_states(labels, rows, scores.shape[1] // 4)
    permitted = scores.index_select(0, kept).log_softmax(dim=1).masked_fill(forbidden, -torch.inf)
    return -(permitted.logsumexp(dim=1) * (labels[kept] > OUTSIDE)).sum()
