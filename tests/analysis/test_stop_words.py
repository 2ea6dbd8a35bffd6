import pytest

from hf_cws.analysis.stop_words import is_content


@pytest.mark.parametrize(
    "word", ["的", "我们", "我們", "這裡", "這裏", "嘅", "the", "The", "，", "……", "😀", "①", " ", ""]
)
def test_function_words_and_signs_are_not_content(word):
    assert not is_content(word)


@pytest.mark.parametrize("word", ["学习", "學習", "猫", "𠮷", "〇", "不", "没有", "IT", "A", "C++", "3.5%", "２０２３"])
def test_other_words_and_negations_are_content(word):
    assert is_content(word)
