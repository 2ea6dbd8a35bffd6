import random

import pytest

from hf_cws.corpora import Sentence
from hf_cws.training.data.reading import read_text
from hf_cws.training.data.swapping import swapped_sentences
from hf_cws.training.lexicon import read_lexicon
from hf_cws.training.recipe import load_recipe
from hf_cws.training.record import recipe_credits

NAMES = ["王小明", "王大山", "王海", "王春花", "王文静", "李志强", "李红", "李国华", "李建军", "李晓燕"]
LINES = [f"{name}/nr 喜欢/v 苹果/n ，/w 不/d 喜欢/v 香蕉/n 。/w" for name in NAMES]
TERMS = "榴莲\t3\tfood\n布洛芬\t9\tmedical\n苹果手机\t1\tIT\n不喜欢\t1\tIT\n床前明月光\t1\tpoem\n"


def tagged(line):
    return Sentence.from_words(*zip(*(token.split("/") for token in line.split()), strict=True))


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join([*LINES, "保密/v 文件/n 在/p 这里/r 。/w"]), encoding="utf-8")
    (tmp_path / "test.txt").write_text("保密 文件 在 这里 。", encoding="utf-8")
    (tmp_path / "terms.tsv").write_text(TERMS, encoding="utf-8")
    terms = {"path": str(tmp_path / "terms.tsv"), "categories": ["food", "medical", "IT"], "terms": "MIT"}
    return {
        "train": [{"path": str(tmp_path / "corpus.txt"), "swaps": 200, "keep_tags": False}],
        "dev": [],
        "held_out": [str(tmp_path / "test.txt")],
        "swap_terms": [terms],
        "word_lists": [terms],
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_swap_keeps_the_clause_and_its_tags(seed):
    sentences = swapped_sentences(list(map(tagged, LINES)), ["榴莲"], 100, random.Random(seed))
    assert len(sentences) == 100
    for sentence in sentences:
        tags = " ".join(sentence.checked().pos).replace("nx", "n")
        assert tags.count("nr v n w") + tags.count("d v n w") == 3
    names = {word for row in sentences for word, tag in zip(row.words, row.pos, strict=True) if tag == "nr"}
    assert names - set(NAMES)
    assert all(name[0] in "王李" and len(name) in (2, 3) for name in names)


def test_swaps_bring_in_terms_but_no_phrase_or_held_out_text(settings):
    recipe = load_recipe("dcn-gold", settings)
    (sentences,) = read_text(recipe, 0, {}).by_standard.values()
    words = {word for sentence in sentences for word in sentence.words}
    assert len(sentences) == len(LINES) + 200
    assert {"榴莲", "布洛芬"} <= words
    assert not words & {"苹果手机", "不喜欢", "床前明月光", "这里"}
    assert not any(sentence.pos for sentence in sentences)
    assert {row["title"]: row["use"] for row in recipe_credits(recipe)}["terms.tsv"] == (
        "lexicon; terms swapped into the text"
    )


def test_swaps_need_pku_tags():
    with pytest.raises(ValueError, match="PKU tags"):
        swapped_sentences([tagged("我/PN 喜欢/VV 苹果/NN 。/PU")], [], 1, random.Random(0))


def test_a_list_adds_only_what_the_dictionary_lacks(settings, tmp_path):
    (tmp_path / "dictionary.txt").write_text("榴莲 50 n\n", encoding="utf-8")
    lexicon = read_lexicon(str(tmp_path / "dictionary.txt"), load_recipe("dcn-gold", settings).word_lists)
    assert lexicon == {"榴莲": (50, "n")} | dict.fromkeys(["布洛芬", "苹果手机", "不喜欢"], (0, "terms.tsv"))


def test_model_labelled_text_without_a_record_still_credits_its_sources(tmp_path):
    credits = recipe_credits(load_recipe("dcn-gold", {"train": ["model-labelled"]}, data_dir=tmp_path))
    uses = {row["title"]: row["use"] for row in credits}
    assert uses["Early modern fiction"] == "model-labelled text"
    assert uses["People's Daily, February 1998"] == "through the teacher; through the labelling student"
