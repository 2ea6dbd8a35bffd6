import bz2
import gzip
import lzma
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from datasets import ClassLabel, Dataset, List
from hypothesis import given
from hypothesis import strategies as st

from hf_cws.corpora import FEATURES, load_corpus, load_ctb, load_sighan, load_sighan_words, select_parts

WORDS, TAGS = [["我们", "研究", "。"], ["计算机"]], [["r", "v", "w"], ["n"]]


def conllu_row(number, word, tag):
    return f"{number}\t{word}\t_\tX\t{tag}\t_\t0\t_\t_\t_\n"


SAMPLES = {
    "words": "我们 研究 。\n计算机\n",
    "slash": "我们/r 研究/v 。/w\n计算机/n\n",
    "underscore": "我们_r 研究_v 。_w\n计算机_n\n",
    "daily": "19980101-01-001-001/m  [我们/r  研究/v]nt  。/w\n19980101-01-001-002/m  计算机/n\n",
    "bmes": "我 B\n们 E\n研 B\n究 E\n。 S\n\n计 B\n算 M\n机 E\n",
    "bmes-pos": "我\tB-r\n们\tE-r\n研\tB-v\n究\tE-v\n。\tS-w\n\n计\tB-n\n算\tM-n\n机\tE-n\n",
    "conllu": "\n".join(
        f"# text = {''.join(words)}\n" + "".join(map(conllu_row, range(1, 9), words, tags, strict=False))
        for words, tags in zip(WORDS, TAGS, strict=True)
    ),
}
SAVES = {
    "clean": str.encode,
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank lines around, no last newline": lambda text: f"\n \n{text.rstrip()}".encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
}


def load_text(tmp_path, text, **options):
    path = tmp_path / "corpus.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_corpus(path, **options)


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("format", SAMPLES)
def test_every_format_gives_one_schema(tmp_path, format, save):
    dataset = load_text(tmp_path, SAVES[save](SAMPLES[format]))
    assert dataset.features == FEATURES
    tags = [[], []] if format in ("words", "bmes") else TAGS
    assert dataset.to_dict() == {"text": ["我们研究。", "计算机"], "words": WORDS, "pos": tags}


@given(
    rows=st.lists(st.lists(st.text("甲乙/_1a[]", min_size=1), min_size=1), min_size=1), gap=st.sampled_from(" \t\u3000")
)
def test_words_survive_a_round_trip(tmp_path, rows, gap):
    assert list(load_text(tmp_path, "\n".join(map(gap.join, rows)), format="words")["words"]) == rows


def test_slashes_and_brackets_may_be_words(tmp_path):
    row = load_text(tmp_path, "1/2/m //w [/w ]/w [中央/n 电台/n]/nt [1]/m")[0]
    assert (row["words"], row["pos"]) == (["1/2", "/", "[", "]", "中央", "电台", "[1]"], [*"mwwwnnm"])


def test_conllu_keeps_the_spaces_of_its_text(tmp_path):
    text = (
        "# text = New York好\n"
        + conllu_row("1-2", "x", "_")
        + "".join(map(conllu_row, [1, 2, 3], ["New", "York", "好"], "___", strict=True))
    )
    assert load_text(tmp_path, text)[0] == {"text": "New York好", "words": ["New", "York", "好"], "pos": ["X"] * 3}


@pytest.mark.parametrize(("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)])
def test_compressed_files(tmp_path, suffix, compress):
    path = tmp_path / f"corpus[1].txt.{suffix}"
    path.write_bytes(compress(SAMPLES["slash"].encode()))
    assert list(load_corpus(path)["pos"]) == TAGS
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(ValueError, match="damaged or cut short"):
        load_corpus(path)


@pytest.mark.parametrize("encoding", ["gb18030", "big5", "utf-16"])
def test_other_encodings_must_be_named(tmp_path, encoding):
    assert load_text(tmp_path, "我們 研究".encode(encoding), encoding=encoding)[0]["words"] == ["我們", "研究"]
    with pytest.raises(ValueError, match=r"corpus\.txt is not utf-8.*--encoding"):
        load_text(tmp_path, "我們 研究".encode(encoding))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("我们/r 研究/v\n\n他/r 看 书/n\n", 3),
        ("我 B\n们 E\n好 M\n", 3),
        ("我 B\n们 E\n好 S\n书\n", 4),
        ("好 S\n我 B\n们 S\n", 3),
        ("# text = 好\n" + conllu_row(1, "好", "a") + "2\t坏\n", 3),
        ("\n# text = 坏\n" + conllu_row(1, "好", "a"), 2),
    ],
)
def test_a_malformed_line_is_named(tmp_path, text, line):
    with pytest.raises(ValueError, match=rf"corpus\.txt, line {line}: "):
        load_text(tmp_path, text)


def test_in_memory_and_hub_style_datasets(tmp_path):
    dataset = Dataset.from_dict({"tokens": WORDS, "pos": [[0, 1, 2], [3]]})
    dataset = dataset.cast_column("pos", List(ClassLabel(names=["r", "v", "w", "n"])))
    dataset.to_parquet(tmp_path / "train.parquet")
    for source in (dataset, f"hf:{tmp_path}"):
        assert load_corpus(source).to_dict() == {"text": ["我们研究。", "计算机"], "words": WORDS, "pos": TAGS}
    with pytest.raises(ValueError, match="row 0: 'words' must be a list"):
        load_corpus(Dataset.from_dict({"words": ["我们 研究"]}))
    with pytest.raises(ValueError, match="needs a 'words' column"):
        load_corpus(Dataset.from_dict({"text": ["我们"]}))


def test_splits():
    dataset = Dataset.from_dict({"number": list(range(200))})
    train, test = (set(select_parts(dataset, [part], scheme="random")["number"]) for part in ("train", "test"))
    assert (len(test), train | test, train & test) == (20, set(range(200)), set())
    assert test != set(select_parts(dataset, ["test"], scheme="random", seed=1)["number"])
    assert select_parts(dataset, ["dev", "test"], scheme="interleaved")["number"][:4] == [4, 9, 19, 24]


@pytest.fixture
def sighan(tmp_path):
    root = tmp_path / "home" / "icwb2-data"
    for folder in ("gold", "training"):
        (root / folder).mkdir(parents=True)
    for name in ("pku", "msr", "as", "cityu"):
        gold = "as_testing_gold.utf8" if name == "as" else f"{name}_test_gold.utf8"
        (root / "gold" / gold).write_bytes(f"\ufeff{name}\u3000测试  \r\n\r\n".encode())
        (root / "gold" / f"{name}_training_words.utf8").write_bytes("训练\r\n".encode())
        (root / "training" / f"{name}_training.utf8").write_bytes(f"{name}  训练\r\n".encode())
    shutil.make_archive(str(root), "zip", root.parent, root.name)
    return root


@pytest.mark.parametrize("name", ["pku", "msr", "as", "cityu"])
def test_sighan_folder_and_zip(sighan, name):
    for path in (sighan, sighan.parent, sighan.with_suffix(".zip")):
        assert load_corpus(path, name=name)[0]["words"] == [name, "训练"]
        assert list(load_corpus(path, name=name, split="test")["words"]) == [[name, "测试"]]
        assert load_sighan_words(name, path) == {"训练"}


def test_sighan_is_fetched_once(sighan, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", False)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=sighan.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}"
        assert load_sighan("pku", url=f"{home}/icwb2-data.zip")["train"][0]["words"] == ["pku", "训练"]
        with pytest.raises(OSError, match="download it and give its path"):
            load_sighan("pku", url=f"{home}/absent.zip")
        server.shutdown()
    assert load_sighan("msr", url=f"{home}/icwb2-data.zip")["test"][0]["words"] == ["msr", "测试"]


CTB_BODIES = {
    "bracketed": "( (IP (NP-SBJ (-NONE- *pro*))\n\t(VP (VV 研究)\n\t    (NP-OBJ (NN-SHORT 生命))) (PU （)) )",
    "postagged": "*pro*_-NONE- 研究_VV 生命_NN-SHORT （_PU",
    "segmented": "研究 生命 （",
}
CTB_FILE = (
    "<DOC>\n<DOCID>X.1</DOCID>\n<DATE>1998-01-01</DATE>\n<TEXT>\n<P>\n<S ID=1>\n{}\n</S>\n</P>\n</TEXT>\n</DOC>\n"
)


@pytest.mark.parametrize("layout", CTB_BODIES)
@pytest.mark.parametrize(
    ("version", "numbers"), [("ctb5", (1, 301, 271)), ("ctb6", (81, 41, 1018)), ("ctb7", (4000, 4090, 4091))]
)
def test_ctb(tmp_path, layout, version, numbers):
    (folder := tmp_path / "data" / layout).mkdir(parents=True)
    for copies, number in enumerate(numbers, start=1):
        (folder / f"chtb_{number:04}.nw").write_text(CTB_FILE.format(CTB_BODIES[layout]) * copies, encoding="utf-8")
    splits = load_ctb(tmp_path, version)
    assert splits.num_rows == {"train": 1, "dev": 2, "test": 3}
    tags = [] if layout == "segmented" else ["VV", "NN", "PU"]
    assert splits["test"][2] == {"text": "研究生命（", "words": ["研究", "生命", "（"], "pos": tags}
    assert len(load_corpus(tmp_path, name=version, split="dev")) == 2


def test_ctb_names_an_unclosed_tree(tmp_path):
    (tmp_path / "chtb_001.fid").write_bytes(CTB_FILE.format("( (IP (VV 研究)").encode("gb18030"))
    with pytest.raises(ValueError, match=r"chtb_001\.fid, line 7"):
        load_ctb(tmp_path, "ctb5", encoding="gb18030")


def test_a_slash_can_be_a_word_or_a_tag(tmp_path):
    row = load_text(tmp_path, "甲/NN ·// 乙/NN /// 丙/NN //w")[0]
    assert (row["words"], row["pos"]) == (["甲", "·", "乙", "/", "丙", "/"], ["NN", "/", "NN", "/", "NN", "w"])


@pytest.mark.parametrize("token", ["乙/", "1/2/", "/n"])
def test_a_missing_word_or_tag_is_reported(tmp_path, token):
    with pytest.raises(ValueError, match="expected word/TAG"):
        load_text(tmp_path, f"甲/n {token}", format="slash")
