import evaluate
import pytest

import hf_cws
from hf_cws.evaluation import metric

GOLD, PREDICTED = [["我们", "研究", "生命", "的"], ["的", "的的"]], [["我们", "研究生", "命", "的"], ["的的", "的"]]


def test_words_count_by_position():
    scores = hf_cws.load_metric().compute(predictions=PREDICTED, references=GOLD, vocabulary={"的", "研究"})
    expected = {
        "precision": 2 / 6,
        "recall": 2 / 6,
        "f1": 2 / 6,
        "oov_rate": 3 / 6,
        "oov_recall": 1 / 3,
        "iv_recall": 1 / 3,
    }
    assert scores == pytest.approx(expected)


def test_loads_by_path_without_the_network():
    scores = evaluate.load(metric.__file__).compute(predictions=[["甲", "乙", "丙"]], references=[["甲", "乙 丙"]])
    assert scores == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4})


def test_joint_scores():
    scores = hf_cws.load_metric().compute(
        predictions=[["甲", "乙", "丙", "丁"]],
        references=[["甲", "乙", "丙丁"]],
        predicted_tags=[["n", "n", "v", "v"]],
        reference_tags=[["n", "v", "v"]],
    )
    assert scores["joint_f1"] == pytest.approx(2 / 7)
    assert scores["joint_macro_f1"] == pytest.approx(1 / 3)  # Mean precision 1/4 and mean recall 1/2.
    assert scores["by_tag"]["n"] == pytest.approx({"precision": 0.5, "recall": 1, "f1": 2 / 3, "support": 1})


def test_different_text_is_an_error():
    with pytest.raises(ValueError, match="Sentence 2 has other characters"):
        hf_cws.load_metric().compute(predictions=[["甲"], ["乙"]], references=[["甲"], ["丙"]])
