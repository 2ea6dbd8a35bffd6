import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_cws.corpora import Sentence
from hf_cws.training.data.batches import Batches
from hf_cws.training.data.sentences import HeldOutText, shorten
from hf_cws.training.data.sources import with_whole_names


@given(sizes=st.lists(st.integers(6, 40), min_size=1, max_size=3), processes=st.integers(1, 3), seed=st.integers(0, 9))
def test_corpora_take_turns_with_the_same_number_of_batches(sizes, processes, seed):
    corpus_ids = np.repeat(np.arange(len(sizes)), sizes)
    sampler = Batches(corpus_ids, 16, seed, batches_per_corpus=6, processes=processes)
    batches = list(sampler)
    assert len(batches) == len(sampler)
    assert sorted(row for batch in batches for row in batch) == list(range(sum(sizes)))
    for rank in range(processes):
        turns = [set(corpus_ids[batch]) for batch in batches[rank::processes]]
        assert turns == [{corpus} for corpus in range(len(sizes))] * (6 // processes)


@given(words=st.lists(st.text("甲乙a", min_size=1, max_size=4) | st.just("，"), min_size=1), limit=st.integers(1, 12))
def test_shortening_keeps_every_word(words, limit):
    pieces = shorten(Sentence(" ".join(words), words, words), limit)
    assert [word for piece in pieces for word in piece.checked().pos] == words
    assert all(len("".join(piece.words)) <= limit or len(piece.words) == 1 for piece in pieces)


def test_held_out_sentences_are_dropped_from_training():
    held_out = HeldOutText(["别的话。今天是1号。"])
    rows = [
        Sentence.from_words(["今天", "是", "１号", "。", "明天", "再来"]),
        Sentence.from_words(["今天", "是", "２号"]),
    ]
    assert [row.text for row in held_out.remove_from(rows)] == ["明天再来", "今天是２号"]
    assert [row.text for row in held_out.remove_from(rows, shared_run=3)] == []


@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        ("张小凡说", "张/nr 小凡/nr 说/v", "张小凡 说"),
        ("欧阳修李白", "欧阳/nr 修/nr 李/nr 白/nr", "欧阳修 李白"),
        ("马克思李白", "马克思/nr 李/nr 白/nr", "马克思 李白"),
        ("王 芳", "王/nr 芳/nr", "王 芳"),
    ],
)
def test_joining_names(text, tagged, expected):
    words, tags = map(list, zip(*(token.split("/") for token in tagged.split()), strict=True))
    assert with_whole_names(Sentence(text, words, tags)).checked().words == expected.split()
