import os

import numpy as np
import pytest
import torch
from helpers import plain_texts, tagged_sentences, write_corpus
from safetensors.torch import load_file
from training_helpers import SMALL, train, unseen_f1
from transformers import AutoModelForTokenClassification

from hf_cws import Segmenter, load_corpus
from hf_cws.cli import main
from hf_cws.corpora import Sentence
from hf_cws.training.distillation.labelling import Labeller
from hf_cws.training.distillation.teacher import Teacher
from hf_cws.training.recipe import load_recipe
from hf_cws.training.record import recipe_credits


@pytest.mark.parametrize("stop", "。.")
def test_a_teacher_reads_a_full_stop_as_its_corpus_wrote_it(tmp_path, encoder, stop):
    teacher = Teacher.from_encoder({"encoder": str(encoder)}, ["default"], [], 40)
    teacher.encode_sentences({"default": [Sentence.from_words(["我们", stop])]})
    teacher.model.save_pretrained(tmp_path / "teacher")
    teacher.tokenizer.save_pretrained(tmp_path / "teacher")
    loaded = Teacher.from_pretrained(str(tmp_path / "teacher"))
    assert loaded.tokenizer.convert_ids_to_tokens(loaded._token_id("。")) == stop


def test_distillation_from_teacher_to_student(tmp_path, corpus, raw, encoder, monkeypatch):
    settings = [f"model.encoder={encoder}", "model.frozen_layers=0", "data.novelty=0", *SMALL[-4:]]
    settings += ["trainer.num_train_epochs=12"]
    train("teacher", tmp_path / "teacher", "--train", corpus, *settings)

    trained = load_file(tmp_path / "teacher" / "model.safetensors")
    train("teacher", tmp_path / "teacher", "--train", corpus, *settings, "--resume")
    torch.testing.assert_close(load_file(tmp_path / "teacher" / "model.safetensors"), trained)

    spellings = Teacher.from_pretrained(str(tmp_path / "teacher")).score(["我们喜欢问题", "我們喜歡問題"], "default")
    np.testing.assert_allclose(spellings[0].starts, spellings[1].starts, rtol=1e-4)

    labelled = tmp_path / "labelled.conllu.xz"
    command = ["label", str(raw), "--teacher", str(tmp_path / "teacher"), "--student-weight", "0", "-o", str(labelled)]
    assert main([*command, "--characters", "2500"]) == 0
    gold = dict(zip(plain_texts(300, seed=5), tagged_sentences(300, seed=5), strict=True))
    rows = load_corpus(labelled)
    assert 2500 <= sum(map(len, rows["text"])) < 2520
    assert sum(list(zip(row["words"], row["pos"], strict=True)) == gold[row["text"]] for row in rows) > 0.8 * len(rows)
    monkeypatch.delattr(Labeller, "label")  # A rerun has nothing left to label, even on a copy of the input.
    os.utime(raw, (0, 0))
    assert main([*command, "--characters", "2500"]) == 0

    record = train(
        "dcn-paper",
        tmp_path / "student",
        "--train",
        labelled,
        "--dev",
        write_corpus(tmp_path / "dev.txt", 9, 8),
        *SMALL,
        "trainer.num_train_epochs=8",
    )
    assert unseen_f1(tmp_path / "student") > 0.9
    assert {"model-labelled text", "through the teacher"} <= {entry["use"] for entry in record["data"]}
    assert AutoModelForTokenClassification.from_pretrained(tmp_path / "teacher").config.model_type == "bert"


@pytest.fixture
def untrained(tmp_path, encoder):
    torch.manual_seed(0)
    teacher = Teacher.from_encoder({"encoder": str(encoder)}, ["pku"], [], 40)
    teacher.model.save_pretrained(tmp_path / "untrained")
    teacher.tokenizer.save_pretrained(tmp_path / "untrained")
    return str(tmp_path / "untrained")


def test_frozen_layers_neither_learn_nor_drop_out(encoder):
    model = Teacher.from_encoder({"encoder": str(encoder), "frozen_layers": 1}, ["pku"], [], 40).model
    for name, weight in model.named_parameters():
        assert weight.requires_grad == (".layer.1." in name or name.startswith("classifier"))
    assert [layer.output.dropout.p for layer in model.bert.encoder.layer] == [0, 0.1]
    assert (
        len(Teacher.from_encoder({"encoder": str(encoder), "layers": 1}, ["pku"], [], 40).model.bert.encoder.layer) == 1
    )


def test_the_students_vote_can_overrule_the_teacher(untrained):
    texts, labeller = plain_texts(20), Labeller(untrained, "dcn-small", None, 1e6, False)
    expected = Segmenter.from_pretrained(standard="pku").cut_batch(texts)
    assert [row.words for row in labeller.label(texts)] == expected
    labeller.student_weight = 0
    assert [row.words for row in labeller.label(texts)] != expected


def test_bfloat16_scores_are_close_to_full_ones(untrained):
    full, half = (Labeller(untrained, "dcn-small", None, 0, bf16).teacher for bf16 in (False, True))
    assert (full.model.dtype, half.model.dtype) == (torch.float32, torch.bfloat16)
    starts = [teacher.score(["我们研究生命的起源"], "pku")[0].starts for teacher in (full, half)]
    assert np.abs(starts[0]).max() > 0.05
    np.testing.assert_allclose(*starts, atol=0.01)


def test_a_recurring_doubt_is_labelled_first_but_only_a_few_times(untrained, monkeypatch):
    labeller = Labeller(untrained, "dcn-small", None, 0, False)
    odds = {"乙": 0.0, "丁": 0.0}  # Unsure before these, and sure elsewhere.
    monkeypatch.setattr(labeller, "student_odds", lambda texts: [np.array([odds.get(c, 9) for c in t]) for t in texts])
    order = labeller.rank(["没有任何疑问", "一次丙丁而已", *["常见甲乙疑问"] * 5]).tolist()
    assert min(order[:3]) >= 2
    assert order[3:5] == [0, 1]


def test_tag_with_keeps_the_words_and_passes_on_the_taggers_terms(tmp_path):
    (corpus := tmp_path / "mine.txt").write_text("我们/X 喜欢/X 自然科学/X\n", encoding="utf-8")
    recipe = load_recipe(
        "joint-paper", {"train": [{"path": str(corpus), "tag_with": "tagger-small"}], "unlabelled": []}
    )
    assert recipe.train[0].sentences() == [Sentence.from_words(["我们", "喜欢", "自然科学"], ["r", "v", "n"])]
    assert any(row["research_only"] and "through tagger-small" in row["use"] for row in recipe_credits(recipe))


def test_labelling_leaves_a_users_own_json_beside_the_output(tmp_path, untrained, raw, capsys):
    (mine := tmp_path / "labelled.json").write_text('{"mine": 1}')
    assert main(["label", str(raw), "--teacher", untrained, "-o", str(tmp_path / "labelled")]) == 1
    assert "would overwrite" in capsys.readouterr().err
    assert mine.read_text() == '{"mine": 1}'
