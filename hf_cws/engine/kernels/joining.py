"""Join columns of strings and numbers, row by row. No Python object is touched."""

from ..layout import SLACK
from .compiling import kernel
from .native import Pointer, advance, int64s, uint8s
from .simd import load_16_bytes, store

_ZERO = ord("0")


@kernel
def _write_number(number: int, target: Pointer, is_writing: bool) -> int:
    size, bound = 1, 10
    while number >= bound:
        size, bound = size + 1, bound * 10
    for index in range(size if is_writing else 0):
        target[size - 1 - index] = _ZERO + number % 10
        number //= 10
    return size


@kernel
def _copy(source: Pointer, readable: int, target: Pointer, size: int) -> None:
    index = 0
    while index < size and index + SLACK <= readable:  # One turn for nearly every word.
        store(target, index, load_16_bytes(source, index))
        index += SLACK
    while index < size:
        target[index] = source[index]
        index += 1


def join_columns(columns_address: int, column_count: int, rows: int, output: int, row_ends: int) -> int:
    """Write where each row ends, and the rows too unless `output` is 0. It needs SLACK bytes beyond the last end.

    A column is five int64s: the address and size of its bytes, the address of its offsets, that of the index of
    each row's string or 0, and the step from row to row. A column with no offsets writes the indices as numbers.
    """
    written = 0
    for row in range(rows):
        for number in range(column_count):
            column, target = advance(int64s(columns_address), 5 * number), uint8s(output + written)
            index = int64s(column[3])[row] if column[3] else row * column[4]
            if not column[2]:
                written += _write_number(index, target, output != 0)
                continue
            start, end = int64s(column[2])[index], int64s(column[2])[index + 1]
            if output:
                _copy(uint8s(column[0] + start), column[1] - start, target, end - start)
            written += end - start
        int64s(row_ends)[row] = written
    return written
