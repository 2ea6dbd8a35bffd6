import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from helpers import PROSE, ROOT, awkward_text, random_model, run_python, tiny_tokenizer
from hypothesis import given
from hypothesis import strategies as st

import hf_cws
from hf_cws import Segmenter, Token
from hf_cws.models.text_files import MAX_TEXT_LENGTH

MANY = [text[start:] for start in range(20) for text in PROSE] * 30


@pytest.mark.parametrize(
    "sentence",
    ["我们 在 研究 生命 的 起源", "他 的 目的 是 去 银行", "今天 天气 很 好 。", "我們 在 研究 生命 的 起源"],
)
def test_plain_sentences(bundled, sentence):
    assert bundled.cut(sentence.replace(" ", "")) == sentence.split()


def test_tokens(segmenter, tagger):
    assert segmenter.tokenize(" 研究生命") == [Token("研究", 1, 3), Token("生命", 3, 5)]
    assert tagger.tokenize("我们喜欢苹果") == [("我们", 0, 2, "r"), ("喜欢", 2, 4, "v"), ("苹果", 4, 6, "n")]
    assert segmenter.tokenize("研究")[0] in {("研究", 0, 2, None)}


@given(text=awkward_text)
def test_cut_and_tag_share_their_boundaries(tagger, text):
    assert [word for word, _ in tagger.tag(text)] == tagger.cut(text)
    assert tagger.tag_batch([text]) == [tagger.tag(text)]


@given(words=st.lists(awkward_text.filter(str.strip), max_size=5))
def test_tag_words_keeps_the_words(tagger, words):
    assert [word for word, _ in tagger.tag_words(words)] == words


def test_tag_words_uses_context(tagger):
    assert tagger.tag_words(["我们", "喜欢", "红苹果"]) == [("我们", "r"), ("喜欢", "v"), ("红苹果", "n")]


def test_universal_tags(tagger):
    assert tagger.tag("我们喜欢苹果。", tagset="upos") == [
        ("我们", "PRON"),
        ("喜欢", "VERB"),
        ("苹果", "NOUN"),
        ("。", "PUNCT"),
    ]
    assert tagger.tokenize("苹果", tags=False) == [("苹果", 0, 2, None)]


def test_dropping_stop_words(bundled):
    text, content = "我们的生命，和起源。", ["生命", "起源"]
    assert bundled.cut(text, drop_stop_words=True) == bundled.cut_for_search(text, drop_stop_words=True) == content
    assert bundled.cut_batch([text], drop_stop_words=True) == [content]
    assert [token[:3] for token in bundled.tokenize(text, drop_stop_words=True)] == [("生命", 3, 5), ("起源", 7, 9)]


def test_the_odds_of_a_cut_follow_the_words(bundled):
    odds = bundled.cut_odds(["研究生命", "", "ab"])
    assert (odds > 0).tolist() == [True, False, True, False, True, False]
    assert abs(odds[1:4]).max() < 100 < abs(odds[4:]).min()


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_series_keeps_its_index_and_missing_values(tagger, dtype):
    pandas = pytest.importorskip("pandas")
    texts = pandas.Series(["研究生命", None, "喜欢苹果", float("nan")], [7, 7, 3, 1], dtype, "body")
    words = tagger.cut_batch(texts)
    assert (words.index.tolist(), words.isna().tolist()) == ([7, 7, 3, 1], [False, True, False, True])
    assert words.dropna().tolist() == [["研究", "生命"], ["喜欢", "苹果"]]
    assert tagger.tag_batch(texts)[3] == tagger.tag("喜欢苹果")
    assert tagger.tokenize_batch(texts[1:2]).isna().all()
    with pytest.raises(TypeError, match="one column"):
        tagger.cut_batch(texts.to_frame())


def test_thread_count_changes_nothing(segmenter):
    expected = [segmenter.cut(text) for text in MANY]
    for threads in (1, 3):
        own = Segmenter.from_pretrained(threads=threads)
        assert own.cut_batch(iter(MANY)) == expected
        assert own.cut_arrow(pa.array(MANY)).to_pylist() == expected


def test_threads_may_share_a_segmenter_while_its_dictionary_changes():
    own, text = Segmenter.from_pretrained(), "".join(PROSE) * 20
    expected = own.cut(text)

    def work(number):
        own.add_word(word := f"鿕{chr(0x4E00 + number)}" * 30, f"tag{number}")
        return own.cut(text) == expected and own.cut(word) == [word]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(200)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_fork_after_threads_were_used():
    own = Segmenter.from_pretrained(threads=2)
    expected = own.cut_batch(MANY)
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(own.cut_batch(MANY) != expected))
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_pickle_keeps_settings_and_words():
    own = Segmenter.from_pretrained(standard="msr", user_words={"的起源": "n"}, threads=1)
    own.add_split(["研", "究"])
    copy = pickle.loads(pickle.dumps(own))
    assert (copy.standard, copy.threads, copy.cut("研究生命的起源")) == ("msr", 1, ["研", "究", "生命", "的起源"])


def test_a_folder_model_unpickles_where_the_folder_is_absent(tmp_path):
    tokenizer = tiny_tokenizer()
    random_model("dcn", tokenizer).save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    own = Segmenter.from_pretrained(tmp_path / "model")
    (tmp_path / "model").rename(tmp_path / "gone")
    assert pickle.loads(pickle.dumps(own)).cut_batch(PROSE) == own.cut_batch(PROSE)


def test_results_hold_no_extra_references():
    tagger = Segmenter.from_pretrained("tagger-small", user_words={"我们": "".join(["own", "tag"])})
    word, tag = tagger.tag("我们")[0]
    counts = []
    for _ in range(100):
        tagger.tag("我们"), tagger.tokenize("我们", mode="search"), tagger.cut_batch(["我们"])
        counts.append((sys.getrefcount(tag), sys.getrefcount(word)))
    assert len(set(counts[1:])) == 1  # The engine keeps the Tokens of two calls.


@given(
    texts=st.lists(st.none() | awkward_text, max_size=8),
    kind=st.sampled_from(["string", "large_string", "string_view"]),
)
def test_arrow_equals_cut(bundled, texts, kind):
    array, expected = pa.array(texts, kind), [None if text is None else bundled.cut(text) for text in texts]
    result = bundled.cut_arrow(array[1:])
    result.validate(full=True)
    assert (result.type, result.to_pylist()) == (pa.list_(pa.string()), expected[1:])
    assert bundled.cut_arrow(pa.chunked_array([array[:2], array[2:]])).to_pylist() == expected


@given(
    texts=st.lists(st.none() | awkward_text | st.sampled_from(PROSE), max_size=5),
    mode=st.sampled_from(["default", "search"]),
)
def test_arrow_gives_terms_offsets_and_tags(tagged_words, texts, mode):
    def each(call):
        return [None if text is None else call(text) for text in texts]

    own, array = tagged_words, pa.array(texts, pa.string())
    assert own.tokenize_arrow(array, mode).to_pylist() == each(
        lambda text: [t._asdict() for t in own.tokenize(text, mode)]
    )
    assert own.cut_arrow(array, mode).to_pylist() == each(lambda text: own.cut_batch([text], mode)[0])
    pairs = each(lambda text: [{"text": word, "pos": tag} for word, tag in own.tag(text, tagset="upos")])
    assert own.tag_arrow(array, tagset="upos").to_pylist() == pairs


@pytest.fixture(scope="module")
def tagged_words():
    return Segmenter.from_pretrained("tagger-small", user_words={"今天": "MINE", "图书馆": "nt"})


def test_a_null_among_an_arrow_dictionarys_values_stays_null(segmenter):
    array = pa.DictionaryArray.from_arrays([0, 1, None, 0], ["研究生命", None])
    assert segmenter.cut_arrow(array).to_pylist() == [["研究", "生命"], None, None, ["研究", "生命"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: Segmenter.from_pretrained("dcn-huge"), "one of dcn-open, dcn-small"),
        (lambda s: Segmenter.from_pretrained("nobody/nothing"), "could not be fetched"),
        (lambda s: Segmenter.from_pretrained(standard="ctb"), "choose from: pku.*msr, gsd"),
        (lambda s: Segmenter.from_pretrained(threads=0), "1 or more"),
        (lambda s: Segmenter.from_pretrained(revision="v1"), "applies to a Hub id"),
        (lambda s: Segmenter(), "from_pretrained"),
        (lambda s: hf_cws.checkpoint_path("big"), "choose from dcn-open, dcn-small"),
        (lambda s: s.cut_batch("一句话"), r"use cut\(\)"),
        (lambda s: s.cut_batch(["好", None]), "must be a str"),
        (lambda s: s.cut(["好"]), "batch method"),
        (lambda s: s.cut("好".encode()), "decode it"),
        (lambda s: s.cut("a" * (MAX_TEXT_LENGTH + 1)), "at most 100,000,000"),
        (lambda s: s.tokenize("好", mode="full"), "'default' or 'search'"),
        (lambda s: Segmenter.from_pretrained(ROOT / "tests/checkpoints/format-1/dcn").tag("好"), "has no POS tags"),
        (lambda s: Segmenter.from_pretrained("tagger-small").tag("好", tagset="ctb"), "Unknown tagset"),
        (lambda s: s.cut_arrow(pa.array([1])), "takes strings"),
        (lambda s: s.cut_arrow(["好"]), "use cut_batch"),
    ],
)
def test_errors_say_what_to_do(segmenter, call, message):
    with pytest.raises((TypeError, ValueError, OSError), match=message) as error:
        call(segmenter)
    assert "\n" not in str(error.value)


def test_segmenting_imports_neither_torch_nor_once_compiled_numba(segmenter):
    segmenter.cut("好")
    code = (
        "import hf_cws, sys; hf_cws.Segmenter.from_pretrained().cut('好'); print({'torch', 'numba'} & {*sys.modules})"
    )
    assert run_python("-c", code) == "set()\n"


@pytest.mark.parametrize(
    "imports",
    ["import hf_cws, transformers", "import transformers, hf_cws", "import hf_cws.models.network_crf, transformers"],
)
def test_auto_classes_are_registered_in_any_import_order(imports):
    code = f"{imports}; print(type(transformers.AutoConfig.from_pretrained(hf_cws.checkpoint_path())).__name__)"
    assert run_python("-c", code) == "DCNConfig\n"


@pytest.mark.parametrize(("surname", "given_name"), [("王", "建国"), ("李", "娜"), ("陳", "美華")])
def test_a_name_is_two_words_or_one_as_the_standard_says(segmenter, surname, given_name):
    text = f"记者采访了{surname}{given_name}和他的同事。"
    assert Segmenter.from_pretrained(standard="pku").cut(text)[3:5] == [surname, given_name]
    assert segmenter.cut(text)[3] == surname + given_name


@pytest.mark.parametrize("text", ["他在台北出生，喜欢音乐。", "他在臺北出生,喜歡音樂."])
def test_the_open_tagger_reads_either_script_and_punctuation(text):
    tags = [tag for _, tag in Segmenter.from_pretrained("tagger-gsd").tag(text)]
    assert tags[:1] + tags[2:] == ["PRP", "NNP", "VV", ",", "VV", "NN", "."]
