import json

import pytest

from hf_cws import Token
from hf_cws.locating import BUNDLED, bundled_names
from hf_cws.tagsets import to_upos


@pytest.mark.parametrize(
    ("upos", "tags"),
    [
        ("NOUN", "n vn q Ng NN NNB NT M NOUN"),
        ("PROPN", "nr ns nrfg NNP NR"),
        ("VERB", "v Vg VV VE"),
        ("PART", "u uj DEC DEG SFN"),
        ("PUNCT", "w , `` PU"),
        ("X", "eng FW mine 产品"),
    ],
)
def test_tags_of_every_set(upos, tags):
    assert set(map(to_upos, tags.split())) == {upos}


@pytest.mark.parametrize("model", bundled_names())
def test_only_foreign_and_unclear_words_of_a_bundled_model_are_x(model):
    tags = json.loads((BUNDLED / model / "config.json").read_bytes()).get("pos_tags") or []
    assert {tag for tag in tags if to_upos(tag) == "X"} <= {"nx", "x", "g", "eng", "FW", "XX", "X"}


def test_a_token_has_a_universal_tag_if_it_has_a_tag():
    assert (Token("书", 0, 1, "n").upos, Token("书", 0, 1).upos) == ("NOUN", None)
