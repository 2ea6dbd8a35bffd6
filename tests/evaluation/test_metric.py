import random
from itertools import pairwise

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
        "crossing_rate": 2 / 6,
        "oov_rate": 3 / 6,
        "oov_recall": 1 / 3,
        "iv_recall": 1 / 3,
    }
    assert scores == pytest.approx(expected)


def test_loads_by_path_without_the_network():
    scores = evaluate.load(metric.__file__).compute(predictions=[["甲", "乙", "丙"]], references=[["甲", "乙 丙"]])
    assert scores == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4, "crossing_rate": 0})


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


@pytest.mark.parametrize(
    ("predicted", "crossing"),
    [
        ("研究 生命 起源", 0),
        ("研 究 生 命 起 源", 0),
        ("研究生命 起源", 0),
        ("研究生 命 起源", 1),
        ("研 究生命起 源", 1),
        ("研 究生 命起 源", 2),
    ],
)
def test_a_crossing_word_takes_part_of_one_gold_word_and_some_of_another(predicted, crossing):
    words = predicted.split()
    scores = hf_cws.load_metric().compute(predictions=[words], references=[["研究", "生命", "起源"]])
    assert scores["crossing_rate"] == pytest.approx(crossing / len(words))


def test_crossing_errors_follow_their_definition_on_random_cuts():
    generator, length = random.Random(0), 12
    ours, gold = (
        [list(pairwise([0, *sorted(generator.sample(range(1, length), 5)), length])) for _ in range(200)] for _ in "ab"
    )
    crossing = sum(
        any(a < c < b < d or c < a < d < b for c, d in theirs)
        for spans, theirs in zip(ours, gold, strict=True)
        for a, b in spans
    )
    predictions, references = ([["字" * (b - a) for a, b in spans] for spans in side] for side in (ours, gold))
    scores = hf_cws.load_metric().compute(predictions=predictions, references=references)
    assert scores["crossing_rate"] == pytest.approx(crossing / (200 * 6))
