import pytest
from helpers import PROSE, awkward_text, random_model
from hypothesis import given
from hypothesis import strategies as st

import hf_cws
from hf_cws import Segmenter

search_text = st.lists(awkward_text | st.sampled_from(["中华人民共和国", "计算机", "GPT-4o"]), max_size=3).map("".join)


def test_inner_words_come_from_the_lexicon_and_the_user():
    own = Segmenter.from_pretrained(user_words=["中国科学院计算所", "学院计"])
    words = own.cut_for_search("在中国科学院计算所")
    assert words[:3] == ["在", "中国", "中国科学院计算所"]
    assert {"科学", "科学院", "学院", "计算", "学院计"} <= set(words)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("GPT-4", ["GPT", "GPT-4"]),
        ("iPhone15", ["iPhone", "iPhone15", "15"]),
        ("SN-2023-001", ["SN", "SN-2023-001", "2023-001"]),
        ("max_length", ["max", "max_length", "length"]),
        ("12.5%", ["12.5", "12.5%"]),
        ("de\u0301ja\u0300-vu", ["de\u0301ja\u0300", "de\u0301ja\u0300-vu", "vu"]),
        *((whole, [whole]) for whole in ("2023-06-18", "2023/6/8", "R&D", "AT&T", "don't", "2.8.1", "08:15:30")),
    ],
)
def test_the_parts_of_codes(bundled, text, terms):
    assert bundled.cut_for_search(f"“{text}”")[1:-1] == terms


@pytest.mark.parametrize(("query", "word"), [("2007", "2007年"), ("莫里森", "托妮·莫里森"), ("鹤鲲", "庞鹤鲲")])
def test_part_of_a_word_finds_it(query, word):
    assert query in Segmenter.from_pretrained(user_words=[word]).cut_for_search(f"关于{word}的书")


@given(text=st.sampled_from(PROSE), start=st.integers(0, 20), size=st.integers(3, 25))
def test_a_word_cut_alone_finds_the_text_that_holds_it(bundled, text, start, size):
    text = text[start : start + size]
    indexed = set(bundled.cut_for_search(text))
    assert all(set(bundled.cut_for_search(word)) <= indexed for word in bundled.cut(text) if len(word) > 2)


@given(text=search_text)
def test_terms_are_ordered_slices_that_include_the_words(bundled, text):
    tokens = bundled.tokenize(text, mode="search")
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert [token[1:3] for token in tokens] == sorted({token[1:3] for token in tokens})
    assert set(bundled.tokenize(text)) <= set(tokens)
    assert bundled.cut_for_search(text) == [token.text for token in tokens] == bundled.cut_batch([text], "search")[0]


def test_a_text_may_have_many_more_terms_than_characters():
    own, text = Segmenter.from_pretrained(user_words=["哈" * size for size in range(2, 31)]), "哈" * 30
    terms = [text[start:end] for start in range(30) for end in range(start + 2, 31)]
    assert own.cut_for_search(text) == terms
    assert b"".join(own._cut_lines(text + "\n", mode="search")).decode() == " ".join(terms) + "\n"


def test_a_model_without_a_lexicon_borrows_one(tmp_path):
    tokenizer = hf_cws.CharBigramTokenizer.from_corpus(["甲乙"])
    random_model("dcn", tokenizer).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    own = Segmenter.from_pretrained(tmp_path)
    own.add_word("图书馆长", force=True)
    assert "图书馆" in own.cut_for_search("图书馆长")


def test_lexicon_spans_ignore_the_context(segmenter):
    assert {(0, 2), (0, 3), (2, 4)} <= set(segmenter.lexicon_spans("研究生命 "))
    assert segmenter.lexicon_spans(" ") == []
