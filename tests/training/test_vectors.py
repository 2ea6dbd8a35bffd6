import gzip
import json
import sys

import numpy as np
import pytest
import torch
from helpers import write_corpus
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from training_helpers import QUICK, SMALL, refusal, train
from transformers import AutoTokenizer

from hf_cws.models.text_vocabulary_building import build_vocabulary, symbols_of
from hf_cws.training.pretraining.contexts import context_vectors, positive_pmi
from hf_cws.training.pretraining.vector_files import read_vectors
from hf_cws.training.pretraining.vectors import pretrained_vectors
from hf_cws.training.recipe import VectorSettings
from hf_cws.training.students import mix_out


def bigram_vectors(texts, origin="contexts", size=8, **settings):
    """A function from a bigram to its vector."""
    vocabulary = build_vocabulary(texts, min_character_count=1, min_bigram_count=1, max_bigrams=10_000)
    shape = (vocabulary.sizes["bigram_vocab_size"], size)
    table = pretrained_vectors(origin, "bigram_ids", shape, vocabulary, texts, VectorSettings(**settings), seed=0)
    return lambda bigram: table[vocabulary.look_up(symbols_of(vocabulary, [bigram]))["bigram_ids"][0]]


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def test_pmi_is_kept_only_where_a_pair_is_likelier_than_chance():
    entries, neighbours = np.array([0, 0, 0, 0, 1, 1, 1, 1]), np.array([0, 0, 0, 1, 1, 1, 1, 0])
    expected = [[np.log(1.5), 0], [0, np.log(1.5)], [0, 0]]
    np.testing.assert_allclose(positive_pmi(entries, neighbours, 3).toarray(), expected, rtol=1e-6)


def test_contexts_tell_left_from_right():
    vector = bigram_vectors(["天地苹果山水", "天地香蕉山水", "山水跑步天地"] * 3, size=16)
    assert cosine(vector("苹果"), vector("香蕉")) == pytest.approx(1, abs=1e-3)
    assert cosine(vector("苹果"), vector("跑步")) == pytest.approx(0, abs=0.05)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30), st.integers(1, 12), st.integers(1, 2))
def test_any_text_gets_finite_vectors_and_unseen_entries_none(rows, size, length):
    table = context_vectors(np.array(rows), np.array(rows), length, (7, size), seed=0)
    assert table.shape == (7, size)
    assert np.isfinite(table).all()
    assert not table[[row for row in range(7) if row == 0 or row not in rows]].any()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("origin", ["contexts", "word2vec"])
@pytest.mark.parametrize("equal_lengths", [False, True])
@pytest.mark.parametrize("texts", [["我"], ["我们"], ["哈哈哈哈"], ["我们", "你们"]])
def test_a_tiny_text_gives_finite_vectors(texts, origin, equal_lengths):
    vector = bigram_vectors(texts, origin, size=300, equal_lengths=equal_lengths)
    assert np.isfinite(vector(texts[0])).all()


def test_a_missing_vector_file_is_reported_even_for_a_text_without_bigrams(tmp_path):
    with pytest.raises(FileNotFoundError):
        bigram_vectors(["我"], str(tmp_path / "missing.txt"))


def test_mixout_reads_whole_pretrained_vectors_in_training_only():
    torch.manual_seed(0)
    embedding = torch.nn.Embedding.from_pretrained(torch.zeros(2, 3), freeze=False)
    mix_out(embedding, 0.25)
    embedding.weight.data += 1
    rows = torch.ones(4000, dtype=torch.long)
    vectors = embedding(rows)
    assert set(vectors.sum(dim=1).tolist()) == {0, 3}
    assert vectors.mean().item() == pytest.approx(0.75, abs=0.03)
    vectors.sum().backward()
    torch.testing.assert_close(embedding.weight.grad[1], vectors.sum(dim=0))  # Only learnt ones learn.
    assert embedding.eval()(rows).eq(1).all()
    assert list(embedding.state_dict()) == ["weight"]


def test_vectors_from_a_word2vec_file(tmp_path, corpus):
    (vectors := tmp_path / "vectors.txt").write_text(
        "2 8\n我們 1 2 3 4 5 6 7 8\n很长的词 0 0 0 0 0 0 0 1\n", encoding="utf-8"
    )
    train(
        "dcn-paper",
        tmp_path / "run",
        "--train",
        corpus,
        *SMALL,
        f"vectors.bigrams={vectors}",
        "vectors.equal_lengths=false",
        "trainer.learning_rate=0.0",
    )
    row = AutoTokenizer.from_pretrained(tmp_path / "run")("我们")["bigram_ids"][1]
    vector = load_file(tmp_path / "run" / "model.safetensors")["embedding.bigrams.weight"][row]
    torch.testing.assert_close(vector / vector[0], torch.arange(1.0, 9.0))


def test_a_rare_bigram_starts_with_as_long_a_vector_as_a_frequent_one(tmp_path, corpus):
    (vectors := tmp_path / "vectors.txt").write_text("3 4\n我们 90 0 0 0\n喜欢 0 1 0 0\n问题 0 0 0.01 0\n", "utf-8")
    settings = ["model.bigram_size=4", "trainer.learning_rate=0.0", "trainer.num_train_epochs=1"]
    train("dcn-paper", tmp_path / "run", "--train", corpus, *SMALL, *settings, f"vectors.bigrams={vectors}")
    rows = AutoTokenizer.from_pretrained(tmp_path / "run")("我们喜欢问题", add_special_tokens=False)["bigram_ids"][::2]
    found = load_file(tmp_path / "run" / "model.safetensors")["embedding.bigrams.weight"][rows]
    torch.testing.assert_close(found.norm(dim=1), found[0].norm().expand(3))
    assert found.argmax(dim=1).tolist() == [0, 1, 2]


def test_characters_start_from_an_encoders_embeddings(tmp_path, corpus, encoder):
    stock = AutoTokenizer.from_pretrained(encoder).convert_tokens_to_ids(["问", "题"])
    weights = load_file(encoder / "model.safetensors")
    weights["embeddings.word_embeddings.weight"][stock[0]] = weights["embeddings.word_embeddings.weight"][stock[1]]
    save_file(weights, encoder / "model.safetensors")
    settings = [f"vectors.characters=encoder:{encoder}", "trainer.learning_rate=0.0", "trainer.num_train_epochs=1"]
    record = train("dcn-paper", tmp_path / "run", "--train", corpus, *SMALL, *settings)
    rows = AutoTokenizer.from_pretrained(tmp_path / "run")("问题我", add_special_tokens=False)["unigram_ids"]
    first, same, other = load_file(tmp_path / "run" / "model.safetensors")["embedding.unigrams.weight"][rows]
    assert len(set(rows)) == 3
    assert torch.allclose(first, same, atol=1e-5)
    assert not torch.allclose(first, other, atol=1e-2)
    assert "character vectors" in {entry["use"] for entry in record["data"]}
    assert str(tmp_path) not in json.dumps(record)


def binary(*entries, count=None, end=b"\n"):
    body = b"".join(word + b" " + np.array(vector, "<f4").tobytes() + end for word, vector in entries)
    return f"{count or len(entries)} 2\n".encode() + body


US, YOU = ("我们".encode(), [1, 2]), ("你们".encode(), [3, 4])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("repeated.txt", "3 2\n我们 1 2\n我们 9 9\n你们 3 4\n"),
        ("windows.txt", "\ufeff2 2\r\n我们 1 2 \r\n\r\n你们 3 4 \r\n\r\n"),
        ("glove.txt", "我们 1 2\n你们 3.0 4e0"),
        ("tabs.tsv", "2\t2\n我们\t1\t2\n你们\t3 4\n"),
        ("appended.vec", "1 2\n我们 1 2\n你们 3 4\n"),
        ("spaces.txt", "5 2\n\u3000 0 0\n  0 0\nSt Louis 5 6\n我们 1 2\n你们 3 4\n"),
        ("repeated.bin", binary(US, (US[0], [9, 9]), ("很长的词".encode()[:-1], [0, 0]), YOU)),
        ("PACKED.BIN.gz", gzip.compress(binary(US, YOU, end=b""))),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_vector_files_as_they_are_found(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    vectors = read_vectors(tmp_path / name, 2)
    assert {word: vector.tolist() for word, vector in vectors.items()} == {"我们": [1, 2], "你们": [3, 4]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "3 2\n我们 1 2\n".encode(), "cut short"),
        ("a.txt", "1 2\n我们 1\n".encode(), "line 2"),
        ("a.txt", "1 2\n我们 1,5 2,5\n".encode(), "line 2"),
        ("a.txt", "1 2\n我们 nan 2\n".encode(), "finite"),
        ("a.txt", "1 2\n我们 1 2\n".encode("gbk"), "(?i)utf-8"),
        ("a.bin", binary(US, count=2), "cut short"),
        ("a.bin", "1 2\n我们 0.123456 0.654321\n".encode(), "if it is text"),
        ("a.bin", b"\xba\x16O/ fastText", "binary format"),
        ("a.bin.gz", gzip.compress(binary(US, YOU))[:-12], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_vector_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_vectors(tmp_path / name, 2)


def test_only_word2vec_and_topics_need_gensim(tmp_path, capsys, monkeypatch):
    for name in {"gensim", *(name for name in sys.modules if name.startswith("gensim."))}:
        monkeypatch.setitem(sys.modules, name, None)
    options = ["--train", write_corpus(tmp_path / "corpus.txt", 31, seed=314), *QUICK]
    train("dcn-paper", tmp_path / "run", *options, "vectors.bigrams=contexts")
    for setting in ("vectors.bigrams=word2vec", "model.topics=3"):
        assert "conda-forge gensim" in refusal(capsys, "dcn-paper", tmp_path / "other", *options, setting)
