"""Build the perfect hash tables that `kernels/tables.py` reads."""

import numpy as np

from .layout import HASH_MULTIPLIER, TABLE
from .machine_code import address_of, aligned_zeros, call_kernel

KERNELS = "tables.choose_pilots", "tables.fill_slots"
_KEYS_IN_A_BUCKET = 3
_SLOTS_FOR_A_KEY = 1.3  # A fuller table takes much longer to build.


class Table:
    """A slot of `stride` int64s for each of the 64-bit `keys`, which may repeat. Slots start as zeros."""

    def __init__(self, keys: np.ndarray, stride: int) -> None:
        hashes = np.sort(keys.view(np.uint64) * np.uint64(HASH_MULTIPLIER))
        hashes = np.concatenate([hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]])
        buckets, slots = len(hashes) // _KEYS_IN_A_BUCKET + 1, int(len(hashes) * _SLOTS_FOR_A_KEY) + 64
        self._pilots, self._slots = np.zeros(buckets, np.uint16), aligned_zeros((slots + 1, stride), np.int64)
        self._record = np.array((address_of(self._pilots), buckets, address_of(self._slots), slots), TABLE)
        self.address, ends, is_taken = address_of(self._record), np.zeros(buckets + 1, np.int32), np.zeros(slots, bool)
        arguments = address_of(hashes), len(hashes), address_of(ends), address_of(is_taken)
        if not call_kernel(KERNELS[0], self.address, *arguments):
            raise ValueError("The model's vocabulary does not fit the engine's hash tables.")

    @classmethod
    def of_values(cls, keys: np.ndarray, values: np.ndarray) -> Table:
        table = cls(keys, 2)
        table.fill(keys, np.stack([keys.view(np.int64), values.astype(np.int64)], axis=1))
        return table

    def fill(self, keys: np.ndarray, rows: np.ndarray, column: int = 0) -> None:
        """OR each key's row of 64-bit values into its slot, from `column` on."""
        arrays = address_of(keys), address_of(rows), *rows.shape
        call_kernel(KERNELS[1], self.address, self._slots.shape[1], column, *arrays)
