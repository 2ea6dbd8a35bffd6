"""What people expect of the bundled PKU models on sight. Brackets mark what must be one word."""

import re

import pytest

from hf_cws import Segmenter

NAMES = [
    "[刘慈欣]写了很多小说",
    "[屠呦呦]获得了大奖",
    "记者采访了[谷爱凌]",
    "[张无忌]叹了口气",
    "[欧阳锋]冷笑一声",
    "[林黛玉]哭了起来",
    "[赵丽颖]和[杨幂]是演员",
    "[萧炎]点了点头",
    "[郭台銘]出席會議",
    "[梁朝偉]主演這部電影",
    "请[李思远]到办公室来",
    "我和[周子涵]去看电影",
    "[欧阳娜娜]参加了活动",
    "[陆雪琳]转过身来",
]
TODAYS_WORDS = [
    "大家都在[吐槽]这部剧",
    "请[扫码]付款",
    "她的[颜值]很高",
    "[网约车]司机很辛苦",
    "[区块链]技术发展很快",
    "她在[小红书]发笔记",
    "屏幕上全是[弹幕]",
    "这个人是[杠精]",
    "别[炫富]了",
    "他每天吃[二甲双胍]",
    "医生开了[布洛芬]和[奥美拉唑]",
    "她得了[荨麻疹]",
    "搭[捷運]去上班",
    "我用[悠遊卡]付錢",
    "這台[筆電]很輕",
]


def text_and_words(marked):
    return re.sub(r"[\[\]]", "", marked) + "。", re.findall(r"\[(.*?)\]", marked)


@pytest.mark.parametrize("marked", NAMES)
def test_a_name_is_one_word_and_tagged_as_a_name(bundled, marked):
    text, names = text_and_words(marked)
    assert set(names) <= set(bundled.cut(text))
    assert {(name, "nr") for name in names} <= set(bundled.tag(text))


@pytest.mark.parametrize("marked", TODAYS_WORDS)
def test_todays_words_stay_whole(bundled, marked):
    text, words = text_and_words(marked)
    assert set(words) <= set(bundled.cut(text))


def test_the_bakeoffs_standard_splits_a_surname_off(name):
    pku = Segmenter.from_pretrained(name, standard="pku")
    assert pku.tag("请李思远到办公室来")[1:3] == [("李", "nr"), ("思远", "nr")]


@pytest.mark.parametrize(("text", "letter"), [("选项C是对的", "C"), ("把A和B加起来", "A"), ("答案D不正确", "D")])
def test_a_lone_letter_is_a_word(bundled, text, letter):
    assert (letter, "nx") in bundled.tag(text)
