import pickle

import pytest
from helpers import PROSE, spans, token_spans
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer, pipeline

import hf_cws
from hf_cws.models.text_dictionary_file import as_user_words
from hf_cws.models.text_user_words import UserWords


@pytest.fixture(scope="module")
def editable(name):
    return hf_cws.Segmenter.from_pretrained(name)


def cut_with(segmenter, entries, text, force=True):
    for entry in entries:
        segmenter.add_word(entry, force=force)
    try:
        return segmenter.tokenize(text)
    finally:
        for entry in set(entries):
            segmenter.remove_word(entry)


@pytest.mark.parametrize(
    ("entries", "text", "present"),
    [
        (["究生命"], "我们在研究生命的起源", ["究生命"]),
        (["研究生", "生命的起源"], "我们在研究生命的起源", ["生命的起源"]),
        (["研究生", "研究", "生命的起源"], "我们在研究生命的起源", ["研究", "生命的起源"]),
        (["Red  Hat", "A/B测试"], "用Red  Hat做A/B测试", ["Red  Hat", "A/B测试"]),
        (["art", "14", "3"], "start是3.14和2014", ["start", "3.14"]),
        (["👨"], "一家👨‍👩‍👧人", ["👨‍👩‍👧"]),
        (["newyork"], "new york", ["new", "york"]),
        (["（上）"], "第一章（上）完", ["（上）"]),
    ],
)
def test_forced_entries_win(editable, name, entries, text, present):
    tokens = cut_with(editable, entries, text)
    assert set(present) <= {token.text for token in tokens}
    path = hf_cws.checkpoint_path(name)
    tokenizer = AutoTokenizer.from_pretrained(path)
    for entry in entries:
        tokenizer.user_words.add(entry, force=True)
    pipe = pipeline("token-classification", model=path, tokenizer=tokenizer, aggregation_strategy="simple")
    assert spans(pipe(text)) == token_spans(tokens)


@given(entries=st.lists(st.text("甲乙丙", min_size=1, max_size=5), max_size=6), text=st.text("甲乙丙", max_size=40))
def test_longest_first_matches_a_plain_search(editable, entries, text):
    matches = {(at, at + len(word)) for word in entries for at in range(len(text)) if text.startswith(word, at)}
    expected = []
    for start, end in sorted(matches, key=lambda span: (span[0] - span[1], span[0])):
        if all(end <= left or right <= start for left, right in expected):
            expected.append((start, end))
    assert set(expected) <= {(token.start, token.end) for token in cut_with(editable, entries, text)}


def test_an_entry_disturbs_nothing_away_from_it(editable):
    text = "".join(PROSE)
    before, after = editable.tokenize(text), cut_with(editable, ["就去西", "量子点"], text)
    at = text.index("就去西")
    assert before != after
    assert [t for t in before if abs(t.start - at) > 8] == [t for t in after if abs(t.start - at) > 8]


def test_words_belong_to_their_instance_and_can_be_removed(segmenter):
    given_words = ["的起源"]
    own = hf_cws.Segmenter.from_pretrained(user_words=given_words)
    own.add_word("我们在")
    assert own.cut("我们在研究生命的起源") == ["我们在", "研究", "生命", "的起源"]
    assert "的起源" not in segmenter.cut("生命的起源")
    assert given_words == ["的起源"]
    own.remove_word("的起源")
    assert own.cut("生命的起源") == ["生命", "的", "起源"]
    with pytest.raises(KeyError, match="force a split"):
        own.remove_word("起源")


def test_the_table_grows():
    own = hf_cws.Segmenter.from_pretrained(user_words=["的起源"])
    own.cut("起")
    words = [chr(0x4E00 + number) + "的了" for number in range(9000)]
    for word in words:
        own.add_word(word, force=True)
    assert own.cut("".join(words)) == words


def test_forced_split(editable):
    editable.add_split(["图书", "馆"])
    assert editable.cut("市图书馆")[-2:] == ["图书", "馆"]
    editable.remove_word("图书馆")
    with pytest.raises(TypeError, match="in a list"):
        editable.add_split("图书馆")


def test_user_tags_reach_segmenter_and_pipeline():
    entries = {"星河云": "nz", "研究": "n", "起源": "MINE"}
    own = hf_cws.Segmenter.from_pretrained("tagger-small", user_words=entries)
    assert set(entries.items()) <= set(own.tag("星河云研究起源"))
    assert set(entries.items()) <= {(token.text, token.pos) for token in own.tokenize("星河云研究起源")}
    pipe = pipeline("token-classification", model=hf_cws.checkpoint_path("tagger-small"), aggregation_strategy="simple")
    pipe.tokenizer.user_words = {"研究": "nz"}
    assert ("研究", "nz") in [(entity["word"], entity["entity_group"]) for entity in pipe("我们研究起源")]


def test_bad_dictionaries():
    with pytest.raises(FileNotFoundError, match="put them in a list"):
        as_user_words("云计算")
    with pytest.raises(ValueError, match="1 to 250 characters"):
        UserWords([" "])
    with pytest.raises(TypeError, match="must be a str"):
        UserWords([3])


def test_tokenizer_saves_words_only_when_asked(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(hf_cws.checkpoint_path(), user_words=["Project Secret"])
    tokenizer.save_pretrained(tmp_path)
    assert not any(b"Project Secret" in file.read_bytes() for file in tmp_path.iterdir())
    assert list(pickle.loads(pickle.dumps(tokenizer)).user_words.entries) == ["Project Secret"]
    tokenizer.save_user_words = True
    tokenizer.save_pretrained(tmp_path)
    loaded = hf_cws.CharBigramTokenizer.from_pretrained(tmp_path)
    assert list(loaded.user_words.entries) == ["Project Secret"]
    loaded.user_words.add("Another Secret")
    loaded.save_pretrained(tmp_path)
    assert list(hf_cws.CharBigramTokenizer.from_pretrained(tmp_path).user_words.entries) == ["Project Secret"]
