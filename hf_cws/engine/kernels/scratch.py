"""A network's working memory. Allocating it would take a tenth of a short text's time, so blocks are kept for reuse."""

from ...models.text_hash_table import home_slot
from ..layout import CACHE_LINE, SHELF_BITS, WINDOW
from .compiling import kernel
from .native import Pointer, Record, advance, allocate, c_function, exchange, int16s, int32s, int64s, release

_LISTS = 7
_BUFFERS = 3
_KEPT_BYTES = 120_000

_thread_number = c_function("PyThread_get_thread_ident", 0)


@kernel
def _shelf(model: Record) -> Pointer:
    """Where this thread keeps a block. Two that share a shelf are only slower, since a block in use is off it."""
    return advance(int64s(model.shelves), home_slot(SHELF_BITS, _thread_number()) * (CACHE_LINE // 8))


@kernel
def _sizes(model: Record, length: int) -> tuple[int, int, int, int]:
    """The length of a list, the int16s before a buffer's first row and in all, and the bytes of the whole."""
    rows, margin = min(length, WINDOW) + 4 * model.halo, (model.reach + 1) * model.max_width
    size = rows * model.max_width + 2 * margin
    return rows, margin, size, CACHE_LINE + 2 * _BUFFERS * size + 4 * _LISTS * rows


@kernel
def take_scratch(model: Record, length: int) -> tuple[int, int, Pointer, Pointer, Pointer, Pointer]:
    """The memory to give back or 0, a row count, room for seven lists that long, and three activation buffers.

    Each buffer has spare rows before and after it, for padding.
    """
    rows, margin, size, total = _sizes(model, length)
    memory = (exchange(_shelf(model), 0) if total <= _KEPT_BYTES else 0) or allocate(max(total, _KEPT_BYTES))
    start = (memory + CACHE_LINE - 1) & -CACHE_LINE
    first = advance(int16s(start), margin)
    return memory, rows, int32s(start + 2 * _BUFFERS * size), first, advance(first, size), advance(first, 2 * size)


@kernel
def give_back(model: Record, length: int, memory: int) -> None:
    unwanted = exchange(_shelf(model), memory) if _sizes(model, length)[3] <= _KEPT_BYTES else memory
    if unwanted:
        release(unwanted)
