"""What holds for any text, in Segmenter and the pipeline alike."""

from itertools import pairwise

import pytest
import regex
from helpers import PROSE, awkward_text
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_cws.models.text_characters import CODE_POINTS, SPACE, character_kinds
from hf_cws.models.text_rules import CUT, FREE

# The word under test is between bars.
WHOLE = [
    "详见|https://example.org/a_(b)/c.html?x=1&y=%E4#top|里的说明",
    "（见|http://example.org/a|）",
    "(see |http://example.org/a|).",
    "打开|www.example.org|，然后登录",
    "代码在|example.org/team/repo|上",
    "网址是|ｈｔｔｐ：／／ｅｘａｍｐｌｅ．ｃｎ／ａ|。",
    "请发到|first.last+tag@mail.example.org|。",
    "邮箱|12-34@example.cn|有效",
    "邮箱|ａｂ＠ｅｘａｍｐｌｅ．ｃｎ|有效",
    "增长了|0.25%|左右",
    "增长了|１２．５％|左右",
    "增长了|８６·３％|左右",
    "总计|1,234,567.89|。",
    "升级到|v2.10.3|以后",
    "升级到|1.0.0-beta.2|以后",
    "升级到|10.15.7|以后",
    "他说|don't|就走了",
    "感染|COVID-19|以后",
    "他于|1999-12-31|出生",
    "截至|2024/1/5|，共三人",
    "时间|2024-03-09T08:15|左右",
    "|２０２４－０３－０９|发布",
    "投入|R&D|的经费",
    "收购|AT&T|的传闻",
    "变量|max_length|太大",
    "我会|C++|和别的",
    "法语|déjà|很常见",
    "法语|de\u0301ja\u0300|很常见",
    "全角|Ｐｙｔｈｏｎ|也行",
    "韩语|안녕하세요|是问候",
    "阿拉伯语|مرحبا|是问候",
    "印地语|नमस्ते|是问候",
    "好|👩🏽‍💻|好",
    "😀|😀|😀",
    "🇨🇳|🇯🇵|🇰🇷",
    "第|1️⃣|2️⃣步",
    "爱|❤️|你",
    "旗|🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f|子",
    "他说|“|你好”",
    "读《|红楼梦|》",
    "a|(|b)",
    "日志|\0|恢复",
    "词表里的[|UNK|]符号",
]


def check_nothing_is_lost(text, words, edges):
    assert "".join(words) == "".join(text.split())
    assert [text[start:end] for start, end in edges] == words
    assert all(words)
    assert all(left[1] <= right[0] for left, right in pairwise(edges))


@pytest.mark.parametrize("case", WHOLE)
def test_word_comes_out_whole(bundled, pipe, case):
    before, word, after = case.split("|")
    text, span = before + word + after, (len(before), len(before) + len(word))
    assert span in [(token.start, token.end) for token in bundled.tokenize(text)]
    assert span in [(entity["start"], entity["end"]) for entity in pipe(text)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", []),
        (" \t\u3000\n", []),
        ("17 2.5\u3000308", ["17", "2.5", "308"]),
        ("1,2,3", ["1", ",", "2", ",", "3"]),
        ("100，200", ["100", "，", "200"]),
        ("http://a.cn,http://b.cn", ["http://a.cn", ",", "http://b.cn"]),
        ("Hello, world.", ["Hello", ",", "world", "."]),
        ("@abc", ["@", "abc"]),
        ("a=1&b", ["a", "=", "1", "&", "b"]),
        ("茶&酒", ["茶", "&", "酒"]),
    ],
)
def test_exact_result(bundled, text, words):
    assert bundled.cut(text) == words


@given(text=awkward_text | st.text(st.characters() | st.integers(0xD800, 0xDFFF).map(chr)))
def test_segmenter_loses_nothing(bundled, text):
    tokens = bundled.tokenize(text)
    check_nothing_is_lost(text, [token.text for token in tokens], [(token.start, token.end) for token in tokens])
    assert bundled.cut(text) == [token.text for token in tokens]


@settings(max_examples=60)
@given(text=awkward_text)
def test_pipeline_loses_nothing(pipe, text):
    entities = pipe(text)
    check_nothing_is_lost(text, [e["word"] for e in entities], [(e["start"], e["end"]) for e in entities])


@settings(max_examples=600)
@given(text=awkward_text)
def test_grapheme_clusters_are_never_split(bundled, text):
    edges = {edge for token in bundled.tokenize(text) for edge in (token.start, token.end)}
    for cluster in regex.finditer(r"\X", text):
        if not any(map(str.isspace, cluster[0])):
            assert edges.isdisjoint(range(cluster.start() + 1, cluster.end()))


@given(
    word=st.from_regex(r"[A-Za-zÀ-Öа-я]{3,12}|[0-9]{1,3}(,[0-9]{3})*(\.[0-9]{1,3})?%", fullmatch=True),
    text=st.sampled_from(PROSE[:2]),
    at=st.integers(0, 20),
)
def test_latin_words_and_percentages_are_words_anywhere(bundled, word, text, at):
    assert word in bundled.cut(text[:at] + word + text[at:])


@given(texts=st.lists(awkward_text, max_size=6))
def test_batch_equals_single_calls(bundled, texts):
    assert bundled.cut_batch(texts) == [bundled.cut(text) for text in texts]


def test_result_does_not_depend_on_where_windows_fall(bundled):
    text = "".join(PROSE) * 3
    expected = [(token.text, token.pos) for token in bundled.tokenize(" " * 40 + text)]
    for shift in range(41, 300, 3):
        assert [(token.text, token.pos) for token in bundled.tokenize(" " * shift + text)] == expected


@pytest.mark.parametrize("unit", ["a.", "=", "a+", "a@", "1,", "http://(", "\u0301", "🇨", "的", "👨\u200d"])
def test_hostile_runs_come_back_whole(bundled, unit):
    assert "".join(bundled.cut(unit * 50_000)) == unit * 50_000


@pytest.mark.parametrize(
    ("text", "verdicts"), [("二．五", [CUT, FREE, FREE]), ("廿％的", [CUT, FREE, CUT]), ("二．好", [CUT, CUT, CUT])]
)
def test_numbers_in_han_numerals_are_left_to_the_model(pipe, text, verdicts):
    assert pipe.tokenizer.constraints(text).tolist() == verdicts


def test_whitespace_is_what_python_calls_whitespace():
    assert (character_kinds() == SPACE).tolist() == [chr(code).isspace() for code in range(CODE_POINTS)]
