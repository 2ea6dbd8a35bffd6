import os

import numpy as np
import pytest
import torch
from helpers import plain_texts, tagged_sentences, write_corpus
from safetensors.torch import load_file
from training_helpers import SMALL, train, unseen_f1
from transformers import AutoModelForTokenClassification

from hf_cws import load_corpus
from hf_cws.cli import main
from hf_cws.corpora import Sentence
from hf_cws.training.distillation.labelling import Labeller
from hf_cws.training.distillation.teacher import Teacher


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
