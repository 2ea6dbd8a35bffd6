import torch
from safetensors.torch import load_file
from training_helpers import SMALL, train

from hf_cws.cli import main
from hf_cws.training.trainer import SegmentationTrainer


def test_the_best_epoch_is_kept(tmp_path, corpus, monkeypatch):
    scores = iter([50, 90, 60, 70, 50, 90])
    monkeypatch.setattr("hf_cws.training.run._dev_metrics", lambda *_: dict.fromkeys(["dev", "f1"], next(scores)))
    train("dcn-paper", tmp_path / "four", "--train", corpus, *SMALL)
    train("dcn-paper", tmp_path / "two", "--train", corpus, *SMALL, "trainer.num_train_epochs=2")
    torch.testing.assert_close(*(load_file(tmp_path / run / "model.safetensors") for run in ("four", "two")))


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, corpus, monkeypatch, capsys):
    options = ["--train", str(corpus), *SMALL, "trainer.load_best_model_at_end=false"]
    train("dcn-paper", tmp_path / "whole", *options)
    step = SegmentationTrainer.training_step

    def interrupt(trainer, *args):
        if trainer.state.epoch > 2.5:
            raise KeyboardInterrupt
        return step(trainer, *args)

    with monkeypatch.context() as patch:
        patch.setattr(SegmentationTrainer, "training_step", interrupt)
        assert main(["train", "dcn-paper", "--output", str(tmp_path / "broken"), *options]) == 130
    assert main(["train", "dcn-paper", "--output", str(tmp_path / "broken"), *options]) == 1
    assert "--resume" in capsys.readouterr().err
    train("dcn-paper", tmp_path / "broken", *options, "--resume")
    weights = [load_file(tmp_path / run / "model.safetensors") for run in ("whole", "broken")]
    torch.testing.assert_close(*weights, atol=0, rtol=0)
