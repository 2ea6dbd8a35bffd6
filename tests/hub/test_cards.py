import pytest
from helpers import ROOT
from huggingface_hub import ModelCard
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in_hub import card_errors

from hf_cws.hub.cards import render_card
from hf_cws.locating import BUNDLED
from hf_cws.records import read_record

RECORD = read_record(BUNDLED / "dcn-small" / "results.json")


def card_with(ids=("pku",), **changes):
    scores = [{"id": name, "title": "A set", "standard": "pku", "head": "pku", "f1": 90.0} for name in ids]
    return render_card(RECORD | {"data": [], "scores": scores} | changes)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("license: mit", "license: MIT", "listed identifiers"),
        ("license: mit", "license: other", "license_name"),
        ("license: mit", "license: other\nlicense_name: mine", "LICENSE file"),
        ("type: pku", "type: sighan:pku", "not a dataset id"),
        ("type: pku", "type: 测试.txt", "not a dataset id"),
        ("value: 90.0", "amount: 90.0", "a type and a value"),
    ],
)
def test_the_stand_in_refuses_what_the_hubs_docs_do(right, wrong, message):
    card = card_with(license="mit")
    assert card_errors(card, []) == []
    assert message in card_errors(card.replace(right, wrong), [])[0]


def test_our_cards_pass():
    for path in [*ROOT.glob("model_cards/*.md"), *BUNDLED.glob("*/README.md")]:
        assert card_errors(path.read_text(encoding="utf-8"), ["LICENSE"]) == [], path


@settings(max_examples=20)
@given(st.text(min_size=1))
def test_any_name_of_a_test_set_gives_a_valid_card(name):
    assert card_errors(card_with([name])) == []


def test_ids_and_licences_are_spelled_as_on_the_hub():
    data = ModelCard(card_with(["hf:me/set", "sighan:pku", "甲.txt", "乙.txt"], license="CC BY-SA 4.0")).data
    ids = [result.dataset_type for result in data.eval_results]
    assert (data.license, ids[:2], len(set(ids))) == ("cc-by-sa-4.0", ["me/set", "sighan-pku"], 4)
