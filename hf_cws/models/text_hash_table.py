"""Open addressing over an int64 array of (key, value) pairs, with 2**bits slots. Key 0 marks an empty slot."""

from .text_rules import Buffer

_MULTIPLIER = 0x2545F4914F6CDD1D


def home_slot(bits: int, key: int) -> int:
    # Bits 63 and below of the product, which Python's integers and a machine's agree on.
    return (key * _MULTIPLIER >> 64 - bits) & (1 << bits) - 1


def expect_key(table: Buffer, bits: int, key: int) -> None:
    """Announce a coming lookup. This does nothing here; the engine compiles it to a prefetch."""


def find_slot(table: Buffer, bits: int, key: int) -> int:
    """The slot that holds `key`, or the empty one where it would go."""
    slot = home_slot(bits, key)
    while (table[2 * slot] != key) & (table[2 * slot] != 0):
        slot = (slot + 1) & (1 << bits) - 1
    return slot
