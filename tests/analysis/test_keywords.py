from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_cws import Segmenter
from hf_cws.analysis.keywords import SCORER_FILE, keywords
from hf_cws.analysis.phrases import Phrases
from hf_cws.analysis.rarity import rarity_of
from hf_cws.analysis.scorer import load_scorer
from hf_cws.locating import bundled_names

ARTICLE = (
    "城市轨道交通的客流预测\n"
    "城市轨道交通是大城市的主要出行方式，客流预测是安排列车的基础。我们在2023年6月收集了三条线路的刷卡数据，"
    "并用神经网络进行客流预测。结果表明，神经网络的误差比传统方法低12%，可以用于城市轨道交通的日常调度。"
)
PIECES = ["神经", "网络", "客流", "预测", "的", "，", " ", "\n", "GPU", "deep", "3", "年", "😀", "臺灣", "\ud800", "很"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@pytest.mark.parametrize("model", bundled_names())
def test_every_model_finds_the_phrases_that_a_text_is_about(model):
    found = dict(keywords(Segmenter.from_pretrained(model), ARTICLE, 8))
    assert len(found) == 8
    assert set(list(found)[:2]) == {"客流预测", "城市轨道交通"}
    assert "神经网络" in found


def test_traditional_script_is_counted_like_simplified(segmenter):
    assert rarity_of("問題") == rarity_of("问题")
    assert rarity_of("问题").idf < rarity_of("轨道").idf < rarity_of("没见过的词").idf
    assert "神經網路" in dict(keywords(segmenter, "神經網路是一種模型，我們用神經網路來預測天氣。", 2))


def test_numbers_dates_and_addresses_are_no_keywords(bundled):
    text = "会议在2023年6月24日召开，24日的议程见https://example.com/a，来信寄help@example.org。" * 3
    phrases = "".join(dict(keywords(bundled, text, None)))
    assert "议程" in phrases
    assert not any(map(str.isascii, phrases))


def test_no_phrase_starts_with_a_measure_word(tagger):
    assert Phrases(tagger, "三条线路").described()[0] == ["线路"]


def test_a_space_lies_inside_a_phrase_only_beside_latin_text(segmenter):
    phrases, _ = Phrases(segmenter, "machine learning，Python 语言，苹果 香蕉\n葡萄\tdata").described()
    assert {phrase for phrase in phrases if len(phrase.split()) > 1} == {"machine learning", "Python 语言"}


def test_in_a_long_text_the_most_frequent_term_leads(segmenter):
    text = "这是火山。" * 20 + "这是冰川。" * 2000 + "这是火山。" * 20
    (first, _), *others = keywords(segmenter, text, 4)
    assert first == "冰川"
    assert "火山" in dict(others)


def test_a_users_stop_words_and_dictionary_count():
    segmenter = Segmenter.from_pretrained(user_words=["美的空调"])
    assert not any("预测" in phrase for phrase, _ in keywords(segmenter, ARTICLE, None, stop_words=["预测"]))
    assert keywords(segmenter, "我买了美的空调。", 1)[0][0] == "美的空调"


def test_the_kernel_scores_as_the_fitted_scorer_does(bundled):
    phrases, features = Phrases(bundled, ARTICLE).described()
    expected = dict(zip(phrases, 1 / (1 + np.exp(-load_scorer(SCORER_FILE).log_odds(features))), strict=True))
    found = dict(keywords(bundled, ARTICLE, None))
    assert found == pytest.approx({phrase: expected[phrase] for phrase in found}, abs=1e-5)
    assert next(iter(found)) == max(expected, key=expected.get)


@given(TEXTS, st.integers(1, 6))
def test_keywords_are_distinct_pieces_of_the_text_in_order_of_weight(segmenter, text, top):
    found = keywords(segmenter, text, None)
    weights = [weight for _, weight in found]
    assert weights == sorted(weights, reverse=True)
    assert all(phrase in text and phrase == phrase.strip() and 0 <= weight <= 1 for phrase, weight in found)
    assert set(Counter(phrase for phrase, _ in found).values()) <= {1}
    assert keywords(segmenter, text, top) == found[:top]


@pytest.mark.parametrize(
    ("arguments", "options", "error"),
    [((["文本"],), {}, TypeError), (("文本", 0), {}, ValueError), (("文本",), {"stop_words": "的了"}, TypeError)],
)
def test_bad_arguments_are_refused(segmenter, arguments, options, error):
    with pytest.raises(error):
        keywords(segmenter, *arguments, **options)
