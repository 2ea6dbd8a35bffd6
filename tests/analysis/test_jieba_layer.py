import copy
import inspect
import io
import pickle
from bisect import bisect

import pytest
from helpers import run_python
from hypothesis import given
from hypothesis import strategies as st

import hf_cws.jieba as jieba
from hf_cws import Segmenter
from hf_cws.analysis.word_weights import text_rank
from hf_cws.jieba import analyse, posseg

TEXTS = st.lists(st.sampled_from(["北京", "大学", "生", "的", "，", " ", "\r\n", "\n", "\u3000", "GPT-4", "😀"])).map(
    "".join
)
STORY = "火山喷发了。火山喷发以后，科学家观察火山，the 2023 科学家离开了小岛。"


@pytest.fixture
def tokenizer():
    return jieba.Tokenizer()


@pytest.fixture(scope="module")
def tagging(tagger):
    return jieba.Tokenizer(segmenter=tagger)


def test_every_way_to_import_works_without_heavy_libraries():
    code = """import sys
sys.modules.update(dict.fromkeys(["jieba", "torch", "datasets", "scipy", "pyarrow"]))
import hf_cws.jieba as jieba
import hf_cws.jieba.posseg as pseg
from hf_cws.jieba import analyse, posseg
from hf_cws.jieba.analyse import extract_tags
jieba.setLogLevel(20), jieba.enable_parallel(4), jieba.disable_parallel(), jieba.enable_paddle(), jieba.initialize()
assert jieba.posseg is pseg is posseg and jieba.analyse is analyse
assert extract_tags("火山的火山") == ["火山"]"""
    run_python("-c", code)


def test_calls_take_the_arguments_that_jiebas_do():
    theirs = pytest.importorskip("jieba")
    pairs = [
        (jieba, theirs, name) for name in ["cut", "cut_for_search", "tokenize", "add_word", "del_word", "suggest_freq"]
    ]
    pairs += [(jieba, theirs, name) for name in ["load_userdict", "set_dictionary", "initialize", "enable_parallel"]]
    pairs += [(posseg, pytest.importorskip("jieba.posseg"), name) for name in ("cut", "lcut")]
    pairs += [(analyse, pytest.importorskip("jieba.analyse"), name) for name in ("extract_tags", "textrank")]
    for *modules, name in pairs:
        ours, peer = (inspect.signature(getattr(module, name)).parameters.values() for module in modules)
        assert [(p.name, p.default) for p in ours if p.kind != p.KEYWORD_ONLY] == [(p.name, p.default) for p in peer], (
            name
        )


def test_cutting_gives_generators_and_keeps_whitespace():
    assert all(
        inspect.isgenerator(call("好")) for call in (jieba.cut, jieba.cut_for_search, jieba.tokenize, posseg.cut)
    )
    assert jieba.lcut(" 我们  学习\r\n") == [" ", "我们", " ", " ", "学习", "\r\n"]
    assert list(jieba.cut("我们学习".encode(), HMM=False)) == ["我们", "学习"]
    assert list(jieba.tokenize("我们 学习")) == [("我们", 0, 2), (" ", 2, 3), ("学习", 3, 5)]
    with pytest.raises(ValueError, match="gb18030"):
        jieba.lcut("我们".encode("gbk"))
    with pytest.raises(TypeError, match="float"):
        jieba.lcut(float("nan"))


@given(
    st.lists(st.sampled_from(["中华人民共和国", "科学院", "在", "http://a.bc/def/g-hi/", "自然语言处理"]), max_size=40)
)
def test_search_orders_each_words_terms_by_length_and_then_by_start(segmenter, parts):
    text = "".join(parts)
    starts = [token.start for token in segmenter.tokenize(text)]
    terms = [token[:3] for token in segmenter.tokenize(text, "search")]
    terms.sort(key=lambda term: (bisect(starts, term[1]), len(term[0]), term[1]))
    assert list(jieba.tokenize(text, "search")) == terms


def test_search_lists_a_word_after_its_parts_and_full_mode_lists_all_by_start():
    assert jieba.lcut_for_search("去科学院 看") == ["去", "科学", "学院", "科学院", " ", "看"]
    assert jieba.lcut("猫来到清华大学 GPT-4", cut_all=True) == [
        *("猫", "来到", "清华", "清华大学", "华大", "大学", " ", "GPT-4")
    ]


@given(TEXTS)
def test_no_mode_loses_text(tagging, text):
    words = jieba.lcut(text)
    assert "".join(words) == text == "".join(word for word, _ in posseg.POSTokenizer(tagging).cut(text))
    searched = list(jieba.tokenize(text, "search"))
    assert all(text[start:end] == word for word, start, end in searched)
    assert set(jieba.tokenize(text)) <= set(searched)
    assert [word for word, _, _ in searched] == jieba.lcut_for_search(text)
    everything = jieba.lcut(text, cut_all=True)
    assert set("".join(everything)) == set(text)
    assert {word for word in words if len(word) > 1} <= set(everything)


def test_words_are_added_and_deleted_in_one_tokenizer_only(tokenizer):
    before = jieba.lcut("我们学习知识")
    for blank in ("", "\n"):
        tokenizer.add_word(blank)
    tokenizer.add_word("学习知识", freq="10")
    assert tokenizer.lcut("我们学习知识") == pickle.loads(pickle.dumps(tokenizer.lcut))("我们学习知识") != before
    assert jieba.lcut("我们学习知识") == before
    tokenizer.del_word("学习知识")
    tokenizer.add_word("我们", 0)
    assert tokenizer.lcut("我们学习知识") == ["我", "们", "学习", "知识"]


def test_suggest_freq_changes_words_only_when_told_to_tune(tokenizer):
    assert tokenizer.suggest_freq(("学", "习")) == 0 < tokenizer.suggest_freq("新知识")
    assert tokenizer.lcut("学习新知识") == ["学习", "新", "知识"]
    tokenizer.suggest_freq(("学", "习"), True)
    tokenizer.suggest_freq("新知识", tune=True)
    assert tokenizer.lcut("学习新知识") == ["学", "习", "新知识"]


@pytest.mark.parametrize(
    "delete",
    [
        lambda tokenizer: tokenizer.del_word("科学"),
        lambda tokenizer: tokenizer.add_word("科学", 0),
        lambda tokenizer: tokenizer.suggest_freq(("科", "学"), True),
        lambda tokenizer: tokenizer.load_userdict(["科学 0"]),
    ],
)
def test_only_the_deleted_word_itself_is_split(tagger, delete):
    delete(tokenizer := jieba.Tokenizer(segmenter=copy.copy(tagger)))
    text, words = "科学家研究科学，文科学生", ["科学家", "研究", "科", "学", "，", "文科", "学生"]
    assert tokenizer.lcut(text) == [word for word, _ in posseg.POSTokenizer(tokenizer).cut(text)] == words
    assert list(tokenizer.tokenize(" 科学")) == [(" ", 0, 1), ("科", 1, 2), ("学", 2, 3)]
    assert tokenizer.lcut_for_search("科学院，科学") == ["学院", "科学院", "，", "科", "学"]
    assert tokenizer.lcut("科学院，科学", cut_all=True) == ["科学院", "学院", "，", "科", "学"]
    assert analyse.TFIDF(tokenizer=tokenizer).extract_tags("科学，火山") == ["火山"]
    tokenizer.suggest_freq(("科学", "家"), True)
    assert tokenizer.lcut("科学家") == ["科", "学", "家"]
    tokenizer.add_word("科学")
    assert tokenizer.lcut("科学家") == ["科学", "家"]
    tokenizer.load_userdict(["科学家"])
    assert tokenizer.lcut("科学家") == ["科学家"]


@given(TEXTS, st.lists(st.text("北京大学生的 ", max_size=4), max_size=4))
def test_deleting_words_loses_no_text(segmenter, text, deleted):
    tokenizer = jieba.Tokenizer(segmenter=segmenter)
    for word in deleted:
        tokenizer.del_word(word)
    words, terms = tokenizer.lcut(text), list(tokenizer.tokenize(text, "search"))
    assert "".join(words) == text
    assert {index for _, start, end in terms for index in range(start, end)} == set(range(len(text)))
    assert not {word for word in deleted if len(word) > 1} & {*words, *tokenizer.lcut(text, cut_all=True)}


def test_latin_words_are_eng_wherever_they_stand(tagging):
    assert dict(posseg.POSTokenizer(tagging).cut("3.5% abc 123"))["abc"] == "eng"


def test_a_dictionary_is_a_path_an_open_file_or_lines(tmp_path):
    content = "\ufeff学习知识 3 nz\r\n\r\n我们 0\r\n"
    (path := tmp_path / "words.txt").write_bytes(content.encode())
    for source in (path, str(path), io.BytesIO(content.encode()), io.StringIO(content), content.split("\n")):
        tokenizer = jieba.Tokenizer()
        tokenizer.load_userdict(source)
        assert tokenizer.lcut("我们学习知识") == ["我", "们", "学习知识"]
    assert jieba.Tokenizer(path).lcut("学习知识") == ["学习知识"]


@pytest.mark.parametrize("model", ["tagger-small", "tagger-gsd"])
def test_flags_are_jiebas_with_any_model_and_a_users_tags_stay(tokenizer, model):
    tokenizer.add_word("云计算", tag="TERM")
    tokenizer.suggest_freq("云计算", tune=True)
    tokenizer.set_segmenter(Segmenter.from_pretrained(model))
    pairs = posseg.POSTokenizer(tokenizer).lcut("他买了老师的书， Python和云计算")
    assert " ".join(item.flag for item in pairs) == "r v ul n uj n x x eng c TERM"
    assert (str(pairs[0]), repr(pairs[0]), tuple(pairs[0])) == ("他/r", "pair('他', 'r')", ("他", "r"))
    assert pairs[0] in {posseg.pair("他", "r")}


def test_extract_tags_uses_a_users_idf_and_stop_words(tokenizer, tmp_path):
    extractor = analyse.TFIDF(tokenizer=tokenizer)
    assert extractor.extract_tags(STORY, 1) == ["火山"]
    assert not {"the", "2023", "以后"} & set(extractor.extract_tags(STORY, None))
    (tmp_path / "idf.txt").write_bytes("\ufeff火山 1\r\n海岛\t9\r\n\r\n海洋 4\r\n".encode())
    (tmp_path / "stop.txt").write_bytes("\ufeff喷发 \r\n".encode())
    extractor.set_idf_path(tmp_path / "idf.txt")
    extractor.set_stop_words(tmp_path / "stop.txt")
    found = extractor.extract_tags("火山喷发，火山，海岛，冰川", withWeight=True)
    assert found == [("海岛", 9 / 4), ("冰川", 4 / 4), ("火山", 2 / 4)]
    (tmp_path / "idf.txt").write_text("火山 1\n海岛 nan\n", encoding="utf-8")
    with pytest.raises(ValueError, match="line 2"):
        extractor.set_idf_path(tmp_path / "idf.txt")


@pytest.mark.parametrize("kind", [analyse.TFIDF, analyse.TextRank])
def test_flags_filter_keywords(tagging, kind):
    extract = kind(tokenizer=tagging).extract_tags
    assert set(extract(STORY, allowPOS=("n",))) == set(extract(STORY, allowPOS="n")) == {"火山", "科学家", "小岛"}
    assert extract(STORY, allowPOS="n, v") == extract(STORY, allowPOS=["n", "v"])
    ((best, weight),) = extract(STORY, 1, withWeight=True, allowPOS=["n", "v"], withFlag=True)
    assert (best.word, best.flag) == ("火山", "n")
    assert weight > 0
    assert extract("", allowPOS=["n"]) == []


def test_text_rank_of_a_star():
    # The centre's rank c and a leaf's rank r solve c = 0.15 + 0.85 * 2 * r and r = 0.15 + 0.85 * c / 2.
    ranks = text_rank(["左", "中", "右", None, "孤"], window=2)
    assert ranks == pytest.approx({"中": 1, "左": 0.5278, "右": 0.5278}, abs=0.02)
