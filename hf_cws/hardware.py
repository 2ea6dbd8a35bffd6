"""What the processor offers."""

import os


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processor_name() -> str:
    """The microarchitecture, such as "znver3", which says more about speed than a marketing name."""
    from llvmlite.binding import get_host_cpu_name

    return str(get_host_cpu_name())
