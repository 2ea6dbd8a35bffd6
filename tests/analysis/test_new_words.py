import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import PROSE, awkward_text
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_cws import Segmenter
from hf_cws.analysis import new_words, string_counts
from hf_cws.analysis.new_words import count_strings, find_words
from hf_cws.analysis.string_counts import OCCURRENCES
from hf_cws.locating import bundled_names
from hf_cws.models.text_characters import from_code_points

NAMES = ["岚墨渊", "霜翎鸢"]
FRAMES = [
    "{}也来了。",
    "大家都说，{}已经离开这里。",
    "我们昨天看见{}站在桥上。",
    "老师把书交给{}，然后走了。",
    "如果{}不来，会议就取消。",
    "他和{}讨论过这个问题。",
    "没有人知道{}的名字。",
    "这时{}忽然笑起来。",
]
STORY = [frame.format(name) for name in NAMES for frame in FRAMES] + [FRAMES[0].format(NAMES[0]), *PROSE]


def counted(counts):
    return {
        from_code_points(codes): sums[OCCURRENCES]
        for strings in counts.by_length.values()
        for codes, sums in zip(strings.codes, strings.sums, strict=True)
    }


@pytest.mark.parametrize("model", bundled_names())
def test_recurring_names_are_found_and_then_cut_whole(model):
    segmenter = Segmenter.from_pretrained(model)
    found = find_words(segmenter, iter(STORY))
    assert found == [("岚墨渊", 9), ("霜翎鸢", 8)]
    segmenter.load_user_words([word for word, _ in found])
    assert sum(word in NAMES for words in segmenter.cut_batch(STORY) for word in words) >= 16
    assert find_words(segmenter, STORY) == []


def test_a_frequent_fragment_of_longer_words_is_no_word(segmenter):
    texts = [frame.format(name) for frame in FRAMES for name in ["乌克兰", "奥克兰"] * 20]
    assert "克兰" not in dict(find_words(segmenter, [*texts, *(frame.format("克兰") for frame in FRAMES)]))


def test_ordinary_phrases_are_no_words(bundled):
    texts = [frame.format(phrase) for frame in FRAMES for phrase in ("他不知道", "一次")]
    assert {"他不知道", "不知道", "一次"}.isdisjoint(dict(find_words(bundled, texts)))


def test_a_name_with_a_title_is_no_word(segmenter):
    assert "岚墨将军" not in dict(find_words(segmenter, [frame.format("岚墨将军") for frame in FRAMES]))


def test_blocks_do_not_change_what_is_found(segmenter, monkeypatch):
    expected = find_words(segmenter, STORY)
    monkeypatch.setattr(new_words, "BLOCK_LENGTH", 200)
    assert find_words(segmenter, STORY) == find_words(segmenter, ["".join(STORY)]) == expected != []


def test_a_series_may_have_missing_values_and_a_bar_may_be_asked_for(segmenter, capsys):
    assert find_words(segmenter, pd.Series([None, *STORY]), min_count=9) == [("岚墨渊", 9)]
    assert capsys.readouterr().err == ""
    assert find_words(segmenter, [], progress=True) == []
    assert "texts" in capsys.readouterr().err


@settings(max_examples=25)
@given(st.lists(awkward_text | st.sampled_from([*STORY, "哈" * 20, "\ud800"]), max_size=8))
def test_counts_are_those_of_the_texts(segmenter, texts):
    joined = "\n".join(texts)
    for string, count in counted(count_strings(segmenter, texts)).items():
        assert count == sum(joined.startswith(string, start) for start in range(len(joined)))
    assert all(word in joined and word.split() == [word] for word, _ in find_words(segmenter, texts, min_count=2))


def test_an_endless_variety_of_text_takes_no_more_memory_and_keeps_what_recurs(segmenter, monkeypatch):
    monkeypatch.setattr(new_words, "BLOCK_LENGTH", 5000)
    monkeypatch.setattr(string_counts, "MOST_STRINGS", 300)
    generator, peaks = random.Random(0), []

    def noise(blocks):
        for _ in range(blocks):
            yield from STORY
            yield from_code_points(np.array(generator.choices(range(0x4E00, 0x9FA5), k=5000)))

    for blocks in (2, 8):
        tracemalloc.start()
        counts = count_strings(segmenter, noise(blocks))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 200_000
    assert max(len(strings.keys) for strings in counts.by_length.values()) == 300
    assert counted(counts)["岚墨渊"] == 8 * 9


@pytest.mark.parametrize(
    ("texts", "options", "error"),
    [
        ("一段文字", {}, TypeError),
        ([b"bytes"], {}, TypeError),
        (pd.DataFrame({"text": STORY}), {}, TypeError),
        (STORY, {"min_count": 1}, ValueError),
    ],
)
def test_bad_arguments_are_refused(segmenter, texts, options, error):
    with pytest.raises(error):
        find_words(segmenter, texts, **options)
