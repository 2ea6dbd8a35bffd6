"""The perfect hash tables, and the lexicon as the engine reads it from them."""

from pathlib import Path

import numpy as np
import pytest
from helpers import PROSE, plain_texts
from hypothesis import given
from hypothesis import strategies as st

from hf_cws import checkpoint_path
from hf_cws.engine.checkpoint import Checkpoint
from hf_cws.engine.tables import Table
from hf_cws.models.text_characters import code_points
from hf_cws.models.text_vocabulary import LEXICON_CLASS_BITS, LEXICON_LENGTHS


def contents(keys, values):
    slots = Table.of_values(np.array(keys, np.uint64), np.array(values, np.int64))._slots
    assert not slots[-1].any()  # It stands for every missing key.
    return sorted(map(tuple, slots[slots[:, 0] != 0].view(np.uint64).tolist()))


@given(st.lists(st.tuples(st.integers(1, 2**64 - 1) | st.integers(1, 9), st.integers(0, 255))))
def test_each_key_has_a_slot_of_its_own_with_the_bits_of_all_its_values(pairs):
    expected = {}
    for key, value in pairs:
        expected[key] = expected.get(key, 0) | value
    assert contents([key for key, _ in pairs], [value for _, value in pairs]) == sorted(expected.items())


@pytest.mark.parametrize("shift", [0, 16, 32, 47])
def test_keys_that_differ_in_only_a_few_bits_all_fit(shift):
    keys = [number << shift for number in range(1, 100_000)]
    assert contents(keys, range(1, 100_000)) == list(zip(keys, range(1, 100_000), strict=True))


def test_the_engine_finds_the_words_that_the_tokenizer_finds(segmenter):
    vocabulary = Checkpoint.from_folder(Path(checkpoint_path())).vocabulary
    text = "".join(character for character in "".join(PROSE + plain_texts(200)) if "一" <= character <= "龥")
    classes = vocabulary.look_up(vocabulary.symbols[code_points(text)])["lexicon_ids"].tolist()
    expected = [
        (start, start + length)
        for start, packed in enumerate(classes)
        for slot, length in enumerate(LEXICON_LENGTHS)
        if packed >> slot * LEXICON_CLASS_BITS & 0xFF
    ]
    assert {end - start for start, end in expected} == set(LEXICON_LENGTHS)
    assert segmenter.lexicon_spans(text) == expected
