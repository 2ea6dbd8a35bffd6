"""Running out of memory, Ctrl-C, forks and copies."""

import copy
import os
import signal
import sys
import threading

import pytest
from helpers import PROSE, run_python

from hf_cws import Segmenter
from hf_cws.models.text_user_words import UserWords

# Fail each allocation in turn. A crash, or a list with a hole, would end the process.
EVERY_ALLOCATION = """
import _testcapi, hf_cws
own = hf_cws.Segmenter.from_pretrained("tagger-small", user_words={"生命的": "nz"})
text = " " * 300 + "中华人民共和国在研究生命的起源 GPT-4"
for call in (own.cut, own.tag, own.tokenize, own.cut_for_search, lambda text: own.tokenize_batch([text, text])):
    expected, failures = call(text), 0
    for first in range(150):
        try:
            _testcapi.set_nomemory(first, first + 1)
            try:
                result = call(text)
            finally:
                _testcapi.remove_mem_hooks()
        except MemoryError:
            failures += 1
        else:
            assert repr(result) == repr(expected)
    print(failures)
"""


def test_a_lack_of_memory_is_a_memory_error():
    pytest.importorskip("_testcapi")
    assert min(map(int, run_python("-c", EVERY_ALLOCATION).split())) >= 5


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
@pytest.mark.parametrize("method", ["cut", "tag", "_cut_lines"])
def test_a_signal_is_handled_while_one_long_text_is_decoded(bundled, method):
    """Python handles a signal once, between calls. Only the kernel can handle it many times, and then stop."""
    call, handled = getattr(bundled, method), []
    call("好\n")

    def handler(*_):
        if (caller := sys._getframe(1).f_code.co_name) in ("cut", "tag", "_call_raising"):
            handled.append(caller)
            if len(handled) == 4:
                raise TimeoutError

    text = "".join(PROSE) * (6 * bundled._model.signal_interval // len("".join(PROSE))) + "\n"
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        with pytest.raises(TimeoutError):
            call(text)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert bundled.cut("研究生命") == ["研究", "生命"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(("held_in", "action"), [("add", "add_word"), ("trie", "cut")])
def test_a_child_forked_while_another_thread_holds_the_lock(monkeypatch, held_in, action):
    own, inside, original = (
        Segmenter.from_pretrained(user_words=["生命的"]),
        threading.Event(),
        getattr(UserWords, held_in),
    )

    def slowly(*args, **kwargs):
        if not inside.is_set():
            inside.set()
            threading.Event().wait(0.3)
        return original(*args, **kwargs)

    monkeypatch.setattr(UserWords, held_in, slowly)
    (thread := threading.Thread(target=getattr(own, action), args=["我们在"])).start()
    inside.wait()
    if not (child := os.fork()):
        signal.alarm(120)
        os._exit("生命的" not in own.cut_for_search("生命的起源"))
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("make_copy", [copy.copy, copy.deepcopy])
def test_a_copy_has_its_own_dictionary(make_copy):
    own = Segmenter.from_pretrained(user_words=["生命的"])
    other = make_copy(own)
    other.add_word("我们在")
    own.remove_word("生命的")
    assert (own.cut("我们在生命的"), other.cut("我们在生命的")) == (["我们", "在", "生命", "的"], ["我们在", "生命的"])
