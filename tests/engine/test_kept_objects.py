"""The engine hands objects out again. Whatever a caller still holds must stay as it was."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import PROSE, plain_texts
from hypothesis import given
from hypothesis import strategies as st

from hf_cws import Token

TEXTS = [*PROSE, *plain_texts(20), "", "\0", "\0\0 \0", "书" + " " * 40_000 + "本 子", "".join(plain_texts(600))]


@given(st.lists(st.tuples(st.sampled_from(TEXTS), st.booleans(), st.slices(8)), max_size=12))
def test_tokens_that_are_held_never_change(segmenter, calls):
    held = []
    for text, tags, part in calls:
        tokens = segmenter.tokenize(text, tags=tags)
        assert [token.text for token in tokens] == [text[token.start : token.end] for token in tokens]
        assert all(type(token) is Token and (token.pos is not None) == tags for token in tokens)
        held += [(token, hash(token), (*token,)) for token in tokens[:8][part]]
    assert all(token == fields and hash(token) == hashed == hash(fields) for token, hashed, fields in held)


@pytest.mark.skipif(not sys._is_gil_enabled(), reason="nothing is kept without a GIL")
def test_a_loop_that_drops_its_tokens_makes_no_new_ones(segmenter):
    seen, others = set(), []
    for _ in range(20):
        tokens = segmenter.tokenize("我们研究生命")
        seen.update(map(id, tokens))
        others += [Token("", 0, 0) for _ in tokens]  # They would take the place of any that were freed.
    assert len(seen) <= 3 * len(tokens)


@pytest.mark.parametrize("method", ["tokenize", "tag", "cut_for_search"])
def test_threads_share_the_kept_objects_and_the_scratch_memory(segmenter, method):
    call = getattr(segmenter, method)
    expected = [pickle.loads(pickle.dumps(call(text))) for text in TEXTS]
    with ThreadPoolExecutor(40) as pool:  # More than there are shelves.
        assert list(pool.map(call, TEXTS * 20)) == expected * 20
