"""The source of the compiled code. It is imported, and Numba with it, only when a kernel is not yet cached."""
