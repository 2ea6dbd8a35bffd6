"""Locks that a fork cannot leave held."""

import os
import threading
import weakref

_registry_lock = threading.RLock()
_locks: weakref.WeakSet[threading.RLock] = weakref.WeakSet()
_held_for_fork: list[threading.RLock] = []


def fork_safe_lock() -> threading.RLock:
    """A re-entrant lock that `os.fork` waits for, so that a child finds it free and what it guards whole."""
    lock = threading.RLock()
    with _registry_lock:
        _locks.add(lock)
    return lock


def _take_all() -> None:
    """Waits for one lock only while it holds no other, so no order of locking can deadlock with it."""
    awaited = _registry_lock
    while True:
        awaited.acquire()
        taken = [awaited]
        if _registry_lock.acquire(blocking=False):
            taken += [_registry_lock, *(lock for lock in _locks if lock.acquire(blocking=False))]
            busy = set(_locks).difference(taken)
        else:
            busy = {_registry_lock}
        if not busy:
            _held_for_fork.extend(taken)
            return
        for lock in taken:
            lock.release()
        awaited = busy.pop()


def _release_all() -> None:
    taken, _held_for_fork[:] = _held_for_fork[:], []
    for lock in taken:
        lock.release()


if hasattr(os, "register_at_fork"):
    # These hold a lock of their own across a fork, which our locks' holders may need. Hooks run newest first.
    import concurrent.futures.thread  # noqa: F401
    import logging  # noqa: F401

    os.register_at_fork(before=_take_all, after_in_parent=_release_all, after_in_child=_release_all)
