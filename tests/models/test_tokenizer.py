import numpy as np
import pytest
from helpers import awkward_text, tiny_tokenizer
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer, DataCollatorForTokenClassification

import hf_cws
from hf_cws.models.text_characters import character_kinds, code_points
from hf_cws.models.text_constraints import SHAPE_SHIFT, rule_gaps
from hf_cws.models.text_rules import mark_gaps
from hf_cws.models.text_shapes import SHAPES
from hf_cws.models.text_vocabulary_building import build_vocabulary
from hf_cws.models.tokenization import FEATURES

NETWORK_INPUTS = FEATURES[:3]


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(hf_cws.checkpoint_path())


@given(text=awkward_text)
def test_one_token_for_each_character(tokenizer, text):
    encoded = tokenizer(text, return_offsets_mapping=True)
    assert encoded["offset_mapping"][1:-1] == [(index, index + 1) for index in range(len(text))]
    assert {len(encoded[name]) for name in FEATURES} == {len(text) + 2}
    assert all(encoded["unigram_ids"][1:-1])


@pytest.mark.parametrize(
    ("first", "second"),
    [("臺灣的經濟發展", "台湾的经济发展"), ("「ＡＢ１２」，", "“ab34”,"), ("看著裡面", "看着里面")],
)
def test_folding_affects_lookup_only(tokenizer, first, second):
    one, other = tokenizer(first), tokenizer(second)
    assert [one[name] for name in NETWORK_INPUTS] == [other[name] for name in NETWORK_INPUTS]
    assert tokenizer.decode(one["input_ids"], skip_special_tokens=True) == first


def test_bigrams_and_lexicon_words_are_found_where_they_start():
    tokenizer = hf_cws.CharBigramTokenizer.from_corpus(["甲乙", "甲乙", "乙丙"], lexicon={"乙丙丁": (5, "n")})
    encoded = tokenizer("甲乙丙丁", add_special_tokens=False)
    assert encoded["bigram_ids"] == [1, 2, 0, 0]
    assert encoded["lexicon_ids"] == [0, (1 + 1 * 5 + 1) << 8, 0, 0]
    assert encoded["unigram_ids"][3] == 1  # Only the lexicon has it, so it has no vector of its own.


@pytest.mark.parametrize("words", [["我们", "研究", "生命"], list("我们研究生命")])
def test_split_words_reach_the_network_as_the_joined_text(tokenizer, words):
    split, joined = tokenizer(words, is_split_into_words=True), tokenizer("".join(words))
    assert [split[name] for name in NETWORK_INPUTS] == [joined[name] for name in NETWORK_INPUTS]
    assert split.word_ids()[1:-1] == [index for index, word in enumerate(words) for _ in word]


@pytest.mark.parametrize("side", ["left", "right"])
def test_collator_pads_like_the_tokenizer(side):
    tokenizer = tiny_tokenizer()
    tokenizer.padding_side = side
    texts = ["我们研究生命", "", "书"]
    rows = [dict(tokenizer(text)) | {"labels": [1] * (len(text) + 2)} for text in texts]
    batch = DataCollatorForTokenClassification(tokenizer)(rows)
    for name, values in tokenizer(texts, padding=True, return_tensors="pt").items():
        assert batch[name].tolist() == values.tolist()


def test_truncation_happens_only_on_request(tokenizer):
    text = "我们研究生命的起源" * 1000
    assert len(tokenizer(text, truncation=True)["bigram_ids"]) == len(text) + 2
    windows = tokenizer(text[:9], truncation=True, max_length=6, stride=1, return_overflowing_tokens=True)
    assert windows["unigram_ids"][1][1:-1] == tokenizer(text)["unigram_ids"][4:8]


def test_save_and_load(tmp_path):
    tokenizer = tiny_tokenizer()
    tokenizer.save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    assert isinstance(loaded, hf_cws.CharBigramTokenizer)
    assert dict(loaded("我們研究[UNK]😀😀")) == dict(tokenizer("我們研究[UNK]😀😀"))
    assert len(loaded("[UNK]😀😀")["input_ids"]) == 9


def test_a_grown_vocabulary_keeps_every_row():
    base = build_vocabulary(["甲乙丙"])
    grown = build_vocabulary(["丁丁丁甲"], base=base)
    old, new = (hf_cws.CharBigramTokenizer(vocabulary)("甲乙丙") for vocabulary in (base, grown))
    assert dict(old) == dict(new)
    assert (grown.sizes["vocab_size"], grown.sizes["bigram_vocab_size"]) == (base.sizes["vocab_size"] + 1, 5)


def test_bad_input(tokenizer):
    with pytest.raises(ValueError, match="no text pairs"):
        tokenizer("甲", "乙")
    with pytest.raises(TypeError, match="list of texts"):
        hf_cws.CharBigramTokenizer.from_corpus("甲乙")
    with pytest.raises(ValueError, match="lone surrogate"):
        tokenizer("甲\ud800")


HAN_RUNS = st.sampled_from(["研究生命的起源", "二十三", "三·五", "···", "百分之"])
mixed_text = st.lists(awkward_text.map(lambda text: text[:6]) | HAN_RUNS, max_size=6).map("".join)


@given(text=mixed_text)
def test_skipping_plain_runs_changes_no_verdict(text):
    codes, gaps = code_points(text), np.zeros(len(text), np.uint8)
    mark_gaps(codes.data, len(codes), character_kinds().data, gaps.data)
    assert rule_gaps(codes).tolist() == gaps.tolist()


@given(texts=st.lists(mixed_text, min_size=1, max_size=4), words=st.sampled_from([[], ["起源", "源\n研"]]))
def test_a_batch_gives_what_each_text_gives_alone(tokenizer, texts, words):
    tokenizer.user_words = words
    batch, alone = tokenizer(texts), [tokenizer(text) for text in texts]
    constraints = [tokenizer.constraints(text).tolist() for text in texts]
    tokenizer.user_words = []
    assert dict(batch) == {name: [row[name] for row in alone] for name in batch}
    shape = SHAPES - 1 << SHAPE_SHIFT
    assert [[value & ~shape for value in row[1:-1]] for row in batch["constraints"]] == constraints


@pytest.mark.parametrize("side", ["left", "right"])
def test_windows_of_split_words_keep_their_features(side):
    tokenizer, words = tiny_tokenizer(), ["我们", "研究", "自然科学", "的", "历史"]
    tokenizer.truncation_side = side
    whole = tokenizer(words, is_split_into_words=True)
    part = tokenizer(words, is_split_into_words=True, truncation=True, max_length=7)
    for name in FEATURES:
        assert part[name][1:-1] == (whole[name][1:6] if side == "right" else whole[name][-6:-1])
