import csv
import gzip
import io
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hf_cws
from hf_cws.models.text_dictionary_file import as_user_words, parse_entries

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PLAIN = [("银杉港", None, None), ("白鹭洲", None, None)]
COUNTED = [("银杉港", 5, None), ("白鹭洲", 30, None)]
TAGGED = [("银杉港", None, "nz"), ("白鹭洲", None, "ns")]
FULL = [("银杉港", 5, "nz"), ("白鹭洲", 30, "ns")]


def entries(text, name="words.txt"):
    return [entry for _, entry in parse_entries(text.split("\n"), name)]


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("云计算", ("云计算", None, None)),
        ("云计算 5", ("云计算", 5, None)),
        ("云计算 nz", ("云计算", None, "nz")),
        ("云计算\u30005\u3000nz ", ("云计算", 5, "nz")),
        ("云计算 3 NN", ("云计算", 3, "NN")),
        ("云计算 nz 5", ("云计算", 5, "nz")),
        ("云计算\t\tnz", ("云计算", None, "nz")),
        ("\t云计算\t5 nz", ("云计算", 5, "nz")),
        ("云计算 5 nz\t", ("云计算", 5, "nz")),
        ("云计算 ５ nz", ("云计算", 5, "nz")),
        ("云计算 1,200 nz", ("云计算", 1200, "nz")),
        ("云计算 5 nz  # 一种服务", ("云计算", 5, "nz")),
        ("云计算,5,nz", ("云计算", 5, "nz")),
        ("云计算：5", ("云计算", 5, None)),
        ("云计算/nz", ("云计算", None, "nz")),
        ("云计算 技术", ("云计算", None, "技术")),
        ("云计算 10 技术", ("云计算", 10, "技术")),
        ("云计算 yun2 ji4 suan4", ("云计算", None, None)),
        ("云计算 nz 3 n 1", ("云计算", 3, "nz")),
        ("张三 name", ("张三", None, "name")),
        ("Edu Trust认证 2000", ("Edu Trust认证", 2000, None)),
        ("iPhone nz", ("iPhone", None, "nz")),
        ("iPhone/nz", ("iPhone", None, "nz")),
        ("iPhone 15", ("iPhone", 15, None)),
        ("iPhone 15\t10\tnz", ("iPhone 15", 10, "nz")),
        ("iPhone 15\t", ("iPhone 15", None, None)),
        ("北京 烤鸭\t", ("北京 烤鸭", None, None)),
        ('"iPhone 15" 10 "nz"', ("iPhone 15", 10, "nz")),
        ("Hello, world 5 nz", ("Hello, world", 5, "nz")),
        ("#ifdef\t30", ("#ifdef", 30, None)),
        ("中将 0", ("中将", 0, None)),
        ("中将 0 n", ("中将", 0, "n")),
        ("中将\t0", ("中将", None, None)),
        ("中将,0", ("中将", None, None)),
        ("中将 0.0", ("中将", None, None)),
        *((line, ("云计算", None, "nz")) for line in ("云计算_nz", "云计算#nz", "云计算（nz）", "1. 云计算 nz")),
        *((line, ("云计算", None, None)) for line in ("- 云计算", "12、云计算", "'云计算',")),
        ("云计算=5", ("云计算", 5, None)),
        ("中将 n 0", ("中将", None, "n")),
        *(
            (word, (word, None, None))
            for word in [
                *("machine learning", "华为 Mate", "华为 5G", "维生素 C", "Python 教程", "Windows 10 专业版"),
                *("360 安全卫士", "TCP/IP", "km/h", "米/s", "和/或", "C#", "#话题#", "1,000", "16:9", "关键词"),
                *("华为 P30", "维生素 B12", "iPhone 15 Pro", "小米 14 Ultra", "3.15晚会", "用户_id"),
                *("Hello, world", "三思而行，再思可矣", "http://a.cn/n"),
            ]
        ),
    ],
)
def test_a_line_alone_and_among_others(line, entry):
    assert entries(line) == [entry]
    assert entries(f"银杉港\n白鹭洲\n{line}") == [*PLAIN, entry]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# 地名\n#旧的\n银杉港\n\n  // 湖边\n白鹭洲", PLAIN),
        ("银杉港 \t 5\n白鹭洲 \t 30", COUNTED),
        ("      5 银杉港\n     30 白鹭洲", COUNTED),
        ("银杉港 nz 5 n 1\n白鹭洲 ns 30 nto 1", FULL),
        ("银杉港\tnz\t5\n白鹭洲\tns\t30\tv\t1", FULL),
        ("银杉港/nz 5\n白鹭洲/ns 30", FULL),
        ("银杉港/港口\n白鹭洲/s", [("银杉港", None, "港口"), ("白鹭洲", None, "s")]),
        ("银杉港 产品\niPad 产品", [("银杉港", None, "产品"), ("iPad", None, "产品")]),
        ("北京 diming\n上海 diming", [("北京", None, "diming"), ("上海", None, "diming")]),
        ("华为 Mate\n红米 Note", [("华为 Mate", None, None), ("红米 Note", None, None)]),
        ("银杉港  yin2 shan1 gang3\n白鹭洲  bai2 lu4 zhou1", PLAIN),
        ("银杉港 yin shan gang\n白鹭洲 bai lu zhou", PLAIN),
        ("银杉港 yín shān gǎng nz\n白鹭洲 Báilùzhōu ns", TAGGED),
        ("银杉港 yinshangang 5\n白鹭洲 bailuzhou 30", COUNTED),
        ("'yin'shan'gang 银杉港\n'bai'lu'zhou 白鹭洲", PLAIN),
        ("银杉港 ㄧㄣˊ ㄕㄢ ㄍㄤˇ\n白鹭洲 baak6 lou6 zau1", PLAIN),
        ("---\nname: mine\n...\n银杉港\tyin shan gang\t5\n白鹭洲\tbai lu zhou\t30", COUNTED),
        ("銀杉 银杉 [yin2 shan1] /a fir/", [("銀杉", None, None), ("银杉", None, None)]),
        ("银杉港,5,nz\n白鹭洲,30,ns\n,,", FULL),
        ("银杉港，5，nz\n白鹭洲, 30, ns", FULL),
        ('"银杉港";"5,0";"nz"\n"白鹭洲";"30";"ns"', FULL),
        ("nz,银杉港,5\nns,白鹭洲,30", FULL),
        ("1|银杉港|5|nz\n2|白鹭洲|30|ns", FULL),
        ("word,freq,tag\n银杉港,5,nz\n白鹭洲,30,ns", FULL),
        ("word freq tag\n银杉港 5 nz\n白鹭洲 30 ns", FULL),
        ("地名表,,\n,,\n词性,词频,词语\nnz,5,银杉港\nns,30,白鹭洲", FULL),
        ("基本,统计,\nword,count,tag\n银杉港,5,nz\n白鹭洲,30,ns", FULL),
        (",Word,POS\n0,银杉港,nz\n1,白鹭洲,ns", TAGGED),
        ("序号\t词条\t备注\n1\t银杉港\t新建\n2\t白鹭洲\t", PLAIN),
        ("地点,人气\n银杉港,5\n白鹭洲,30", COUNTED),
        ('词,说明,词频\n银杉港,"一行,\n# 又一行",5\n白鹭洲,"""好""",30', COUNTED),
        ("关键词\t5\n词频\t30", [("关键词", 5, None), ("词频", 30, None)]),
        ("银杉港、\n白鹭洲、", PLAIN),
        *((f"银杉港{mark}白鹭洲{mark}青石街\n" * 2, [*PLAIN, ("青石街", None, None)] * 2) for mark in "、， "),
        ("银杉港\n白鹭洲\n走私、贩卖罪", [*PLAIN, ("走私、贩卖罪", None, None)]),
        ("港口编码,港口名称\nA01.1,银杉港\nB02,白鹭洲", PLAIN),
        ("英文名称,中文名称\nfir port,银杉港\nisle,白鹭洲", PLAIN),
        ("term,中文\nfir port,银杉港\nisle,白鹭洲", PLAIN),
        ("word,freq,tag\n银杉港,NA,nz\n白鹭洲,30,NaN", [TAGGED[0], COUNTED[1]]),
        ("数据类型,术语\n银杉港,术语", [("数据类型", None, "术语"), ("银杉港", None, "术语")]),
        ("iPad\t平板\niPhone\t手机", [("iPad", None, "平板"), ("iPhone", None, "手机")]),
        ("银杉港、白鹭洲、青石街", [*PLAIN, ("青石街", None, None)]),
    ],
)
def test_forms_of_files(text, expected):
    assert entries(text) == expected


@pytest.mark.parametrize(("first", "tag"), [("A0{}.1", None), ("gloss{}", None), ("地名", "地名")])
def test_words_follow_a_column_of_codes_glosses_or_classes(first, tag):
    words = ["银杉港", "白鹭洲", "青石街", "红叶岭", "金沙湾"]
    text = "\n".join(f"{first.format(number)},{word}" for number, word in enumerate(words))
    assert entries(text) == [(word, None, tag) for word in words]


def test_columns_that_pandas_has_numbered():
    assert entries(",0,1\n0,银杉港,5\n1,白鹭洲,30", "words.csv") == COUNTED


def test_open_files_pairs_and_counts_are_dictionaries_and_a_whole_table_is_not():
    for source in (
        io.StringIO("\ufeff银杉港 5\n白鹭洲 ns\n"),
        [("银杉港", 5), ("白鹭洲", "ns")],
        {"银杉港": 5, "白鹭洲": "ns"},
    ):
        words = as_user_words(source)
        assert (list(words.entries), words.tags) == (["银杉港", "白鹭洲"], {"白鹭洲": "ns"})
    with pytest.raises(TypeError, match="one column"):
        as_user_words(pytest.importorskip("pandas").DataFrame({"word": ["银杉港"]}))


def test_a_spreadsheet_of_one_column():
    assert entries('词语\n"银杉港\n"\n白鹭洲', "words.csv") == PLAIN
    assert entries("word\n银杉港\niPhone 15", "words.csv") == [PLAIN[0], ("iPhone 15", None, None)]


@given(
    rows=st.lists(
        st.tuples(
            st.text('银杉港白鹭 ,;"a1', max_size=5).map("云{}洲".format),
            st.integers(1, 10**7),
            st.sampled_from(["n", "产品"]),
        ),
        min_size=1,
        max_size=6,
    ),
    order=st.permutations(range(3)),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_table_with_a_header_reads_back(rows, order, separator, quoting):
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([row[index] for index in order] for row in [("word", "count", "tag"), *rows])
    assert entries(file.getvalue()) == rows


@given(st.text('银杉a n0,;，/#"\t\n\u3000', max_size=30))
def test_any_text_gives_words_or_names_a_line(text):
    with warnings.catch_warnings(action="ignore"):
        try:
            assert all(word.strip() for word, _, _ in entries(text))
        except ValueError as error:
            assert "words.txt, line" in str(error)


@pytest.mark.parametrize("separator", "\t ,")
def test_mistyped_counts_lose_no_word_and_give_one_warning(separator):
    with pytest.warns(UserWarning, match=r"words\.txt, line 2: '45\?' is not a count.*1 more") as caught:
        found = entries("银杉港 5\n白鹭洲 45?\n青石街 1O\n红叶岭 7".replace(" ", separator))
    assert (len(caught), [word for word, _, _ in found]) == (1, ["银杉港", "白鹭洲", "青石街", "红叶岭"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    (path := tmp_path / "words.txt.gz").write_bytes(
        gzip.compress("的起源 3 n\r\n\r\n 我们在\t\r\n研究 0".encode(encoding))
    )
    own = hf_cws.Segmenter.from_pretrained(user_words=path, encoding=encoding.removesuffix("-sig"))
    words = own.cut("我们在研究生命的起源")
    assert (words[0], words[1], words[-1]) == ("我们在", "研", "的起源")


@pytest.mark.parametrize(("line", "words"), [("起源 0", ["起", "源"]), ("起源\t0", ["起源"]), ("究生 0", ["起源"])])
def test_only_jiebas_0_splits_a_word_and_it_leaves_the_ends_to_the_model(tmp_path, line, words):
    (path := tmp_path / "words.txt").write_text(line, encoding="utf-8")
    own = hf_cws.Segmenter.from_pretrained(user_words=path)
    assert own.cut("我们研究生命的起源") == ["我们", "研究", "生命", "的", *words]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "message"),
    [
        ("a.txt", "研究生命\n".encode(), "gb18030", "is UTF-8, not gb18030"),
        ("a.txt", "研究生命\n".encode("gb18030"), "utf-8", "--user-words-encoding"),
        ("a.txt", ("好词\n" + "长" * 300).encode(), "utf-8", r"a\.txt, line 2: .*250 characters"),
        ("a.txt", b"x " * 1000, "utf-8", "one entry on each line"),
        ("a.csv", '好词,5\n坏词,"5\n新词,3'.encode(), "utf-8", "line 2: a quote is never closed"),
        ("a.json", '["好词", "新词"]'.encode(), "utf-8", "this is JSON"),
        ("a.txt", "('好词', 5)\n('新词', 3)".encode(), "utf-8", "JSON or Python"),
        ("a.scel", b"@\x15\0\0", "utf-8", "export it as text"),
    ],
)
def test_files_that_are_refused(tmp_path, name, content, encoding, message):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        as_user_words(path, encoding)


def test_a_word_in_place_of_a_path():
    with pytest.raises(FileNotFoundError, match="put them in a list"):
        as_user_words("云计算")
