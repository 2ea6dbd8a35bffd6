"""Perfect hash tables, for keys that are all known when a model loads.

A key's bucket has a *pilot*, chosen so that each key of the bucket gets a slot to itself. A lookup is then one wait for
memory and no branch, and a table is a quarter of the size that open addressing would need to be as quick.
"""

from ..layout import HASH_MULTIPLIER, PILOTS
from .compiling import kernel
from .native import Pointer, advance, int32s, int64s, prefetch, table_at, uint8s, uint16s, wide

Table = tuple[Pointer, int, Pointer, int]


@kernel
def open_table(address: int) -> Table:
    """As a tuple, which stays in registers."""
    table = table_at(address)
    return uint16s(table.pilots), table.bucket_count, int64s(table.slots), table.slot_count


@kernel
def _below(limit: int, hashed: int) -> int:
    return (hashed >> 32 & 0xFFFFFFFF) * limit >> 32


@kernel
def _steered(hashed: int, pilot: int, slot_count: int) -> int:
    return _below(slot_count, (hashed ^ pilot) * ((pilot ^ HASH_MULTIPLIER) * HASH_MULTIPLIER))


@kernel
def _slot_of(table: Table, hashed: int) -> int:
    pilots, bucket_count, _, slot_count = table
    return _steered(hashed, wide(pilots[_below(bucket_count, hashed)]), slot_count)


@kernel
def send_for(table: Table, stride: int, key: int) -> int:
    """The only slot in which `key` can be, which is fetched meanwhile. A slot is `stride` int64s."""
    slot = _slot_of(table, key * HASH_MULTIPLIER)
    prefetch(advance(table[2], slot * stride))
    return slot


@kernel
def value_at(table: Table, slot: int, key: int) -> int:
    """In a table of (key, value) slots, the value of `key`, or 0."""
    slots = table[2]
    return slots[2 * slot + 1] * (slots[2 * slot] == key)


@kernel
def _choose_pilot(hashes: Pointer, count: int, is_taken: Pointer, slot_count: int) -> int:
    """Take a slot for each of one bucket's hashes. Returns the pilot, or PILOTS if none will do."""
    for pilot in range(PILOTS):
        clashes = 0
        for index in range(count):  # Most pilots fail here, where there is no branch to mispredict.
            clashes |= is_taken[_steered(hashes[index], pilot, slot_count)]
        if clashes:
            continue
        placed = 0
        while placed < count and not is_taken[_steered(hashes[placed], pilot, slot_count)]:
            is_taken[_steered(hashes[placed], pilot, slot_count)] = 1
            placed += 1
        if placed == count:
            return pilot
        for index in range(placed):
            is_taken[_steered(hashes[index], pilot, slot_count)] = 0
    return PILOTS


def choose_pilots(table_address: int, hashes_address: int, count: int, ends_address: int, is_taken: int) -> int:
    """For sorted, distinct hashes. Returns 0 if some bucket fits nowhere.

    It works in two arrays of zeros: an int32 for each bucket and one more, and a byte for each slot.
    """
    pilots, bucket_count, _, slot_count = open_table(table_address)
    hashes, ends, largest = int64s(hashes_address), int32s(ends_address), 0
    for index in range(count):
        ends[1 + _below(bucket_count, hashes[index])] += 1
    for bucket in range(bucket_count):
        largest = max(largest, wide(ends[bucket + 1]))
        ends[bucket + 1] += ends[bucket]
    for size in range(largest, 0, -1):  # The hardest to place go first, while there is room.
        for bucket in range(bucket_count):
            if ends[bucket + 1] - ends[bucket] == size:
                pilot = _choose_pilot(advance(hashes, ends[bucket]), size, uint8s(is_taken), slot_count)
                if pilot == PILOTS:
                    return 0
                pilots[bucket] = pilot
    return 1


def fill_slots(table_address: int, stride: int, column: int, keys: int, values: int, count: int, width: int) -> int:
    """OR each key's row of `width` int64s into its slot, from `column` on."""
    table = open_table(table_address)
    for index in range(count):
        send_for(table, stride, int64s(keys)[min(index + 16, count - 1)])
        slot = advance(table[2], send_for(table, stride, int64s(keys)[index]) * stride + column)
        for part in range(width):
            slot[part] |= int64s(values)[index * width + part]
    return 0
