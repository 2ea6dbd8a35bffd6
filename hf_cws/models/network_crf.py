"""A linear-chain CRF over B/M/E/S x tags. State `position * tags + tag` never forms an illegal sequence.

Texts lie end to end in (characters, states) matrices. The recursions run in NumPy, one step for all
texts at a time: they are too sequential to gain from a GPU, and autograd through them would be slow.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from .network_labels import BEGIN, END, MIDDLE, SINGLE, first_of_texts, forbidden_positions

# Keeps some weight on every permitted path, so that the two directions can never both vanish.
_LOWEST_LOG_WEIGHT = -100.0
_LOWEST_MESSAGE = 1e-100


def _steps(lengths: np.ndarray, backwards: bool = False) -> Iterator[np.ndarray]:
    """The rows of every text's first character, then second, and so on; the longest text first."""
    order = np.argsort(-lengths, kind="stable")
    rows = (np.cumsum(lengths) - (1 if backwards else lengths))[order]
    remaining = lengths[order].tolist()
    for step in range(remaining[0]):
        while remaining[-1] <= step:
            remaining.pop()
        yield rows[: len(remaining)] + (-step if backwards else step)


def _messages(weights: np.ndarray, moves: np.ndarray, steps: Iterator[np.ndarray]) -> np.ndarray:
    """The weight of all paths into each state, given paths normalised to 1 at the character before."""
    messages, paths = np.ones_like(weights), None
    for rows in steps:
        if paths is None:
            paths = weights[rows]
        else:
            messages[rows] = message = paths[: len(rows)] @ moves + _LOWEST_MESSAGE
            paths = message * weights[rows]
        paths /= paths.sum(axis=1, keepdims=True)
    return messages


def forward_backward(
    emissions: torch.Tensor, transitions: torch.Tensor, lengths: np.ndarray
) -> tuple[float, torch.Tensor, torch.Tensor]:
    """The summed log-partition, each state's marginals, and the expected count of each transition."""
    scores = emissions.detach().cpu().double()
    peaks = scores.amax(dim=1, keepdim=True)
    weights = (scores - peaks).clamp_(min=_LOWEST_LOG_WEIGHT).exp_().masked_fill_(scores.isneginf(), 0).numpy()
    moves = transitions.detach().cpu().double().exp().numpy()
    ahead = _messages(weights, moves, _steps(lengths)) * weights
    behind = _messages(weights, moves.T.copy(), _steps(lengths, backwards=True))
    totals, marginals = ahead.sum(axis=1, keepdims=True), ahead * behind
    evidence = marginals.sum(axis=1, keepdims=True)
    arriving = behind * weights / evidence
    arriving[np.cumsum(lengths) - lengths] = 0
    counts = (ahead / totals)[:-1].T @ arriving[1:] * moves
    log_partition = float(np.log(totals).sum() + peaks.sum())
    return (
        log_partition,
        torch.from_numpy(marginals / evidence).float().to(emissions),
        torch.from_numpy(counts).float().to(emissions),
    )


def viterbi(emissions: torch.Tensor, transitions: torch.Tensor, lengths: np.ndarray) -> torch.Tensor:
    """The best state of each character."""
    best, into = emissions.detach().cpu().numpy().copy(), transitions.detach().cpu().numpy().T.copy()
    for step, rows in enumerate(_steps(lengths)):
        scores = best[rows] + (best[rows - 1][:, None] + into).max(axis=2) if step else best[rows]
        best[rows] = scores - scores.max(axis=1, keepdims=True)  # Keeps float32 exact on long texts.
    states = np.zeros(len(best), np.int64)
    for step, rows in enumerate(_steps(lengths, backwards=True)):
        states[rows] = (best[rows] + into[states[rows + 1]] if step else best[rows]).argmax(axis=1)
    return torch.from_numpy(states).to(emissions.device)


def restrict(emissions: torch.Tensor, starts: torch.Tensor, continues: torch.Tensor) -> torch.Tensor:
    """Rule out the states that contradict a character that must start a word, or must continue one."""
    mask = forbidden_positions(starts, continues)[:, :, None]
    return emissions.unflatten(1, (4, -1)).masked_fill(mask, -torch.inf).flatten(1)


def text_layout(rows: torch.Tensor) -> tuple[np.ndarray, torch.Tensor]:
    """The length of each text, and whether each character is the first of its text."""
    return rows.cpu().unique_consecutive(return_counts=True)[1].numpy(), first_of_texts(rows)


def _log_partition(
    emissions: torch.Tensor, forbidden: torch.Tensor, transitions: torch.Tensor, lengths: np.ndarray
) -> torch.Tensor:
    permitted = emissions.detach().masked_fill(forbidden, -torch.inf)
    value, marginals, counts = forward_backward(permitted, transitions, lengths)
    # Its gradient is these expectations; the sum below has that gradient and its value.
    expected = (marginals * emissions).sum() + (counts * transitions.nan_to_num(neginf=0.0)).sum()
    return expected - expected.detach() + value


class CRF(nn.Module):
    """Holds a score for each legal transition. Unless `learned`, they are all 0 and only legality counts."""

    def __init__(self, tags: int, learned: bool) -> None:
        super().__init__()
        kind = nn.Parameter if learned else nn.Buffer
        self.across = kind(torch.zeros(2 * tags, 2 * tags))  # From E or S of any tag, to B or S of any tag.
        self.within = kind(torch.zeros(2, 2, tags))  # From B or M, to M or E of the same tag.

    def transitions(self) -> torch.Tensor:
        """The (from, to) matrix over all states, with minus infinity for illegal moves."""
        tags = self.within.shape[2]
        states = torch.arange(4 * tags, device=self.within.device).view(4, tags)
        matrix = torch.full((4 * tags, 4 * tags), -torch.inf, device=states.device)
        matrix[states[[END, SINGLE]].view(-1, 1), states[[BEGIN, SINGLE]].view(1, -1)] = self.across.float()
        matrix[states[[BEGIN, MIDDLE], None], states[None, [MIDDLE, END]]] = self.within.float()
        return matrix

    def loss(self, emissions: torch.Tensor, forbidden: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        """The negative log-likelihood of all paths that avoid the `forbidden` states, summed over texts."""
        lengths, is_first = text_layout(rows)
        transitions = self.transitions()
        illegal = restrict(torch.zeros_like(emissions), is_first, torch.zeros_like(is_first)).isinf()
        total = _log_partition(emissions, illegal, transitions, lengths)
        states = (~forbidden).nonzero()[:, 1]
        if len(states) > len(emissions):
            return total - _log_partition(emissions, forbidden, transitions, lengths)
        moves = transitions[states.roll(1), states][~is_first]
        return total - emissions.gather(1, states[:, None]).sum() - moves.sum()
