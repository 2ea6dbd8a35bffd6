"""Short texts are decoded together. None may feel its neighbours."""

import pyarrow as pa
import pytest
from helpers import PROSE, awkward_text, plain_texts, random_model, tiny_tokenizer
from hypothesis import given
from hypothesis import strategies as st

from hf_cws import Segmenter

WHOLE = "".join(PROSE + plain_texts(200))


def pieces(size):
    """Cut anywhere, so that words and the user's entries lie across the breaks."""
    return [WHOLE[start : start + size] for start in range(0, len(WHOLE), size)]


def assert_each_is_as_if_alone(own, texts):
    for mode in ("default", "search"):
        expected = [own.tokenize(text, mode, tags=True) for text in texts]
        assert own.tokenize_batch(texts, mode, tags=True) == expected
        rows = own.tokenize_arrow(pa.array(texts, pa.string()), mode, tags=True).to_pylist()
        assert [[tuple(token.values()) for token in row] for row in rows] == expected


@pytest.fixture(scope="module")
def with_user_words():
    own = Segmenter.from_pretrained(user_words={WHOLE[start : start + 3].strip(): "own" for start in range(0, 300, 7)})
    own.add_word("研究生命", force=True)
    own.add_split(["我", "们"])
    return own


@pytest.mark.parametrize("size", [1, 2, 3, 7, 255, 1999])
def test_pieces_of_prose(with_user_words, size):
    assert_each_is_as_if_alone(with_user_words, pieces(size))


@given(st.lists(awkward_text | st.sampled_from(["研究", "生命", "我", "们", "", " "]), max_size=10))
def test_awkward_texts(with_user_words, texts):
    assert_each_is_as_if_alone(with_user_words, texts)


@pytest.mark.parametrize("kernel_size", [1, 3, 5])
def test_any_dcn(kernel_size, tmp_path):
    tokenizer, settings = tiny_tokenizer(), {"lexicon_size": 5, "num_hidden_layers": 3, "word_vocab_size": 1}
    model = random_model("dcn", tokenizer, kernel_size=kernel_size, word_tags=list("abcde"), **settings)
    model.heads[0].output.bias.data.zero_()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    own = Segmenter.from_pretrained(tmp_path)
    tokens = own.tokenize(WHOLE, tags=True)
    assert min(len({token.pos for token in tokens}), len({len(token.text) for token in tokens})) > 1
    for size in (2, 5):
        assert_each_is_as_if_alone(own, pieces(size))
