import json
import os

import pytest
import torch
from helpers import plain_texts, run_python, write_corpus
from safetensors.torch import load_file
from training_helpers import SMALL, train, unseen_f1

from hf_cws import Segmenter


def test_dcn_learns_and_writes_its_card(tmp_path, corpus, raw):
    test = write_corpus(tmp_path / "test.txt", 30, seed=3)
    record = train("dcn-paper", tmp_path / "run", "--train", corpus, "--test", test, "--unlabelled", raw, *SMALL)
    assert unseen_f1(tmp_path / "run") > 0.9
    assert [point["epoch"] for point in record["curve"]] == [1, 2, 3, 4]
    assert record["scores"][0]["f1"] > 90
    assert (tmp_path / "run" / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    for file in ("README.md", "results.json", "config.json", "tokenizer_config.json"):
        assert str(tmp_path) not in (tmp_path / "run" / file).read_text(encoding="utf-8")


def test_mt_dcn_learns_two_standards(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.txt", 400)
    characters = tmp_path / "characters.txt"
    characters.write_text("\n".join(map(" ".join, plain_texts(400, seed=2))), encoding="utf-8")
    options = ["--train", f"words={corpus}", "--train", f"characters={characters}", "data.batches_per_corpus=20"]
    record = train("mt-dcn-paper", tmp_path / "run", *options, "--format=words", *SMALL, "vectors.bigrams=null")
    assert len(record["curve"][0]) == 4  # The epoch, a dev score for each standard, and their mean.
    assert Segmenter.from_pretrained(tmp_path / "run").cut("我们研究生命。") == ["我们", "研究", "生命", "。"]
    assert Segmenter.from_pretrained(tmp_path / "run", standard="characters").cut("我们研究") == list("我们研究")


@pytest.mark.parametrize("options", [[], ["model.crf=false", "trainer.bf16=true"]])
def test_joint_tagger_learns_with_every_part(tmp_path, corpus, raw, options):
    train("joint-paper", tmp_path / "run", "--train", corpus, "--unlabelled", raw, *SMALL, "model.topics=4", *options)
    assert unseen_f1(tmp_path / "run", "joint_f1") > 0.9
    weights = load_file(tmp_path / "run" / "model.safetensors")
    torch.testing.assert_close(weights["embedding.topics"].sum(dim=1), torch.ones(len(weights["embedding.topics"])))
    assert weights["log_frequencies"].std() > 0


def test_joint_model_learns_without_tags(tmp_path):
    train("joint-paper", tmp_path / "run", "--train", write_corpus(tmp_path / "plain.txt", 400), *SMALL)
    assert Segmenter.from_pretrained(tmp_path / "run").pos_tags == []
    assert unseen_f1(tmp_path / "run") > 0.9


@pytest.mark.parametrize("kind", ["bilstm", "birnn"])
def test_baselines_learn(tmp_path, corpus, kind):
    record = train(
        "joint-paper",
        tmp_path / "run",
        "--train",
        corpus,
        "--test",
        write_corpus(tmp_path / "test.txt", 20, 7, True),
        *SMALL,
        f"model.type={kind}",
    )
    assert record["scores"][0]["joint_f1"] > 90


def test_two_processes_under_torchrun(tmp_path, corpus):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    launch += ["--local-addr=127.0.0.1"]
    data = ["--train", f"one={corpus}", "--train", f"two={corpus}", "data.batches_per_corpus=21"]
    command = ["-m", "hf_cws", "train", "mt-dcn-paper", "--output", tmp_path / "run", *data, *SMALL]
    run_python(*launch, *command, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""})
    assert unseen_f1(tmp_path / "run", standard="two") > 0.9
    curve = json.loads((tmp_path / "run" / "results.json").read_bytes())["curve"]
    assert [point["epoch"] for point in curve] == [1, 2, 3, 4]
