"""The two ways in which a kernel fails: memory runs out, or a signal's handler raises, as for Ctrl-C."""

from numba import types

from .compiling import kernel
from .native import c_function

_ensure_gil = c_function("PyGILState_Ensure", 0, types.int32)
_restore_gil = types.ExternalFunction("PyGILState_Release", types.void(types.int32))
_run_signal_handlers = c_function("PyErr_CheckSignals", 0, types.int32)
_pending_exception = c_function("PyErr_Occurred", 0)
_raise_memory_error = c_function("PyErr_NoMemory", 0)


@kernel
def is_interrupted(position: int, interval: int) -> bool:
    """At each multiple of `interval`, whether a handler has set an exception. The GIL need not be held."""
    if position < interval or position % interval:
        return False
    state = _ensure_gil()
    has_raised = _run_signal_handlers() != 0
    _restore_gil(state)
    return has_raised


@kernel
def raise_failure() -> None:
    """Leave an exception set for the caller in Python. The GIL must be held."""
    if not _pending_exception():
        _raise_memory_error()
