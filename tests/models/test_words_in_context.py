"""A user's words are weighed against the model's doubt, alike in Segmenter and the pipeline."""

import json
import shutil

import pytest
from helpers import PROSE, spans
from hypothesis import given, settings
from hypothesis import strategies as st

import hf_cws
from hf_cws.models.text_rules import BLANK, CUT, FREE, JOIN
from hf_cws.models.text_user_matching import accept_suggestions

TEXT = "".join(PROSE)


def with_words(name, entries):
    return hf_cws.Segmenter.from_pretrained(name, user_words=entries)


@pytest.mark.parametrize(
    ("entry", "text", "kept"),
    [
        ("美的", "这是一次完美的演出", "完美"),
        ("京东", "他住在北京东城区", "北京"),
        ("海南", "上海南部今天有雨", "上海"),
        ("中", "中国的发展很快", "中国"),
    ],
)
def test_an_entry_breaks_no_word_of_which_the_model_is_sure(name, entry, text, kept):
    own = with_words(name, [entry])
    assert kept in own.cut(text)
    own.add_word(entry, force=True)
    assert entry in own.cut(text)


@given(sentence=st.sampled_from(PROSE[:2] + PROSE[3:4]), first=st.integers(0, 14), count=st.integers(2, 4))
@settings(max_examples=40)
def test_an_entry_always_joins_whole_words(bundled, sentence, first, count):
    joined = "".join(bundled.cut(sentence)[first : first + count])
    bundled.add_word(joined)
    try:
        assert joined in bundled.cut(sentence)
    finally:
        bundled.remove_word(joined)


@pytest.mark.parametrize(
    ("size", "is_known", "odds", "accepted"),
    [(2, False, -2, True), (2, True, -2, False), (2, False, -6, False), (4, False, -6, True), (4, False, -12, False)],
)
def test_a_longer_entry_needs_less_doubt_and_so_does_one_that_is_new_to_the_model(size, is_known, odds, accepted):
    gaps, decided = [CUT, *[FREE] * 5], [CUT, *[JOIN] * 5]
    assert accept_suggestions(6, gaps, decided, [odds] * 6, 1, [0], [1 << size], [is_known << size]) == accepted
    assert (gaps[size] == CUT) == accepted


def test_of_overlapping_entries_the_longest_wins_and_then_the_leftmost():
    gaps = [CUT, *[FREE] * 6, BLANK]
    accept_suggestions(8, gaps, [CUT] * 7 + [BLANK], [1] * 8, 4, [0, 1, 4, 5], [4, 8, 4, 4], [0] * 4)
    assert gaps == [CUT, CUT, JOIN, JOIN, CUT, JOIN, CUT, BLANK]


@pytest.fixture(scope="module")
def tagging_pipe(name):
    from transformers import pipeline

    options = {"model_kwargs": {"with_tags": True}} if name == "dcn-small" else {}
    return pipeline(
        "token-classification", model=hf_cws.checkpoint_path(name), aggregation_strategy="simple", **options
    )


@settings(max_examples=25)
@given(
    entries=st.lists(
        st.tuples(st.integers(0, len(TEXT) - 1), st.integers(1, 8), st.sampled_from([None, "nz", "z"]), st.booleans()),
        max_size=40,
    )
)
def test_segmenter_and_pipeline_give_the_same_words_and_tags(bundled, tagging_pipe, entries):
    tagging_pipe.tokenizer.user_words = []
    words = tagging_pipe.tokenizer.user_words
    for start, size, tag, force in entries:
        if word := TEXT[start : start + size].strip():
            words.add(word, tag, force=force and size % 2 == 0)
    bundled.load_user_words(words)
    try:
        expected = bundled.tokenize_batch(PROSE, tags=True)
        for ours, theirs in zip(expected, map(spans, tagging_pipe(PROSE, batch_size=8)), strict=True):
            assert [token[1:3] for token in ours] == [span[:2] for span in theirs]
            differing = [token for token, span in zip(ours, theirs, strict=True) if token.pos != span[2]]
            assert len(differing) <= 1  # The tag of a made-up word may be a near tie, unless the user gave it.
            assert not any(token.text in words.tags for token in differing)
    finally:
        for word in words.entries:
            bundled.remove_word(word)


def test_words_saved_with_a_format_1_checkpoint_stay_forced(tmp_path):
    shutil.copytree(hf_cws.checkpoint_path("tagger-gsd"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "tokenizer_config.json").write_text("{}")
    (tmp_path / "user_words.json").write_text(json.dumps({"entries": {"美的": 1}, "tags": {"美的": "NNP"}}))
    assert ("美的", "NNP") in hf_cws.Segmenter.from_pretrained(tmp_path).tag("这是一次完美的演出")


def test_a_dictionary_loads_into_a_live_instance(tmp_path):
    own = with_words("tagger-small", {"生命的": "z"})
    assert "我们在" not in own.cut("我们在研究生命的起源")
    (path := tmp_path / "words.txt").write_text("我们在 5 nz\n", encoding="utf-8")
    own.load_user_words(path)
    assert {("我们在", "nz"), ("生命的", "z")} <= set(own.tag("我们在研究生命的起源"))
    assert own.tag_words(["我们在"], tagset="upos") == [("我们在", "PROPN")]
