import numpy as np
import pytest
import torch
from training_helpers import QUICK, train

from hf_cws import Segmenter
from hf_cws.models.modeling_dcn import expected_crossings
from hf_cws.training.recipe import load_recipe
from hf_cws.training.run import train as train_recipe

SURE = 30.0


@pytest.mark.parametrize(
    ("odds", "expected"),
    [
        ([SURE, -SURE, SURE, -SURE], 0),
        ([SURE, SURE, SURE, SURE], 0),
        ([SURE, -SURE, -SURE, -SURE], 0),
        ([SURE, -SURE, -SURE, SURE], 1),
        ([SURE, SURE, -SURE, -SURE], 1),
        ([SURE, 0, 0, -SURE], 0.25),
    ],
)
def test_only_a_cut_that_slips_counts_as_crossing(odds, expected):
    two_words = torch.tensor([1, 2, 1, 2])
    assert expected_crossings(torch.tensor(odds), two_words).item() == pytest.approx(expected, abs=1e-6)


def test_unlabelled_characters_cross_nothing():
    assert expected_crossings(torch.zeros(4), torch.tensor([1, -100, 1, 0])).item() == 0


def test_cut_bias_raises_the_odds_of_a_cut(tmp_path, corpus):
    odds = []
    for bias in (0.0, 0.5):
        settings = ["model.crossing_weight=8", f"cut_bias.default={bias}"]
        train("dcn-paper", tmp_path / str(bias), "--train", corpus, *QUICK, *settings)
        odds.append(Segmenter.from_pretrained(tmp_path / str(bias)).cut_odds(["我们喜欢苹果"])[1:])
    assert np.allclose(odds[1] - odds[0], 0.5, atol=0.05)


def test_cut_bias_for_an_unknown_head_is_refused_before_training(tmp_path, corpus):
    recipe = load_recipe("fine-tune", {"train": [str(corpus)], "cut_bias": {"legal": 0.5}})
    with pytest.raises(ValueError, match="cut_bias names 'legal'"):
        train_recipe(recipe, tmp_path / "run")
