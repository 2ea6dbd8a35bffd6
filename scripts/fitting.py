"""Fit a `Scorer`, for fit_keywords.py and fit_new_words.py."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy.special import expit

from hf_cws.analysis.scorer import Scorer

_BATCH, _RATE = 512, 0.01


def fit_scorer(features: np.ndarray, targets: np.ndarray, *, units: int, decay: float, steps: int = 3000) -> Scorer:
    """Adam on the cross-entropy. `targets` lie between 0 and 1, and `decay` weighs the squared weights."""
    generator = np.random.default_rng(0)
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    inputs, share = (features - mean) / spread, targets.mean()
    weights = Scorer(
        generator.normal(0, 0.1, (inputs.shape[1], units)),
        np.zeros(units),
        generator.normal(0, 0.1, units),
        np.log([share / (1 - share)]),
    )
    momenta, squares = ([np.zeros_like(part) for part in weights] for _ in range(2))
    for step in range(steps):
        rows = generator.integers(len(inputs), size=_BATCH)
        batch = inputs[rows]
        errors = (expit(weights.log_odds(batch)) - targets[rows]) / _BATCH
        hidden = np.maximum(batch @ weights.hidden + weights.hidden_bias, 0)
        back = np.outer(errors, weights.output) * (hidden > 0)
        gradients = (
            batch.T @ back + decay * weights.hidden,
            back.sum(axis=0),
            errors @ hidden + decay * weights.output,
            errors.sum(),
        )
        for part, gradient, momentum, square in zip(weights, gradients, momenta, squares, strict=True):
            momentum += 0.1 * (gradient - momentum)
            square += 0.01 * (gradient**2 - square)
            part -= _RATE * (1 - step / steps) * momentum / (np.sqrt(square) + 1e-8)
    on_raw_features = weights._replace(
        hidden=weights.hidden / spread[:, None], hidden_bias=weights.hidden_bias - (mean / spread) @ weights.hidden
    )
    return Scorer(*(part.astype(np.float32) for part in on_raw_features))


def save_scorer(scorer: Scorer, path: Path) -> None:
    save_file(scorer._asdict(), path)
