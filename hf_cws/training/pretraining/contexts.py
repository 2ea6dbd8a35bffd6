"""Vectors from counting the characters around each entry: positive PMI, reduced by SVD (Levy et al., 2015).

word2vec's window is a bag in which a bigram's neighbours overlap it. Here each side and distance is kept apart,
which is what shows whether a bigram begins, ends or straddles words, and a few occurrences are enough.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import norm

_WEIGHT_BY_DISTANCE = {1: 1.0, 2: 0.5}
_SMOOTHING = 0.75  # Or the rarest neighbours would seem the most telling.
_EXTRA_DIMENSIONS, _POWER_ITERATIONS = 10, 2
_NEGLIGIBLE_ENERGY = 1e-6


def positive_pmi(entries: np.ndarray, neighbours: np.ndarray, size: int) -> sparse.coo_array:
    """How much likelier each neighbour is beside each entry than anywhere, in nats, or 0 if it is not."""
    shape = (size, int(neighbours.max()) + 1)
    counts = sparse.csr_array((np.ones(len(entries), np.float32), (entries, neighbours)), shape).tocoo()
    smoothed = counts.sum(axis=0) ** _SMOOTHING
    expected = counts.sum(axis=1)[counts.row] * (smoothed / smoothed.sum())[counts.col]
    counts.data = np.log(counts.data / expected).clip(min=0)
    return counts


def _leading_directions(matrix: sparse.sparray, rank: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Left singular vectors and their values, by random projection (Halko et al., 2011)."""
    probes = np.random.RandomState(seed).normal(size=(matrix.shape[1], rank + _EXTRA_DIMENSIONS)).astype(np.float32)
    for _ in range(1 + _POWER_ITERATIONS):
        basis = linalg.qr(matrix @ probes, mode="economic", overwrite_a=True, check_finite=False)[0]
        probes = matrix.T @ basis
    directions, strengths, _ = linalg.svd(probes.T, full_matrices=False)
    energy = np.cumsum(strengths.astype(np.float64) ** 2)
    kept = min(rank, 1 + int(np.searchsorted(energy, (1 - _NEGLIGIBLE_ENERGY) * energy[-1])))
    return basis @ directions[:, :kept], strengths[:kept]


def context_vectors(
    entries: np.ndarray, characters: np.ndarray, length: int, shape: tuple[int, int], seed: int
) -> np.ndarray:
    """The arrays hold, for each place in a text, the row of the `length` characters from there, and of the first."""
    blocks = [
        weight * positive_pmi(entries, np.roll(characters, -offset), shape[0])
        for distance, weight in _WEIGHT_BY_DISTANCE.items()
        for offset in (-distance, length - 1 + distance)
    ]
    matrix = sparse.hstack(blocks, format="csr")
    lengths = norm(matrix, axis=1)
    directions, strengths = _leading_directions(sparse.diags_array(1 / lengths.clip(min=1e-6)) @ matrix, shape[1], seed)
    table = np.zeros(shape, np.float32)
    table[:, : len(strengths)] = directions * np.sqrt(strengths)  # A small text has fewer dimensions.
    table[lengths == 0] = table[0] = 0
    return table
