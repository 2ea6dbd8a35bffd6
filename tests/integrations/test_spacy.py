import pytest

from hf_cws.integrations.spacy_tokenizer import create_tokenizer

spacy = pytest.importorskip("spacy")
TEXT = "研究生命的起源和自然科学"


def blank(**settings):
    spacy.registry.tokenizers.register("hf_cws.UnderTest", func=create_tokenizer)
    tokenizer = {"@tokenizers": "hf_cws.UnderTest", "model": "tagger-small", **settings}
    return spacy.blank("xx", config={"nlp": {"tokenizer": tokenizer}})


def tagged(nlp):
    return [(token.text, token.tag_) for token in nlp(TEXT)]


def test_edits_of_the_dictionary_survive_saving(tmp_path):
    (file := tmp_path / "words.txt").write_text("研究生命\n起源和\n", encoding="utf-8")
    nlp = blank(user_words=str(file))
    nlp.tokenizer.segmenter.remove_word("研究生命")
    nlp.tokenizer.segmenter.add_word("命的", "nz", force=True)
    nlp.tokenizer.segmenter.add_split(["自", "然科", "学"])
    expected = tagged(nlp)
    assert ("命的", "nz") in expected and {"起源和", "然科"} <= set(dict(expected))
    assert tagged(blank(user_words=str(file)).from_bytes(nlp.to_bytes())) == expected
    nlp.to_disk(tmp_path / "saved")
    file.unlink()
    assert tagged(spacy.load(tmp_path / "saved")) == expected
    with pytest.raises(FileNotFoundError, match="No dictionary file"):
        blank(user_words=str(file))(TEXT)


def test_a_pipeline_saved_without_words_opens_and_a_damaged_one_does_not(tmp_path):
    blank(user_words=["生命的"]).to_disk(tmp_path)
    (tmp_path / "tokenizer").write_text("[]")
    with pytest.raises(ValueError, match="tokenizer is damaged"):
        spacy.load(tmp_path)
    (tmp_path / "tokenizer").unlink()
    assert "生命的" in dict(tagged(spacy.load(tmp_path)))


def test_universal_tags():
    assert [token.pos_ for token in blank()("我们喜欢苹果。\n")] == ["PRON", "VERB", "NOUN", "PUNCT", "SPACE"]
    assert not blank(tags=False)("我们").has_annotation("TAG")
