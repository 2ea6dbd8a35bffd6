import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_cws.corpora import Sentence
from hf_cws.training.data.everyday import EverydayRules
from hf_cws.training.data.relabelling import with_everyday_words
from hf_cws.training.recipe import load_recipe

COUNTED = {
    "因此": (900, "c"),
    "一个": (900, "m"),
    "一种": (900, "m"),
    "不是": (900, "c"),
    "就是": (900, "d"),
    "社会主义": (900, "n"),
    "中国政府": (900, "nt"),
    "副部长": (3, "n"),
    "抓好": (900, "v"),
}
EDITED = {*COUNTED, "吸血", "服务", "虚拟"} - {"中国政府", "抓好"}
RULES = EverydayRules(COUNTED, EDITED, lambda text: text.translate(str.maketrans("會義個時", "会义个时")))


def tagged(text, spaces=""):
    words, tags = zip(*(pair.split("/") for pair in text.split()), strict=True)
    return Sentence(spaces.join(words), list(words), list(tags))


@pytest.mark.parametrize(
    ("gsd", "everyday"),
    [
        ("工程/NN 师/SFN", "工程师/NN"),
        ("青海/NNP 省/SFN", "青海省/NNP"),
        ("虚拟/JJ 化/SFV", "虚拟化/VV"),
        ("服务/VV 员/SFN 们/SFN", "服务员/NN 们/SFN"),
        ("王/NNP 世纲/NNP 欧阳/NNP 修/NNP", "王世纲/NNP 欧阳修/NNP"),
        ("1983/CD 年/NNB １０/CD 月/NNB 8/CD 時/NNB", "1983年/NN １０月/NN 8時/NN"),
        ("因/IN 此/PRD", "因此/RB"),
        ("社會/NN 主義/NN", "社會主義/NN"),
        ("一/CD 個/NNB 这/DT 种/NNB", "一個/CD 这种/DT"),
        ("不是/VC 很大/JJ", "不/RB 是/VC 很/RB 大/JJ"),
        ("看去/VV", "看/VV 去/VV"),
        ("400多/CD", "400/CD 多/CD"),
    ],
)
def test_words_are_regrouped(gsd, everyday):
    assert with_everyday_words(tagged(gsd), RULES) == tagged(everyday)


@pytest.mark.parametrize(
    "gsd",
    [
        "30/CD 年/NNB",
        "一/CD 种/NNB",
        "北京/NNP 上海/NNP",
        "中国/NNP 政府/NN",
        "副/PFA 部长/NN",
        "就是/VC 抓好/VV 吸血/VV 网红/NN",
        "冷冷/JJ 道/SFN",
    ],
)
def test_other_words_stay(gsd):
    assert with_everyday_words(tagged(gsd), RULES) == tagged(gsd)


def test_no_word_is_joined_across_a_space():
    sentence = tagged("1983/CD 年/NNB 工程/NN 师/SFN", " ")
    assert with_everyday_words(sentence, RULES) == sentence


@given(
    st.lists(
        st.tuples(
            st.text("一个不是很因此會3年多", min_size=1, max_size=3),
            st.sampled_from(["NN", "NNP", "NNB", "VV", "VC", "JJ", "RB", "CD", "SFN"]),
            st.sampled_from(["", "", " "]),
        ),
        min_size=1,
    )
)
def test_regrouping_keeps_the_text_and_its_spaces(parts):
    words, tags, _ = map(list, zip(*parts, strict=True))
    text = "".join(word + space for word, _, space in parts)
    result = with_everyday_words(Sentence(text, words, tags), RULES)
    assert len(result.pos) == len(result.words)
    for word in result.words:
        assert word
        assert text.lstrip().startswith(word)
        text = text.lstrip().removeprefix(word)
    assert not text.strip()


def test_a_recipe_labels_raw_text_and_regroups_it(tmp_path):
    pytest.importorskip("jieba")
    (raw := tmp_path / "raw.txt").write_text("因此他成為工程師。\n", encoding="utf-8")
    (word_list := tmp_path / "words.tsv").write_text("因此\n成为\n", encoding="utf-8")
    entry = {"path": str(raw), "segment_with": "tagger-gsd", "everyday_with": str(word_list)}
    (source,) = load_recipe("fine-tune", {"train": [entry]}).train
    assert source.sentences() == [tagged("因此/RB 他/PRP 成為/VV 工程師/NN 。/.")]


def test_regrouping_needs_tags(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("工程 师\n", encoding="utf-8")
    (source,) = load_recipe("fine-tune", {"train": [{"path": str(corpus), "everyday_with": "cc-cedict"}]}).train
    with pytest.raises(ValueError, match="XPOS"):
        source.sentences()
