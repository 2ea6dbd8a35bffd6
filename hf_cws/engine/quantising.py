"""Turn float layers into the int16 tables that kernels run on.

Each layer's output has one *step*, the real value of one int16 unit. It is set by running made-up input, the
*probe*, through the float layers, with room to spare for real text, so a checkpoint needs no calibration data.
"""

from typing import Any, NamedTuple

import numpy as np

from .checkpoint import Affine
from .layout import CACHE_LINE, INT16_LIMIT, LAYER, SHELF_BITS, WIDTH_STEP
from .machine_code import LANES, address_of, aligned_zeros
from .tables import Table

PROBE_LENGTH = 512
HEADROOM = 3  # Beyond this many times the probe's largest, an activation saturates.
SCORE_HEADROOM = 1.5
SUM_HEADROOM = 6
SUM_LIMIT = 2**31 - 2**24  # Leaves room for the rounding of the weights.
_SHELVES = aligned_zeros((CACHE_LINE << SHELF_BITS,), np.uint8)
_SPREAD = np.arange(1, PROBE_LENGTH + 1) ** 2 * (5**0.5 - 1) / 2 % 1


class Probe(NamedTuple):
    """A layer's output for the made-up input, and its step. A step for each channel is folded into the next layer."""

    values: np.ndarray
    step: Any


def padded(size: int, step: int) -> int:
    return -(-size // step) * step


def pad(values: np.ndarray, step: int = WIDTH_STEP, axis: int = -1) -> np.ndarray:
    widths = [(0, 0)] * values.ndim
    widths[axis] = (0, -values.shape[axis] % step)
    return np.pad(values, widths)


def step_for(values: np.ndarray, headroom: float = 1) -> float:
    return float(np.abs(values).max(initial=0)) * headroom / INT16_LIMIT or 1.0


def to_int16(values: np.ndarray, step: float | np.ndarray) -> np.ndarray:
    return np.rint(values / step).clip(-INT16_LIMIT, INT16_LIMIT).astype(np.int16)


def spread(seed: int) -> np.ndarray:
    """PROBE_LENGTH numbers from 0 to 1, the same on every machine and with every version of NumPy."""
    return np.roll(_SPREAD, 37 * seed)


def sample_rows(table: np.ndarray, seed: int) -> np.ndarray:
    """Rows for a probe. They are in order of frequency, and low ones are favoured."""
    return table[(len(table) ** spread(seed)).astype(int) - 1]


def run(layer: Affine, values: np.ndarray) -> np.ndarray:
    taps = range(layer.weight.shape[1])
    return sum((np.roll(values, -tap, axis=0) @ layer.weight[:, tap].T for tap in taps), start=layer.bias)


def largest_by_channel(values: np.ndarray) -> np.ndarray:
    """A channel that the probe hardly stirs may answer to real text, so none counts as under half the largest."""
    sizes = np.abs(values).max(axis=0)
    return np.maximum(sizes, sizes.max() / 2 or 1)


def weight_steps(weight: np.ndarray, bias: np.ndarray, probe_sums: np.ndarray) -> np.ndarray:
    """For each row, the finest step with which no input overflows an int32 sum, or else none that is near the probe.

    A wide layer needs the second: what all its inputs could add up to is thousands of times what they ever do.
    `weight` applies to the int16 inputs as they stand, and the sum starts from `bias`.
    """
    sizes = np.abs(weight)
    products = np.minimum(sizes.sum(axis=1) * INT16_LIMIT, SUM_HEADROOM * largest_by_channel(probe_sums - bias))
    steps = np.maximum(sizes.max(axis=1, initial=0) / INT16_LIMIT, (products + np.abs(bias)) / SUM_LIMIT)
    return np.where(steps > 0, steps, 1)


class Network:
    """Layers and tables at fixed addresses, which stay valid as long as this object lives."""

    def __init__(self) -> None:
        self._held: list[object] = []
        self._layers: list[tuple[int, ...]] = []
        self._fields: dict[str, int] = {}

    def _share(self, values: np.ndarray) -> int:
        self._held.append(values)
        return address_of(values)

    def _share_by_code(self, table: np.ndarray) -> int:
        """The address of a table by code point, with 0 for a BREAK."""
        return self._share(np.pad(table, (0, 1)))

    def _hold(self, values: np.ndarray) -> int:
        """The address of an aligned copy."""
        copy = aligned_zeros(values.shape, values.dtype)
        copy[...] = values
        return self._share(copy)

    def _hold_table(self, table: Table) -> int:
        self._held.append(table)
        return table.address

    def _hold_record(self, kind: np.dtype, score_count: int) -> int:
        """The address of a record of all the fields and layers. Only `score_count` of the last outputs matter."""
        layers = np.array(self._layers, LAYER)
        layers["output_count"][-1] = score_count
        width = padded(max(layers["input_width"].max(), layers["output_width"].max()), WIDTH_STEP)
        self._fields.update(
            layers=self._share(layers), layer_count=len(layers), max_width=width, shelves=address_of(_SHELVES)
        )
        return self._hold(np.array([self._fields.get(name, 0) for name in kind.names or ()], np.int64))

    def _add_layer(
        self, layer: Affine, source: Probe, sums: np.ndarray, step: Any, relu: bool, input_padding: int = WIDTH_STEP
    ) -> None:
        weight = pad(layer.weight * source.step, input_padding)
        outputs, taps, inputs = padded(len(weight), WIDTH_STEP), *weight.shape[1:]
        weight = weight.reshape(len(weight), taps * inputs)
        steps = weight_steps(weight, layer.bias, sums)
        groups = pad(to_int16(weight, steps[:, None]), axis=0).reshape(outputs // LANES, LANES, taps * inputs // 2, 2)
        scales, biases = pad(steps / step).astype(np.float32), pad(np.rint(layer.bias / steps)).astype(np.int32)
        addresses = map(self._hold, (groups.transpose(0, 2, 1, 3), scales, biases))
        lowest = 0 if relu else -INT16_LIMIT
        self._layers.append((*addresses, lowest, taps, inputs, outputs, outputs))

    def _extend(self, layer: Affine, source: Probe, relu: bool = True) -> Probe:
        """Add a layer that reads `source`."""
        sums = run(layer, source.values)
        values = np.maximum(sums, 0) if relu else sums
        self._add_layer(layer, source, sums, step := step_for(values, HEADROOM), relu)
        return Probe(values, step)

    def _add_scores(self, layer: Affine, source: Probe) -> float:
        """Add the last layer, and return its step. Only differences of scores matter, so their mean is taken off."""
        layer = Affine(layer.weight - layer.weight.mean(axis=0), layer.bias - layer.bias.mean())
        sums = run(layer, source.values)
        self._add_layer(layer, source, sums, step := step_for(sums, SCORE_HEADROOM), relu=False)
        return step
