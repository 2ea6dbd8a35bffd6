"""Nothing but open data may reach the models that are offered for commercial use."""

from pathlib import Path

import pytest

from hf_cws import checkpoint_path
from hf_cws.corpora.catalogue import find_source
from hf_cws.hub.terms import read_credits
from hf_cws.records import read_run
from hf_cws.training.recipe import load_recipe

OPEN_DATA = {
    *("gsd-train", "cfl", "hkcancor"),
    *("cc-cedict", "thuocl", "mcbopomofo", "rime-cantonese"),
    *("wikipedia", "wikipedia-traditional", "wikipedia-more", "law", "science", "medical-papers"),
    *("fiction-early", "taiwan", "cantonese", "cooking"),
}
ENCODER = "google-bert/bert-base-chinese"
OPEN_TITLES = {
    *(find_source(name).title for name in OPEN_DATA),
    "jieba 0.42.1 dictionary (lexicon features)",
    ENCODER,
}
OPEN_RECIPES = ["teacher-gsd", "tagger-gsd-gold", "tagger-gsd", "tagger-open", "dcn-open"]


@pytest.mark.parametrize("name", ["dcn-open", "tagger-gsd"])
def test_an_open_model_records_open_data_alone(name):
    folder = Path(checkpoint_path(name))
    record = read_run(folder)
    assert record["license"] == "cc-by-sa-4.0"
    assert {entry["title"] for entry in read_credits(folder)} <= OPEN_TITLES
    assert not any(entry["research_only"] for entry in record["data"])
    # The record must reach back through the labels to the models that made them.
    for role in ("the teacher", "the labelling student"):
        assert {ENCODER, find_source("gsd-train").title} <= {e["title"] for e in record["data"] if role in e["use"]}


def test_the_check_knows_a_research_model():
    assert not {entry["title"] for entry in read_credits(Path(checkpoint_path("dcn-small")))} <= OPEN_TITLES


@pytest.mark.parametrize("name", OPEN_RECIPES)
def test_an_open_recipe_names_open_data_and_models_alone(name):
    recipe = load_recipe(name)
    sources = [*recipe.train, *recipe.unlabelled, *recipe.word_lists]
    sources += [source.everyday_with for source in recipe.train if source.everyday_with]
    assert {source.id for source in sources} <= OPEN_DATA | {"model-labelled-gsd", "model-labelled-open"}
    models = [recipe.init_from, *(model for row in recipe.train for model in (row.segment_with, row.tag_with))]
    assert {Path(model).name for model in models if model} <= set(OPEN_RECIPES)
