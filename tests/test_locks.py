import os
import threading
import time

import pytest

from hf_cws.locks import fork_safe_lock


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
@pytest.mark.parametrize("order", [1, -1])
def test_a_child_finds_nested_locks_free_and_their_work_whole(order):
    outer, inner = [fork_safe_lock(), fork_safe_lock()][::order]
    steps, started = [], threading.Event()

    def work():
        with outer:
            started.set()
            time.sleep(0.05)
            with inner, fork_safe_lock():
                steps.append("done")

    (thread := threading.Thread(target=work)).start()
    started.wait()
    if not (child := os.fork()):
        free = []
        (other := threading.Thread(target=lambda: free.extend(each.acquire(False) for each in (outer, inner)))).start()
        other.join()
        os._exit(0 if steps == ["done"] and free == [True, True] else 1)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
    assert outer.acquire(False)
    outer.release()
