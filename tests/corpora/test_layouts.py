"""Each layout is read rightly or refused; none passes for `words`."""

import json

import pytest
from datasets import ClassLabel, Dataset, List
from helpers import LEXICON, PROSE
from hypothesis import given
from hypothesis import strategies as st

from hf_cws.corpora import Sentence, load_corpus
from hf_cws.corpora.formats import read_file, read_predictions

ROWS = [[("学生", "n"), ("看", "v"), ("小说", "n"), ("。", "w")], [("北京", "ns"), ("下雨", "v"), ("了", "y")]]
WORD_ROWS, TAG_ROWS = ([[pair[side] for pair in row] for row in ROWS] for side in (0, 1))


def tokens(template, between="\n", after="\n\n"):
    def fill(i, w, t):
        return template.format(i=i, w=w, t=t, e="B-LOC" if t == "ns" else "O")

    return "".join(between.join(fill(i, *pair) for i, pair in enumerate(row, 1)) + after for row in ROWS)


def inline(template, between=" "):
    return tokens(template, between, "\n")


def characters(template, between="\n", after="\n\n"):
    def fill(word, tag):
        entities = ["B-LOC", "I-LOC"] if tag == "ns" else "OO"
        labels = zip(word, "BE" if word[1:] else "S", entities, strict=False)
        return [template.format(c=c, p=p, e=e, bare=e[0], t=tag, n=int(p == "E")) for c, p, e in labels]

    return "".join(between.join(part for pair in row for part in fill(*pair)) + after for row in ROWS)


def sentences(template):
    def fill(i, w, t):
        return template.format(i=i, w=" ".join(w), t=" ".join(t), raw="".join(w), listed=w)

    return "".join(fill(i, *pair) + "\n" for i, pair in enumerate(zip(WORD_ROWS, TAG_ROWS, strict=True), 1))


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


OBJECTS = [{"tokens": words, "xpos": tags} for words, tags in zip(WORD_ROWS, TAG_ROWS, strict=True)]
TAGGED = {
    "CoNLL-X": tokens("{i}\t{w}\t{w}\tX\t{t}\t_\t0\tHED\t_\t_"),
    "CoNLL-X with spaces": tokens("{i} {w} _ {t} {t} _ 0 HED _ _"),
    "CoNLL-X with 8 columns": tokens("{i}\t{w}\t{w}\t{t}\t{t}\t_\t0\t核心成分"),
    "CoNLL 2009": tokens("{i}\t{w}\t{w}\t{w}\t{t}\tX\t_\t_\t0\t0\tROOT\tROOT\t_\t_\tA0"),
    "CoNLL 2012": "#begin document (a); part 0\n" + tokens("nw/a 0 {i} {w} {t} (NP*) - - - - * -") + "#end document\n",
    "CoNLL 2003": "-DOCSTART- -X- O O\n\n" + tokens("{w} {t} B-NP {e}"),
    "word and tag": tokens("{w}\t{t}"),
    "word and tag under a header": "word\tpos\n" + tokens("{w}\t{t}"),
    "a printed list": "".join(f"[{line}]\n" for line in inline("{w}/{t}", ", ").splitlines()),
    "tag and word": tokens("{t} {w}"),
    "number, word and tag": tokens("{i} {w} {t}"),
    "word, tag and entity": tokens("{w} {t} {e}"),
    "word, entity and tag": tokens("{w} {e} {t}"),
    "word, tag and head": tokens("{w}\t{t}\t0\tROOT"),
    "hash": inline("{w}#{t}"),
    "readings": inline("{w}/{t}").replace("看", "看{kan4}").replace("小说", "小{xiao3}说{shuo1}"),
    "characters inline": characters("{c}/{p}-{t}", " ", "\n"),
    "trees": "".join(f"( (IP (-NONE- *pro*) {line}))\n" for line in inline("({t} {w})").splitlines()),
    "trees in SGML": "".join(f"<S ID=1>\n(IP\n{tree})\n</S>\n" for tree in tokens("  ({t} {w})").split("\n\n")[:2]),
    "JSON Lines": json_lines(OBJECTS),
    "JSON Lines of pairs": json_lines(ROWS),
    "our JSON Lines": json_lines({"tokens": [{"text": w, "pos": t} for w, t in row]} for row in ROWS),
    "JSON array": json.dumps(OBJECTS, indent=1),
    "CSV": "id,Words,pos\n" + sentences("{i},{w},{t}"),
    "CSV with semicolons": '"words";"pos"\n' + sentences('"{w}";"{t}"'),
    "CSV under a title": "sep=,\n语料,,\n,,\nid,words,pos\n" + sentences("{i},{w},{t}"),
    "TSV": "text\ttokens\tpos\n" + sentences("{raw}\t{w}\t{t}"),
}
UNTAGGED = {
    "words outside entities": inline("{w}/o"),
    "a word a line": tokens("{w}"),
    "number and word": tokens("{i}\t{w}"),
    "word and entity": tokens("{w}\t{e}"),
    "word and phrase": tokens("{w}\tB-NP"),
    "character, position and entity": characters("{c} {p} {e}"),
    "character, entity and position": characters("{c} {e} {p}"),
    "characters with a constant": characters("{c} {p}-SEG"),
    "characters inline": characters("{c}/{p}", " ", "\n"),
    "entities inline": inline("{w}/{e}"),
    "line ids": sentences("19980101-01-001-00{i}  {w}"),
    **{f"between words: {mark!r}": inline("{w}", mark) for mark in ("|", " | ", "/", "/ ", " / ", "\t", "\u3000")},
    "JSON Lines of lists": json_lines(WORD_ROWS),
    "JSON array of lists": json.dumps(WORD_ROWS),
    "JSON characters": json_lines(
        {"tokens": [*"".join(row)], "labels": [*labels]}
        for row, labels in zip(WORD_ROWS, ["BESBES", "BEBES"], strict=True)
    ),
    "pandas": ",words\n" + sentences('{i},"{listed}"'),
}
REFUSED = {
    "entities": (characters("{c}\t{e}"), "no word boundaries"),
    "entities with a slip": (characters("{c}\t{e}") * 9 + "明天\tO\n", "no word boundaries"),
    **{f"{mark} between words": (inline("{w}", f" {mark} ") * 3, "between most of") for mark in (",", "|||", "<sep>")},
    "tags on lines of their own": (sentences("{w}\n{t}"), "a line of labels"),
    "word/tag on each line": (tokens("{w}/{t}") * 6, "one word in each sentence"),
    "entities without types": (characters("{c} {bare}"), "no word boundaries"),
    "entities with offsets": (characters("{c}{n}\t{e}"), "no word boundaries"),
    "entities inline": (characters("{c}/{e}", " ", "\n"), "no word boundaries"),
    "entities in JSON": (json_lines([{"tokens": [*"去北京"], "ner_tags": ["O", "B-LOC", "I-LOC"]}]), "no word bound"),
    "entities in runs": ("我们明天一起去/o 北京/ns 参观历史博物馆，然后回家。/o\n", "inside most of its words"),
    "characters and numbers": (characters("{c} {n}"), "number or a label"),
    "characters alone": (characters("{c}", " ", "\n") * 5, "single characters"),
    "a character a line": (characters("{c}") * 5, "single characters"),
    "characters, then labels": ("学 生 看 书\tB E S S\n", "several columns"),
    "raw": ("\n".join(PROSE), "inside most of its words"),
    "raw with blank lines": (sentences("{raw}\n"), "no spaces"),
    "raw headlines": ("今日要闻 多地迎来入冬首场降雪\n专家提醒 出行注意防寒保暖\n", "not split into words"),
    "a word list": ("学生\n小说\n北京\n", "no spaces"),
    "a dictionary": ("学生 12 n\n小说 7 n\n北京 30 ns\n", "number or a label"),
    "a dictionary of tags": ("学生 n\n小说 n\n北京 ns\n", "dictionary"),
    "a dictionary with gaps": ("学生\t\n小说\t7\n" * 5, "dictionary"),
    "a dictionary with several tags": ("学生\tn\t3\n小说\tn\t5\tv\t1\n", "dictionary"),
    "a word and a Chinese tag": ("".join(f"{word}\t名词\n" for word in LEXICON), "its class"),
    "commas": (inline("{w}", ","), "no spaces"),
    "commas and spaces": (inline("{w}", ", "), "quotes or cells"),
    "Python lists": (sentences("{listed}"), "inside most of its words"),
    "tags in brackets": (inline("{w}({t})"), "inside most of its words"),
    "tags after a bar": (inline("{w}|{t}"), "inside most of its words"),
    "tags in Chinese": (inline("{w}/名词"), "inside most of its words"),
    "tags after a space": (inline("{w} {t}"), "label after each word"),
    "tags with nothing between": (inline("{w}{t}") * 2, "label joined"),
    "tags and bars": (inline("{w}/{t}", "|"), "expected|inside most"),
    "tags on some lines": (sentences("{w}") * 3 + inline("{w}/{t}"), "some lines only"),
    "a class and a tab": (sentences("体育\t{w}"), "several columns"),
    "a class and a space": (sentences("__label__a {w}") * 2, "number or a label"),
    "CSV without a header": (sentences("{i},{w}"), "quotes or cells"),
    "CSV of raw text": ("id,review\n" + sentences("{i},{raw}"), "needs a 'words'"),
    "CSV with a stray comma": ("id,words\n1,学生 , 小说\n", "line 2: expected 2 cells"),
    "NumPy lists": ("words\n['学生' '看' '小说']\n", "line 2: expected words"),
    "whole and split": (sentences("{raw} {w}"), "twice"),
    "JSON of raw text": (json_lines([{"text": "学生看小说"}]), "needs a 'words'"),
    "JSON array of raw text": (json.dumps(PROSE), "list of words|inside most"),
    "broken JSON": (json_lines(OBJECTS) + '{"tokens": [', "line 3: not JSON"),
    "XML": ('<?xml version="1.0"?>\n' + tokens('<w pos="{t}">{w}</w>'), "markup"),
    "words in SGML": (sentences("<S ID={i}>\n{w}\n</S>"), "markup"),
    "a fraction among slashes": ("学生/看/了/1/2/本/小说\n", "cannot tell"),
    "a missing tag": (tokens("{w} {t}") + "书\n", "line 10: expected 2"),
}
ODD_WORDS = [
    "你好\n谢谢\n\n再见\n好\n我 来 了\n",
    "使用 Python\n学习 Java\n",
    "1 、 总则\n2 、 适用 范围\n3. 术语 和 定义\n",
    "2014 年 8 月 28 日 在 北京 开会 。\n",
    "[ 1 ] 参见 附录\n",
    '" 你好 " ， 他 说\n',
    "( 一 ) 总则\n",
    "<NUM> 年 <ENG> 发布 了 新 产品\n",
    "速度 是 3 km/h ， 男 / 女 都 行\n",
    "中华人民共和国 全国人民代表大会\n",
    "A股 T恤 卡拉OK\n",
    "Hello , world\n你好 ， 世界\n",
    "卡尔·马克思 说\n",
]


@pytest.fixture
def file_of(tmp_path):
    def file_of(text, saved_on_windows=False):
        content = text.replace("\n", "\r\n").encode("utf-8-sig") if saved_on_windows else text.encode()
        (tmp_path / "corpus.txt").write_bytes(content)
        return tmp_path / "corpus.txt"

    return file_of


@pytest.mark.parametrize(
    ("text", "tags"),
    [pytest.param(text, TAG_ROWS, id=f"tagged {name}") for name, text in TAGGED.items()]
    + [pytest.param(text, [[], []], id=name) for name, text in UNTAGGED.items()],
)
def test_layouts_that_are_read(file_of, text, tags):
    expected = list(map(Sentence.from_words, WORD_ROWS, tags, strict=True))
    assert read_file(file_of(text)) == expected
    assert read_file(file_of(f"\n{text.rstrip()}", saved_on_windows=True)) == expected
    assert read_predictions(file_of(text), expected) == expected


@pytest.mark.parametrize("name", REFUSED)
def test_layouts_that_are_refused(file_of, name):
    text, message = REFUSED[name]
    with pytest.raises(ValueError, match=rf"corpus\.txt.*({message})"):
        read_file(file_of(text))


@pytest.mark.parametrize("text", ODD_WORDS)
def test_odd_but_real_words(file_of, text):
    assert [row.words for row in read_file(file_of(text))] == [line.split() for line in text.splitlines() if line]


@given(st.lists(st.lists(st.sampled_from(list(LEXICON)), min_size=1, max_size=12), max_size=20))
def test_any_corpus_of_ordinary_words_is_read(file_of, rows):
    rows = [["我们", "研究"], *rows]
    assert [row.words for row in read_file(file_of("\n".join(map(" ".join, rows))))] == rows


@given(st.lists(st.lists(st.text('学生/_|,B1[{"。', min_size=1), min_size=1), min_size=1))
def test_predictions_may_be_cut_in_any_way(file_of, rows):
    gold = [Sentence.from_words(["".join(row)]) for row in rows]
    assert [row.words for row in read_predictions(file_of("\n".join(map(" ".join, rows))), gold)] == rows


def test_a_named_format_is_trusted(file_of):
    assert read_file(file_of("学生\n"), "words") == [Sentence.from_words(["学生"])]


def test_a_separator_can_be_a_word(file_of):
    assert read_file(file_of("学生|||老师|都|来"))[0].words == ["学生", "|", "老师", "都", "来"]


@pytest.mark.parametrize(
    ("xpos", "expected"),
    [
        ([[None] * 4, [None] * 3], [["X"] * 4, ["X"] * 3]),
        ([None, ["_"] * 3], [["X"] * 4, ["X"] * 3]),
        ([TAG_ROWS[0], TAG_ROWS[1]], TAG_ROWS),
    ],
)
def test_null_tags_are_no_tags(xpos, expected):
    dataset = Dataset.from_dict({"tokens": WORD_ROWS, "xpos": xpos, "upos": [[0] * 4, [0] * 3]})
    assert list(load_corpus(dataset.cast_column("upos", List(ClassLabel(names=["X"]))))["pos"]) == expected


def test_a_sentence_with_a_missing_tag_is_untagged():
    dataset = Dataset.from_dict({"tokens": WORD_ROWS * 2, "pos": [[0] * 4, [0, -1, 0], [0, None, 0, 0], [0] * 3]})
    dataset = dataset.cast_column("pos", List(ClassLabel(names=["n"])))
    assert list(load_corpus(dataset)["pos"]) == [["n"] * 4, [], [], ["n"] * 3]


def test_an_entity_dataset_is_refused():
    dataset = Dataset.from_dict({"tokens": [[*"去北京"]], "ner_tags": [[0, 1, 2]]})
    with pytest.raises(ValueError, match="no word boundaries"):
        load_corpus(dataset.cast_column("ner_tags", List(ClassLabel(names=["O", "B-LOC", "I-LOC"]))))
