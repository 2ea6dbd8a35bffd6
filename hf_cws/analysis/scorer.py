"""A classifier with one small hidden layer, which scores candidate keywords and candidate words."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file


class Scorer(NamedTuple):
    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray
    output: np.ndarray  # (units,)
    output_bias: np.ndarray

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        return np.maximum(features @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias


@cache
def load_scorer(path: Path) -> Scorer:
    return Scorer(**load_file(path))
